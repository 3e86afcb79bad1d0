// Estimates which controls an overlay, such as a dialog or a menu, covers. Hit testing every control would be slow.

/** @import { Point } from "../protocol.js" */
/** @import { HitTestRecord } from "./node-properties.js" */

import { getInclusiveAncestors, isVisible } from "./dom-tree.js";
import { convertPercentToPoint, getBox, getElementAtPoint, getViewportBox, getVisibleCenterPercent } from "./geometry.js";
import { activatesControl, findHit } from "./hit-test.js";

/** @typedef {{ reference: WeakRef<Element>, element: Element, box: DOMRect }} Overlay */

const MAX_OVERLAY_COUNT = 4;
/** A cached hit test is invalid once the control has moved this many pixels. */
const MAX_MOVEMENT_PX = 16;
/** A control of at least this area is also hit tested at positions other than its center. */
const LARGE_CONTROL_AREA = 200 * 100;

/**
 * The overlays that have obstructed a target, most recent first.
 * @type {WeakRef<Element>[]}
 */
let overlayReferences = [];

/**
 * @param {DOMRect} box
 * @param {Point} point
 */
function containsPoint(box, [x, y]) {
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/**
 * A modal dialog covers the viewport with its backdrop, which is not an element.
 * @param {Element} overlay
 */
function getCoveredBox(overlay) {
  return overlay.matches(":modal") ? getViewportBox() : getBox(overlay);
}

/** @param {DOMRect} box */
function getVisibleCenter(box) {
  return convertPercentToPoint(box, getVisibleCenterPercent(box));
}

/**
 * Records that no point hits `element`, and stores the outermost element that covers it as an overlay.
 * @param {Element} element
 */
export function recordFailedHitTest(element) {
  const point = getVisibleCenter(getBox(element));
  const ownAncestors = new Set(getInclusiveAncestors(element));
  const overlay = getInclusiveAncestors(getElementAtPoint(...point))
    .filter((candidate) => !ownAncestors.has(candidate) && containsPoint(getCoveredBox(candidate), point))
    .toArray()
    .at(-1);
  if (overlay) {
    const otherReferences = overlayReferences.filter((reference) => reference.deref() !== overlay);
    overlayReferences = [new WeakRef(overlay), ...otherReferences].slice(0, MAX_OVERLAY_COUNT);
  } else if (element.soakdClassification) {
    // The element is clipped, or has `pointer-events: none`.
    element.soakdClassification.lastHitTest = { point, subtreeHashes: element.soakdSubtreeHashes, isHit: false };
  }
}

/** @returns {Overlay[]} */
export function listVisibleOverlays() {
  return overlayReferences.flatMap((reference) => {
    const element = reference.deref();
    return element && isVisible(element) ? [{ reference, element, box: getCoveredBox(element) }] : [];
  });
}

/**
 * An overlay container can stay visible after its dialog closes, so the obstruction itself is checked.
 * @param {HitTestRecord} record
 */
function hasObstructionDisappeared({ obstruction }) {
  if (!obstruction) return false;
  const element = obstruction.deref();
  return !element || !isVisible(element);
}

/**
 * Estimates whether an overlay covers `control`. The result is cached until the control moves, its subtree or its
 * overlay changes, or the obstruction disappears.
 * @param {Element} control
 * @param {DOMRect} box The box of `control`.
 * @param {Overlay[]} overlays
 */
export function isCovered(control, box, overlays) {
  const { soakdClassification: classification, soakdSubtreeHashes: subtreeHashes } = control;
  if (!classification) return false;
  const { lastHitTest } = classification;
  if (overlays.length === 0 && !lastHitTest) return false;

  const point = getVisibleCenter(box);
  const overlay = overlays.find((candidate) => containsPoint(candidate.box, point) && !candidate.element.contains(control))?.reference;
  const isCacheValid =
    lastHitTest &&
    Math.hypot(point[0] - lastHitTest.point[0], point[1] - lastHitTest.point[1]) < MAX_MOVEMENT_PX &&
    lastHitTest.subtreeHashes === subtreeHashes &&
    lastHitTest.overlay === overlay &&
    !hasObstructionDisappeared(lastHitTest);
  if (isCacheValid) return !lastHitTest.isHit;
  if (!overlay) {
    classification.lastHitTest = undefined;
    return false;
  }

  const eventTarget = getElementAtPoint(...point);
  const isLarge = box.width * box.height >= LARGE_CONTROL_AREA;
  const isHit = !eventTarget || activatesControl(eventTarget, control) || (isLarge && findHit(control, null) !== undefined);
  const obstruction = isHit ? undefined : new WeakRef(eventTarget);
  classification.lastHitTest = { overlay, obstruction, point, subtreeHashes, isHit };
  return !isHit;
}
