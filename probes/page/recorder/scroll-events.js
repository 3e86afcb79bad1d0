// Records wheel events, and records scrollbar drags as wheel events.

/** @import { Point, RecordedElement } from "../protocol.js" */

import { getInclusiveAncestors } from "../probe/dom-tree.js";
import { getEventPoint } from "../probe/geometry.js";
import { describeElement, getElementId, reportEvent, reportUnsupported } from "./report.js";

/** @type {{ scroller: Element, recordedElement: RecordedElement, scrollPosition: Point } | null} */
let scrollbarDrag = null;

/** @param {Element} element */
function isScroller(element) {
  if (!/auto|scroll/.test(getComputedStyle(element).overflow)) return false;
  return element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
}

/**
 * @param {Element} element
 * @returns {Point}
 */
function getScrollPosition(element) {
  return [element.scrollLeft, element.scrollTop];
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 */
export function isOnScrollbar(event, element) {
  if (element.localName === "html") return event.clientX >= element.clientWidth || event.clientY >= element.clientHeight;
  return isScroller(element) && (event.offsetX >= element.clientWidth || event.offsetY >= element.clientHeight);
}

/** @param {Element} scroller */
export function startScrollbarDrag(scroller) {
  scrollbarDrag = { scroller, recordedElement: describeElement(scroller), scrollPosition: getScrollPosition(scroller) };
}

export function endScrollbarDrag() {
  scrollbarDrag = null;
}

export function handleScroll() {
  if (!scrollbarDrag) return;
  const { scroller, recordedElement, scrollPosition: previousPosition } = scrollbarDrag;
  scrollbarDrag.scrollPosition = getScrollPosition(scroller);
  const delta = scrollbarDrag.scrollPosition.map((offset, axis) => Math.round(offset - previousPosition[axis]));
  reportEvent("wheel", { element: recordedElement, scrollerId: getElementId(scroller), delta });
}

/**
 * @param {WheelEvent} event
 * @param {Element} element
 */
export function handleWheel(event, element) {
  endScrollbarDrag();
  if (event.ctrlKey) {
    reportUnsupported("zooming with the wheel");
    return;
  }
  const scrollerId = getElementId(getInclusiveAncestors(element).find(isScroller) ?? document.documentElement);
  // Shift makes a vertical wheel scroll horizontally.
  const delta = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
  reportEvent("wheel", { element: describeElement(element, getEventPoint(event, element)), scrollerId, delta: delta.map(Math.round) });
}
