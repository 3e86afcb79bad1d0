// Boxes and points. Unless stated otherwise, they are in the viewport of the outermost same-origin window.

/** @import { Point } from "../protocol.js" */

import { getFrameDocument, getInnerRoot, getRootHost } from "./dom-tree.js";

/**
 * Returns the origin of a frame's content, in the viewport of the document that contains the frame element.
 * @param {Element} frame
 * @returns {Point}
 */
function getLocalContentOrigin(frame) {
  const { left, top } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return [left + frame.clientLeft + parseFloat(paddingLeft), top + frame.clientTop + parseFloat(paddingTop)];
}

/**
 * Returns the origin of the viewport of the document that contains `element`.
 * @param {Element} element
 * @returns {Point}
 */
function getDocumentOffset(element) {
  let x = 0;
  let y = 0;
  for (let frame = getRootHost(element.ownerDocument); frame; frame = getRootHost(frame.ownerDocument)) {
    const [left, top] = getLocalContentOrigin(frame);
    x += left;
    y += top;
  }
  return [x, y];
}

/**
 * Returns the origin of a frame's content, rounded to pixels.
 * @param {Element} frame
 * @returns {Point}
 */
export function getFrameContentOrigin(frame) {
  const [left, top] = getLocalContentOrigin(frame);
  const [offsetX, offsetY] = getDocumentOffset(frame);
  return [Math.round(left + offsetX), Math.round(top + offsetY)];
}

/** @param {Element} element */
export function getBox(element) {
  const box = element.getBoundingClientRect();
  if (element.ownerDocument === document) return box;
  const [offsetX, offsetY] = getDocumentOffset(element);
  return new DOMRect(box.x + offsetX, box.y + offsetY, box.width, box.height);
}

export function getViewportBox() {
  return new DOMRect(0, 0, innerWidth, innerHeight);
}

/**
 * @param {Pick<DOMRect, "x" | "y" | "width" | "height">} box
 * @param {Pick<DOMRect, "width" | "height">} viewport A caller that tests many boxes can read this once.
 */
export function intersectsViewport({ x, y, width, height }, viewport = { width: innerWidth, height: innerHeight }) {
  return x + width > 0 && y + height > 0 && x < viewport.width && y < viewport.height;
}

/**
 * Whether the content of `element` extends below its box by more than half the viewport's height.
 * @param {Element} element
 */
export function hasLargeOverflow(element) {
  return element.scrollHeight > element.clientHeight + innerHeight / 2;
}

/**
 * Hit tests through shadow roots and same-origin frames.
 * @param {number} x
 * @param {number} y
 */
export function getElementAtPoint(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    if (getFrameDocument(element)) {
      const [left, top] = getLocalContentOrigin(element);
      x -= left;
      y -= top;
    }
    const innerElement = getInnerRoot(element)?.elementFromPoint(x, y);
    if (!innerElement || innerElement === element) break;
    element = innerElement;
  }
  return element;
}

/**
 * @param {DOMRect} box
 * @param {Point} positionPercent
 * @returns {Point}
 */
export function convertPercentToPoint(box, [xPercent, yPercent]) {
  return [Math.floor(box.x + (box.width * xPercent) / 100), Math.floor(box.y + (box.height * yPercent) / 100)];
}

/**
 * @param {DOMRect} box
 * @param {Point} point
 * @returns {Point} Each coordinate is an integer from 1 to 99.
 */
export function convertPointToPercent(box, [x, y]) {
  const toPercent = (/** @type {number} */ fraction) => Math.min(99, Math.max(1, Math.round(fraction * 100) || 0));
  return [toPercent((x - box.x) / box.width), toPercent((y - box.y) / box.height)];
}

/**
 * Returns the center of the part of `box` that is in the viewport, in percent of `box`.
 * @param {DOMRect} box
 */
export function getVisibleCenterPercent(box) {
  const centerX = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
  const centerY = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  return convertPointToPercent(box, [centerX, centerY]);
}

/**
 * @param {MouseEvent} event
 * @param {Element} element The target of `event`.
 * @returns {Point}
 */
export function getEventPoint(event, element) {
  const [offsetX, offsetY] = getDocumentOffset(element);
  return [Math.round(event.clientX + offsetX), Math.round(event.clientY + offsetY)];
}
