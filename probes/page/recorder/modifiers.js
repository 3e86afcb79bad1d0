/** @type {["ctrlKey" | "altKey" | "metaKey" | "shiftKey", string][]} */
const MODIFIER_NAMES = [
  ["ctrlKey", "Control"],
  ["altKey", "Alt"],
  ["metaKey", "Meta"],
  ["shiftKey", "Shift"],
];

/**
 * Returns the names of the modifier keys that were down during `event`.
 * @param {KeyboardEvent | MouseEvent} event
 */
export function listModifiers(event) {
  return MODIFIER_NAMES.filter(([property]) => event[property]).map(([, name]) => name);
}
