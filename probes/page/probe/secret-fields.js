// Detects the fields that contain a secret.

import { getExplicitNames } from "./accessible-name.js";
import { hasNativePicker, isTextField } from "./fields.js";
import { getElementPath } from "./fingerprint.js";

const SECRET_AUTOCOMPLETE_PATTERN = /\b(\w+-password|one-time-code|cc-(number|csc|exp))\b/i;
const SECRET_LABEL_PATTERN =
  /\b(pass(word|wd|code|phrase)?|pwd?|pin|t?otp|2fa|mfa|cv[vc]2?|csc|ccn|secret|token|(card|cc) ?(number|num|no)|(api|private|access) ?key|(security|verification|recovery|backup|one time|authentication|sms) code)\b/i;

/**
 * A field stays secret after a "show password" button changes its type.
 * @type {WeakSet<Element>}
 */
const knownSecretFields = new WeakSet();
/**
 * Identifies a password field that the app replaces with a new element to show its value.
 * @type {Set<string>}
 */
const passwordFieldPaths = new Set();

/**
 * Whether `isSecretField` has already returned true for `element`.
 * @param {Element} element
 */
export function isKnownSecretField(element) {
  return knownSecretFields.has(element);
}

/**
 * Caches a positive result for the lifetime of `element`.
 * @param {Element} element
 */
export function isSecretField(element) {
  if (knownSecretFields.has(element)) return true;
  const input = /** @type {HTMLInputElement} */ (element);
  const isPassword = input.type === "password";
  if (!isTextField(element) && !hasNativePicker(element) && !isPassword) return false;
  // Forms for one-time codes have one field for each character.
  const isSingleCharacterField = input.maxLength === 1;
  const isSecret =
    isPassword ||
    SECRET_AUTOCOMPLETE_PATTERN.test(element.getAttribute("autocomplete") ?? "") ||
    (!hasNativePicker(element) &&
      (hasSecretLabel(input) || isSingleCharacterField || passwordFieldPaths.has(getElementPath(element)))) ||
    getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";
  if (isSecret) knownSecretFields.add(element);
  if (isPassword) passwordFieldPaths.add(getElementPath(element));
  return isSecret;
}

/** @param {HTMLInputElement} field */
function hasSecretLabel(field) {
  const labels = [field.getAttribute("name"), field.id, field.placeholder, ...getExplicitNames(field)];
  const words = labels.join(" / ").replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
  return SECRET_LABEL_PATTERN.test(words);
}
