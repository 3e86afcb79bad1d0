// Determines whether an element is a control on which the walk can act.

/** @import { Control } from "../protocol.js" */

import { getAccessibleName } from "./accessible-name.js";
import { getFlatTreeParent, getFrameDocument, isHtmlOrBody } from "./dom-tree.js";
import { describeTextField } from "./fields.js";
import { removeDigits } from "./find-target.js";
import { getStableId, getTestId, getTypeSelector } from "./fingerprint.js";
import { hashText } from "./hash.js";
import { hasPointerHandler } from "./hooks-client.js";
import { containsWithheldWord } from "./labels.js";
import { getControlRole, isDisabled } from "./roles.js";
import { findWithheldLabel, isOutsideAllowedScope } from "./safety.js";

const DRAG_CURSOR_PATTERN = /grab|move|resize|crosshair|all-scroll/;
const INTERACTIVE_ATTRIBUTE_SELECTOR = "[tabindex]:not([tabindex^='-']),[draggable=true],label[for]";

/**
 * Whether `element` is a canvas or a frame whose content no probe can list.
 * @param {Element} element
 */
function isOpaqueSurface(element) {
  return /^(canvas|iframe)$/.test(element.localName) && !getFrameDocument(element) && !element.soakdFrameState;
}

/**
 * @param {Element} element
 * @param {string} cursor The computed `cursor` of `element`.
 */
function hasOwnInteractiveCursor(element, cursor) {
  if (cursor !== "pointer" && !DRAG_CURSOR_PATTERN.test(cursor)) return false;
  const parent = getFlatTreeParent(element);
  return !parent || getComputedStyle(parent).cursor !== cursor;
}

/**
 * @param {Element} element
 * @param {number} groupKey
 * @returns {Control | null} Null if `element` is not a control, or is disabled or outside the allowed scope.
 */
export function classifyControl(element, groupKey) {
  const role = getControlRole(element);
  const { cursor } = getComputedStyle(element);
  const isSurface = isOpaqueSurface(element);
  const isControl =
    role !== "" ||
    isSurface ||
    hasOwnInteractiveCursor(element, cursor) ||
    element.matches(INTERACTIVE_ATTRIBUTE_SELECTOR) ||
    hasPointerHandler(element);
  if (!isControl || isDisabled(element) || isHtmlOrBody(element) || isOutsideAllowedScope(element)) return null;

  const name = getAccessibleName(element);
  const id = getTestId(element) || getStableId(element);
  // This is only a hint. The filter is enforced during target resolution, and again by the input guard.
  const isWithheld = containsWithheldWord(name) && findWithheldLabel(element) !== undefined;
  const isDraggable = DRAG_CURSOR_PATTERN.test(cursor) || role === "slider" || isSurface || element.matches("[draggable=true]");
  return {
    key: hashText(id || removeDigits(name), groupKey),
    groupKey,
    label: name || id || getTypeSelector(element),
    isUnsafe: isWithheld || undefined,
    isDraggable: isDraggable || undefined,
    field: role ? describeTextField(element) : undefined,
  };
}
