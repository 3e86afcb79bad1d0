// Sends recorder events to Rust immediately, so that none is lost when the page unloads.

/** @import { Point, RecordedElement } from "../protocol.js" */

import { getAccessibleName } from "../probe/accessible-name.js";
import { queryAllDeep } from "../probe/dom-tree.js";
import { createTargetFingerprint } from "../probe/fingerprint.js";
import { convertPointToPercent, getBox } from "../probe/geometry.js";
import { getControlRole } from "../probe/roles.js";

/** @type {WeakMap<Element, number>} */
const elementIds = new WeakMap();
/** The random start keeps the ids of different documents distinct. */
let lastElementId = Math.floor(Math.random() * 2 ** 48);

/**
 * `soakdReport` is a DevTools binding that exists only in the isolated world, so the page cannot forge events.
 * @param {string} type A variant of the Rust enum `RecorderEvent`, in snake case.
 * @param {object} fields
 */
export function reportEvent(type, fields = {}) {
  /** @type {any} */ (window).soakdReport(JSON.stringify({ type, ...fields }));
}

/** @param {string} description An interaction that no step can replay. */
export function reportUnsupported(description) {
  reportEvent("unsupported", { description });
}

/** @param {Element} element */
export function hasElementId(element) {
  return elementIds.has(element);
}

/**
 * Assigns an id on the first call for `element`.
 * @param {Element} element
 */
export function getElementId(element) {
  const id = elementIds.get(element) ?? ++lastElementId;
  elementIds.set(element, id);
  return id;
}

/**
 * @param {Element} element
 * @param {Point} [point]
 * @returns {RecordedElement}
 */
export function describeElement(element, point) {
  const target = { ...createTargetFingerprint(element), at: point && convertPointToPercent(getBox(element), point) };
  const { role, name } = target;
  const isDuplicate = (/** @type {Element} */ other) =>
    other !== element && getControlRole(other) === role && getAccessibleName(other) === name;
  const isUnique = !!role && !!name && !queryAllDeep(`${CSS.escape(element.localName)},a,button,input,[role]`).some(isDuplicate);
  return { id: getElementId(element), target, isUnique };
}
