// Records keys, hotkeys and field edits.

import { hasNativePicker, isTextField } from "../probe/fields.js";
import { isSecretField } from "../probe/secret-fields.js";
import { reportActiveHovers, resetHoverTracking } from "./hover-tracking.js";
import { listModifiers } from "./modifiers.js";
import { describeElement, reportEvent, reportUnsupported } from "./report.js";
import { endScrollbarDrag } from "./scroll-events.js";

/** @type {Record<string, "checkpoint" | "loop" | undefined>} */
const EVENT_TYPES_BY_HOTKEY = { F8: "checkpoint", F9: "loop" };
const IGNORED_KEY_PATTERN = /^(Control|Alt|AltGraph|Meta|Shift|CapsLock|NumLock|Dead|Process|Compose|Unidentified)$/;
const CARET_KEY_PATTERN = /^((Control|Alt|Meta|Shift)\+)*(ArrowLeft|ArrowRight|Home|End)$|^(Control|Meta)\+[ac]$/;
/** The only keys that reveal nothing about the content of a field. */
const FIELD_EXIT_KEY_PATTERN = /^((Control|Meta|Shift)\+)*(Tab|Enter|Escape)$/;
const PLAIN_TEXT_INPUT_TYPE_PATTERN = /^(insertText|insertCompositionText|insertFromPaste|delete)/;
const MAX_VALUE_LENGTH = 100_000;

/**
 * The value of each field after its last recorded edit.
 * @type {WeakMap<Element, string>}
 */
const lastValues = new WeakMap();
/**
 * The target of the key that is down, if that key was reported.
 * @type {Element | null}
 */
let reportedKeyTarget = null;
/**
 * The edit announced by `beforeinput`, which Chrome does not dispatch for an edit that a script makes.
 * @type {{ field: Element, wasCleared: boolean } | null}
 */
let pendingEdit = null;

/**
 * @param {KeyboardEvent} event
 * @param {Element} element
 */
export function handleKeyDown(event, element) {
  reportedKeyTarget = null;
  endScrollbarDrag();
  if (event.isComposing || IGNORED_KEY_PATTERN.test(event.key)) return;
  const hotkeyEventType = EVENT_TYPES_BY_HOTKEY[event.key];
  if (hotkeyEventType) {
    event.stopImmediatePropagation();
    event.preventDefault();
    if (event.repeat) return;
    if (hotkeyEventType === "checkpoint") reportActiveHovers();
    reportEvent(hotkeyEventType);
    return;
  }
  resetHoverTracking();
  const key = [...listModifiers(event), event.key === " " ? "Space" : event.key].join("+");
  if (isEditingKey(element, key)) return;
  reportedKeyTarget = element;
  reportEvent("key", { element: element.localName === "body" ? null : describeElement(element), key });
}

export function handleKeyUp() {
  reportedKeyTarget = null;
}

/**
 * @param {InputEvent} event
 * @param {Element} field
 */
export function handleBeforeInput({ inputType }, field) {
  if (canRecordAsFill(field, inputType)) {
    pendingEdit = { field, wasCleared: !getFieldContent(field) && !!lastValues.get(field) };
    return;
  }
  pendingEdit = null;
  if (!reportedKeyTarget || inputType === "insertFromPaste") reportUnsupported("pasting or composing in rich text");
}

/**
 * @param {InputEvent} event
 * @param {Element} field
 */
export function handleInput({ inputType }, field) {
  // Pickers and autofill change a value without a `beforeinput` event.
  const isBrowserEdit = !inputType || inputType === "insertReplacementText";
  const isNativeField = hasNativePicker(field) || (field.localName === "input" && isTextField(field));
  const isUserEdit = pendingEdit?.field === field || (isBrowserEdit && isNativeField);
  const wasCleared = pendingEdit?.wasCleared ?? false;
  pendingEdit = null;
  if (!isUserEdit) return;
  const value = field.localName === "select" ? /** @type {HTMLSelectElement} */ (field).selectedOptions[0].label : getFieldContent(field);
  if (value.length > MAX_VALUE_LENGTH) {
    reportUnsupported(`text of more than ${MAX_VALUE_LENGTH} characters`);
    return;
  }
  lastValues.set(field, value);
  reportEvent("edit", {
    element: describeElement(field),
    value: value.toWellFormed(),
    isSecret: isSecretField(field),
    isFromKey: reportedKeyTarget === field,
    wasCleared,
  });
  reportedKeyTarget = null;
}

/**
 * @param {any} field
 * @returns {string}
 */
function getFieldContent(field) {
  return field.isContentEditable ? field.innerText.replace(/\n$/, "") : field.value;
}

/**
 * Whether `key` must not be recorded as a step, because it moves the caret, operates a picker or may be part of a secret.
 * @param {Element} element
 * @param {string} key
 */
function isEditingKey(element, key) {
  if (isSecretField(element)) return !FIELD_EXIT_KEY_PATTERN.test(key);
  if (hasNativePicker(element)) return element.localName === "select" ? !key.endsWith("Tab") : !FIELD_EXIT_KEY_PATTERN.test(key);
  return element.matches("input,textarea") && isTextField(element) && CARET_KEY_PATTERN.test(key);
}

/**
 * A `fill` step would destroy the formatting of existing rich text, so it is used only for text typed into an empty editor.
 * @param {Element} field
 * @param {string} inputType
 */
function canRecordAsFill(field, inputType) {
  if (!(/** @type {HTMLElement} */ (field).isContentEditable) || isSecretField(field)) return true;
  const content = getFieldContent(field);
  return PLAIN_TEXT_INPUT_TYPE_PATTERN.test(inputType) && (!content.trim() || content === lastValues.get(field));
}
