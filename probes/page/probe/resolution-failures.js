// The ways in which target resolution fails. Rust prints each `reason` after the words "its target".

/** @import { TargetResolution } from "../protocol.js" */

import { isWithinAny } from "./dom-tree.js";
import { isOutsideAllowedScope, isOutsideConfinement } from "./safety.js";

export const TARGET_ABSENT = { reason: "is not on the page", isAbsent: true };
export const TARGET_UNREACHABLE = { reason: "is covered or cannot receive pointer events" };
export const TARGET_DISABLED = { reason: "is disabled" };
export const TARGET_NOT_EDITABLE = { reason: "is not a text field" };
export const TARGET_NOT_FOCUSABLE = { reason: "cannot be focused" };
export const SECRET_IN_CROSS_ORIGIN_FRAME = { reason: "is in a cross-origin frame, where secrets are never typed" };

/**
 * @param {Element} element
 * @param {string[]} blockedSelectors
 * @returns {TargetResolution | undefined} A failure if `element` is in a region where the action is not allowed.
 */
export function checkRegion(element, blockedSelectors) {
  if (isOutsideConfinement(element)) return { reason: "is outside the state's `confine`" };
  if (isWithinAny(element, blockedSelectors)) return { reason: "is blocked by the `when` condition of a `menu` entry" };
  return undefined;
}

/**
 * @param {string | undefined} withheldLabel
 * @returns {TargetResolution | undefined} A failure if `withheldLabel` is defined.
 */
export function checkLabel(withheldLabel) {
  return withheldLabel === undefined ? undefined : { label: withheldLabel };
}

/**
 * @param {Element} element An element that has passed `checkRegion`.
 * @returns {TargetResolution | undefined} A failure if `element` is in a link that must not be followed.
 */
export function checkLink(element) {
  return isOutsideAllowedScope(element) ? { reason: "is a link that is not followed" } : undefined;
}

/** @param {TargetResolution} resolution */
export function isTargetAbsent(resolution) {
  return "isAbsent" in resolution && resolution.isAbsent === true;
}
