// Computes the area and masks of a screenshot, and identifies the elements in it. An `Area` is in page coordinates.

/** @import { Area, CaptureAreaRequest, Target } from "../protocol.js" */
/** @import { ChildFrameCaller } from "./relay.js" */

import { listVisibleCrossOriginFrames } from "./cross-origin-frames.js";
import { getInclusiveAncestors, isVisible, queryAllDeep } from "./dom-tree.js";
import { createTargetFingerprint } from "./fingerprint.js";
import { getBox, getElementAtPoint, getFrameContentOrigin, intersectsViewport } from "./geometry.js";
import { callEachChildFrame } from "./relay.js";
import { hasControlRole } from "./roles.js";

/** @typedef {Pick<DOMRect, "left" | "top" | "right" | "bottom">} Edges In viewport coordinates. */

/** An element describes an area if it has at least this fraction of the area's width and height. */
const MIN_SIZE_FRACTION = 0.7;
/** The number of inclusive ancestors of an area's element that are searched for a control. */
const CONTROL_SEARCH_DEPTH = 3;

/**
 * Returns the boxes of the visible elements that match `selectors`. A box in a cross-origin frame is clipped to it.
 * @param {string[]} selectors
 * @param {ChildFrameCaller} callChildFrame
 * @returns {Promise<Edges[]>}
 */
export async function listMatchingBoxes(selectors, callChildFrame) {
  if (selectors.length === 0) return [];
  /** @type {Edges[]} */
  const boxes = selectors.flatMap((selector) => queryAllDeep(selector).filter(isVisible).map(getBox).toArray());
  for (const { frame, response } of await callEachChildFrame(callChildFrame, "listMatchingBoxes", selectors, listVisibleCrossOriginFrames())) {
    const [originX, originY] = getFrameContentOrigin(frame);
    const { clientWidth, clientHeight } = frame;
    const convertX = (/** @type {number} */ x) => originX + Math.min(Math.max(x, 0), clientWidth);
    const convertY = (/** @type {number} */ y) => originY + Math.min(Math.max(y, 0), clientHeight);
    for (const { left, top, right, bottom } of response) {
      boxes.push({ left: convertX(left), top: convertY(top), right: convertX(right), bottom: convertY(bottom) });
    }
  }
  return boxes;
}

/**
 * Rounds outward to whole pixels.
 * @param {Edges} edges
 * @returns {Area}
 */
function convertToPageArea({ left, top, right, bottom }) {
  const x = Math.floor(left + scrollX);
  const y = Math.floor(top + scrollY);
  return [x, y, Math.ceil(right + scrollX) - x, Math.ceil(bottom + scrollY) - y];
}

/** @param {Element} element */
function hasNonEmptyArea(element) {
  const [, , width, height] = convertToPageArea(getBox(element));
  return width !== 0 && height !== 0;
}

/**
 * Scrolls the requested element into view, if there is one.
 * @param {CaptureAreaRequest} request
 * @returns {Area | null} Null if no visible element matches `request.element`.
 */
function locateArea({ element: selector, fullPage }) {
  if (fullPage) {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    return [0, 0, Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)];
  }
  if (selector === null) return [scrollX, scrollY, innerWidth, innerHeight];
  const element = queryAllDeep(selector).find((match) => isVisible(match) && hasNonEmptyArea(match));
  if (!element) return null;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return convertToPageArea(getBox(element));
}

/**
 * @param {CaptureAreaRequest} request
 * @param {ChildFrameCaller} callChildFrame
 */
export async function getCaptureArea(request, callChildFrame) {
  const area = locateArea(request);
  if (!area) return null;
  const [x, y, width, height] = area;
  return {
    area,
    isBeyondViewport: x < scrollX || y < scrollY || x + width > scrollX + innerWidth || y + height > scrollY + innerHeight,
    masks: (await listMatchingBoxes(request.masks, callChildFrame)).map(convertToPageArea),
  };
}

/**
 * Identifies the smallest element that covers most of `area`. It may scroll, so take screenshots before calling it.
 * @param {Area} area
 * @returns {Target | null}
 */
export function describeArea([x, y, width, height]) {
  const centerX = x + width / 2;
  const centerY = y + height / 2;
  if (!intersectsViewport(new DOMRect(centerX - scrollX, centerY - scrollY, 1, 1))) {
    scrollTo({ left: centerX - innerWidth / 2, top: centerY - innerHeight / 2, behavior: "instant" });
  }
  const container = getInclusiveAncestors(getElementAtPoint(centerX - scrollX, centerY - scrollY)).find((element) => {
    const box = getBox(element);
    return box.width >= width * MIN_SIZE_FRACTION && box.height >= height * MIN_SIZE_FRACTION;
  });
  if (!container) return null;
  const target = createTargetFingerprint(getInclusiveAncestors(container).take(CONTROL_SEARCH_DEPTH).find(hasControlRole) ?? container);
  // For an element that is not a control, an id or class is a better description than its text.
  const endsWithIdOrClass = /[#.][^>]*$/.test(target.path ?? "");
  return !target.role && endsWithIdOrClass ? { ...target, name: "" } : target;
}
