// Classifies form fields.

/** @import { Field } from "../protocol.js" */

const TEXT_INPUT_TYPE_PATTERN = /^(text|search|url|tel|password|email|number|date|time|datetime-local|month|week)$/;
const PICKER_TYPE_PATTERN = /^(select|date|time|month|week|color|range)/;

/**
 * @param {Element} element
 * @returns {Field | undefined} Undefined unless `element` accepts typed text.
 */
export function describeTextField(element) {
  const input = /** @type {HTMLInputElement} */ (element);
  if (input.readOnly) return undefined;
  if (element.localName === "textarea" || input.isContentEditable) return { kind: "text" };
  if (element.localName !== "input" || !TEXT_INPUT_TYPE_PATTERN.test(input.type)) return undefined;
  const kind = /^(numeric|decimal)$/.test(input.inputMode) ? "number" : input.type;
  if (kind !== "number") return { kind };
  return { kind, min: parseFiniteNumber(input.min), max: parseFiniteNumber(input.max), step: parseFiniteNumber(input.step) };
}

/** @param {string} text */
function parseFiniteNumber(text) {
  const number = parseFloat(text);
  return Number.isFinite(number) ? number : undefined;
}

/** @param {Element} element */
export function isTextField(element) {
  return describeTextField(element) !== undefined;
}

/**
 * Whether a user selects the value of `element` instead of typing it.
 * @param {Element} element
 */
export function isSelectionField(element) {
  return PICKER_TYPE_PATTERN.test(/** @type {HTMLInputElement} */ (element).type);
}

/**
 * Whether a user selects a single value with a widget that Chrome renders.
 * @param {Element} element
 */
export function hasNativePicker(element) {
  const isMultipleSelect = element.localName === "select" && /** @type {HTMLSelectElement} */ (element).multiple;
  return isSelectionField(element) && !isMultipleSelect;
}
