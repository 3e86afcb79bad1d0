// Selects a bounded sample of the children of an element.

import { getBox } from "./geometry.js";
import { hashText } from "./hash.js";

const MAX_CHILD_COUNT = 24;

/**
 * Returns all children if there are at most `MAX_CHILD_COUNT`. Otherwise returns those at both ends, and evenly spaced
 * samples of those in the viewport and of all.
 * @param {ParentNode} parent
 * @param {number} step Determines the offset of the samples.
 */
export function sampleChildren(parent, step) {
  // This avoids `parent.children`: once it has been read, Chrome updates the live collection on each mutation.
  const firstChildren = [];
  for (let child = parent.firstElementChild; child && firstChildren.length <= MAX_CHILD_COUNT; child = child.nextElementSibling) {
    firstChildren.push(child);
  }
  if (firstChildren.length <= MAX_CHILD_COUNT) return firstChildren;

  const { children } = parent;
  const childCount = children.length;
  const indices = new Set([0, 1, 2, 3, childCount - 2, childCount - 1]);
  /**
   * @param {number} startIndex
   * @param {number} endIndex Exclusive.
   * @param {number} sampleCount
   */
  const addSamples = (startIndex, endIndex, sampleCount) => {
    const stride = Math.ceil((endIndex - startIndex) / sampleCount);
    for (let index = startIndex + (hashText(`${step}`) % stride); index < endIndex; index += stride) indices.add(index);
  };
  const viewportStartIndex = findPartitionPoint(children, (box) => box.bottom > 0);
  const viewportEndIndex = findPartitionPoint(children, (box) => box.top >= innerHeight);
  addSamples(viewportStartIndex, viewportEndIndex, MAX_CHILD_COUNT / 2);
  addSamples(0, childCount, MAX_CHILD_COUNT / 4);
  return Array.from(indices, (index) => children[index]);
}

/**
 * Binary searches for the first element whose box satisfies `predicate`, assuming top-to-bottom layout.
 * @param {HTMLCollection} elements
 * @param {(box: DOMRect) => boolean} predicate
 */
function findPartitionPoint(elements, predicate) {
  let lowIndex = 0;
  let highIndex = elements.length;
  while (lowIndex < highIndex) {
    const middleIndex = (lowIndex + highIndex) >> 1;
    if (predicate(getBox(elements[middleIndex]))) highIndex = middleIndex;
    else lowIndex = middleIndex + 1;
  }
  return lowIndex;
}
