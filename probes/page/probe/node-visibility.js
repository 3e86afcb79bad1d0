// Counts the attached nodes that a user can see or scroll to, and those that are hidden.

import { getInclusiveAncestors, getInnerRoot, isElement, isVisibleAndNotTransparent } from "./dom-tree.js";
import { intersectsViewport } from "./geometry.js";

/**
 * @param {Node} root
 * @returns {number}
 */
function countSubtreeNodes(root) {
  let count = 1;
  for (let node = root.firstChild; node; node = node.nextSibling) count += countSubtreeNodes(node);
  const innerRoot = isElement(root) && getInnerRoot(root);
  return innerRoot ? count + countSubtreeNodes(innerRoot) : count;
}

/** @param {Element} element */
function isInScrolledContainer(element) {
  return getInclusiveAncestors(element).some(
    (ancestor) => ancestor.parentElement && (ancestor.scrollTop > 0 || ancestor.scrollLeft > 0),
  );
}

/**
 * This runs for every element, so it reads computed styles only when necessary.
 * @param {Element} element
 * @param {DOMRect} box
 * @param {DOMRect} [previousSiblingBox]
 */
export function isHiddenFromUser(element, box, previousSiblingBox) {
  if (!isVisibleAndNotTransparent(element)) return getComputedStyle(element).display !== "contents";
  const { x, y, width, height } = box;
  if (width <= 1 || height <= 1) {
    const canOverflow = element.firstElementChild !== null && getComputedStyle(element).overflow === "visible";
    if (!canOverflow) return element.localName !== "br";
  } else if (previousSiblingBox?.x === x && previousSiblingBox.y === y && previousSiblingBox.height === height) {
    // The element is stacked exactly on its previous sibling.
    return true;
  }
  const isBeforePageOrigin = (x + width < 0 && x + width + scrollX < 0) || (y + height < 0 && y + height + scrollY < 0);
  if (isBeforePageOrigin && /absolute|fixed/.test(getComputedStyle(element).position) && !isInScrolledContainer(element)) return true;
  const { offsetParent } = /** @type {HTMLElement} */ (element);
  return !offsetParent && !intersectsViewport(box) && getComputedStyle(element).position === "fixed";
}

export function measureAttachedNodes() {
  const totals = { visibleCount: 0, hiddenCount: 0, maxElementHeight: 0, canvasArea: 0 };

  /** @param {Node} parent */
  function visitChildren(parent) {
    let previousSiblingBox;
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (!isElement(node)) {
        if (node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim()) totals.visibleCount++;
        else totals.hiddenCount++;
        continue;
      }
      const box = node.getBoundingClientRect();
      if (node.localName === "select" && box.width > 0) {
        // The options of a closed `select` have no boxes.
        totals.visibleCount += countSubtreeNodes(node);
      } else if (node.parentElement && node.localName !== "body" && isHiddenFromUser(node, box, previousSiblingBox)) {
        totals.hiddenCount += countSubtreeNodes(node);
      } else {
        totals.visibleCount++;
        // A virtualized list grows in height but not in node count.
        totals.maxElementHeight = Math.max(totals.maxElementHeight, Math.round(box.height));
        if (node.localName === "canvas") totals.canvasArea += box.width * box.height;
        visitChildren(node);
        const innerRoot = getInnerRoot(node);
        if (innerRoot) visitChildren(innerRoot);
      }
      if (box.width > 0) previousSiblingBox = box;
    }
  }

  visitChildren(document);
  return totals;
}
