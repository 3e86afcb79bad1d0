// Sets the value of a field for which a user would use a native picker.

import { getFocusedElement } from "./dom-tree.js";
import { isSelectionField } from "./fields.js";
import { inputState } from "./input-state.js";
import { containsWithheldWord } from "./labels.js";

/** @param {Element} select */
function listEnabledOptions(select) {
  return [.../** @type {HTMLSelectElement} */ (select).options].filter((option) => !option.disabled);
}

/** @param {Element} select */
export function listAllowedOptions(select) {
  return listEnabledOptions(select).filter((option) => !containsWithheldWord(option.label));
}

/**
 * False if the focused element is a `select` with no allowed option whose label or value is `text`.
 * @param {string} text
 */
export function canFillFocusedField(text) {
  const field = getFocusedElement();
  return field.localName !== "select" || listAllowedOptions(field).some(({ label, value }) => label === text || value === text);
}

/**
 * Sets the focused field to `text`, and dispatches the events that its picker would.
 * @param {string} text
 * @returns {"selected" | "requires_typing" | "missing"}
 */
export function setPickerValue(text) {
  const field = /** @type {HTMLSelectElement} */ (getFocusedElement());
  if (!isSelectionField(field)) return "requires_typing";
  if (field.localName === "select") {
    const options = listEnabledOptions(field);
    const option = options.find(({ label }) => label === text) ?? options.find(({ value }) => value === text);
    if (!option || (!inputState.bypassesSafetyFilter && containsWithheldWord(option.label))) return "missing";
    field.selectedIndex = option.index;
  } else {
    field.value = text;
  }
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return "selected";
}
