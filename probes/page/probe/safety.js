// The safety filter. It applies to the element that receives an input, which may differ from the requested target.

import { MAX_NAME_LENGTH, getAccessibleName } from "./accessible-name.js";
import { isAllowedCloseButton } from "./dismiss-controls.js";
import { getInclusiveAncestors, isHtmlOrBody, isWithinAny } from "./dom-tree.js";
import { getTypeSelector } from "./fingerprint.js";
import { getClosedShadowText, hasPointerHandler } from "./hooks-client.js";
import { collectLabels, containsWithheldWord, createAncestorScan, findWithheldWord, hasPointerCursor, isInteractive } from "./labels.js";
import { hasControlRole } from "./roles.js";
import { confineSelector, safetyFilter } from "./settings.js";

/** A link with another scheme, such as `mailto:`, would start an external program. */
const ALLOWED_LINK_PROTOCOL_PATTERN = /^(https?|javascript|blob|data):$/;

/**
 * Returns the label of the withheld control that a press on `pressedElement` would activate.
 * @param {Element} pressedElement
 * @returns {string | undefined} Undefined if the press is allowed.
 */
export function findWithheldLabel(pressedElement) {
  if (isWithinAny(pressedElement, safetyFilter.safeSelectors)) return undefined;
  if (isWithinAny(pressedElement, safetyFilter.unsafeSelectors)) {
    return getAccessibleName(pressedElement) || getTypeSelector(pressedElement);
  }
  // Hit testing cannot enter a closed shadow root, so all of its text counts.
  const closedShadowWord = hasControlRole(pressedElement) ? undefined : findWithheldWord(getClosedShadowText(pressedElement) ?? "");
  return closedShadowWord || findWithheldAncestorLabel(pressedElement);
}

/**
 * The handler for an icon may be on any ancestor. This checks every ancestor up to the first one with a label, which is
 * the text that a user would read, and only controls above that.
 * @param {Element} pressedElement
 */
function findWithheldAncestorLabel(pressedElement) {
  const scan = createAncestorScan();
  let hasFoundLabel = false;
  for (const element of getInclusiveAncestors(pressedElement)) {
    if (isHtmlOrBody(element)) {
      hasFoundLabel = true;
      continue;
    }
    const isWrapper = !hasControlRole(element) && element.localName !== "label";
    if (hasFoundLabel && isWrapper && !(hasPointerCursor(element) && hasPointerHandler(element))) {
      scan.isProse &&= !hasPointerHandler(element);
      continue;
    }
    const labels = collectLabels(element, scan);
    const withheldLabel = labels.find(containsWithheldWord);
    if (withheldLabel && !isAllowedCloseButton(element, labels)) return withheldLabel.slice(0, MAX_NAME_LENGTH).toWellFormed();
    if (isInteractive(element)) {
      hasFoundLabel = true;
      // The text of an interactive element is excluded from the text of its ancestors.
      scan.isProse = false;
    } else {
      hasFoundLabel ||= labels.length > 0 && !hasPointerCursor(element);
    }
  }
  return undefined;
}

/**
 * Like `findWithheldLabel`, for the Enter or Space key. Enter in an `input` activates its form's submit button.
 * @param {Element} focusedElement
 */
export function findWithheldActivationLabel(focusedElement) {
  const form = focusedElement.localName === "input" ? /** @type {HTMLInputElement} */ (focusedElement).form : null;
  const submitButton = form?.querySelector("button:not([type]),[type=submit],[type=image]");
  return findWithheldLabel(focusedElement) ?? (submitButton ? findWithheldLabel(submitButton) : undefined);
}

/** @param {Element} element */
export function isOutsideConfinement(element) {
  return !!confineSelector && !isWithinAny(element, [confineSelector]);
}

/**
 * Whether `element` is outside the state's `confine` selector, or inside a link that must not be followed.
 * @param {Element} element
 */
export function isOutsideAllowedScope(element) {
  if (isOutsideConfinement(element)) return true;
  const link = getInclusiveAncestors(element).find((ancestor) => ancestor.matches("a[href],area[href]"));
  if (!link) return false;
  // An SVG link has no `protocol`.
  const protocol = /** @type {HTMLAnchorElement} */ (link).protocol ?? "http:";
  return !safetyFilter.allowsLinks || !ALLOWED_LINK_PROTOCOL_PATTERN.test(protocol);
}
