// Finds a point at which a pointer event reaches an element.

/** @import { Point } from "../protocol.js" */

import { getInclusiveAncestors } from "./dom-tree.js";
import { convertPercentToPoint, convertPointToPercent, getBox, getElementAtPoint, getVisibleCenterPercent } from "./geometry.js";
import { hasControlRole } from "./roles.js";

/**
 * @typedef {object} Hit
 * @property {Element} control The requested element, or a nested control if only that can be hit.
 * @property {Element} eventTarget The innermost element at `point`.
 * @property {Point} point
 * @property {Point} positionPercent The position of `point` within `control`.
 */

/** @type {Point} */
export const CENTER_PERCENT = [50, 50];
/** @type {Point[]} */
const FALLBACK_POSITIONS_PERCENT = [CENTER_PERCENT, [20, 50], [80, 50], [50, 15], [50, 85], [5, 5], [95, 95]];

/**
 * @param {Element} candidate
 * @param {Element} control
 */
export function isControlOrItsLabel(candidate, control) {
  return candidate === control || /** @type {HTMLLabelElement} */ (candidate).control === control;
}

/**
 * Whether a press on `eventTarget` activates `control`.
 * @param {Element} eventTarget
 * @param {Element} control
 */
export function activatesControl(eventTarget, control) {
  return getInclusiveAncestors(eventTarget).some((ancestor) => isControlOrItsLabel(ancestor, control));
}

/**
 * @param {Element} element
 * @param {Point | null} preferredPercent
 * @returns {Hit | undefined}
 */
export function findHit(element, preferredPercent) {
  const box = getBox(element);
  const positions = [preferredPercent ?? CENTER_PERCENT, getVisibleCenterPercent(box), ...FALLBACK_POSITIONS_PERCENT];
  // In a long table, each hit test takes about 1 ms.
  const testedPoints = new Set();
  /** @type {Hit | undefined} */
  let nestedControlHit;
  for (const positionPercent of positions) {
    const point = convertPercentToPoint(box, positionPercent);
    if (testedPoints.has(point.join())) continue;
    testedPoints.add(point.join());
    const eventTarget = getElementAtPoint(...point);
    const ancestors = getInclusiveAncestors(eventTarget).toArray();
    const elementIndex = ancestors.findIndex((ancestor) => isControlOrItsLabel(ancestor, element));
    if (!eventTarget || elementIndex < 0) continue;
    // The recorded step must name the control that is actually pressed.
    const nestedControl = ancestors.slice(0, elementIndex).find(hasControlRole);
    if (!nestedControl) return { control: element, eventTarget, point, positionPercent };
    nestedControlHit ??= {
      control: nestedControl,
      eventTarget,
      point,
      positionPercent: convertPointToPercent(getBox(nestedControl), point),
    };
  }
  return nestedControlHit;
}
