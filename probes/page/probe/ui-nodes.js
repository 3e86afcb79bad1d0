// Describes one element as a node of the UI tree.

/** @import { UiNode } from "../protocol.js" */

import { MAX_NAME_LENGTH, collectTexts, getAccessibleName, getExplicitNames } from "./accessible-name.js";
import { classifyControl } from "./classify-control.js";
import { getFocusedElement, isHtmlOrBody, isVisible } from "./dom-tree.js";
import { isTextField } from "./fields.js";
import { createTargetFingerprint, getStableId } from "./fingerprint.js";
import { getBox, intersectsViewport } from "./geometry.js";
import { hashText } from "./hash.js";
import { getControlRole, hasControlRole, isDisabled } from "./roles.js";
import { findWithheldLabel, isOutsideAllowedScope } from "./safety.js";
import { isSecretField } from "./secret-fields.js";
import { listAllowedOptions } from "./select-option.js";

export const MAX_LINE_LENGTH = 200;

const MAX_OPTION_COUNT = 20;
const GROUP_ROLE_PATTERN = /^(dialog|alertdialog|alert|status|navigation|form|menu|tablist|toolbar|listbox|grid|tree|row|heading)$/;
/** @type {Record<string, string | undefined>} */
const GROUP_ROLES_BY_TAG = {
  dialog: "dialog",
  form: "form",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
  iframe: "frame",
  nav: "navigation",
  tr: "row",
};
const ROW_SELECTOR = "li,tr,article,[role=row],[role=listitem]";

let lastSerial = 0;

/**
 * @param {Element} element
 * @param {number} depth
 * @returns {UiNode | undefined} Undefined if `element` has no node of its own.
 */
export function createUiNode(element, depth) {
  return createControlNode(element, depth) ?? createGroupNode(element, depth);
}

/**
 * The text of a visible control's label is already that control's name.
 * @param {Element} element
 */
export function isLabelOfVisibleControl(element) {
  const { control } = /** @type {HTMLLabelElement} */ (element);
  return element.localName === "label" && !!control && isVisible(control);
}

/**
 * @param {Element} element
 * @param {number} depth
 * @returns {UiNode | undefined} Undefined unless `element` is a control or is scrollable.
 */
function createControlNode(element, depth) {
  const role = getControlRole(element);
  const control = isLabelOfVisibleControl(element) ? null : classifyControl(element, 0);
  const isScrollable = isScrollableRegion(element);
  if (!role && !control && !isScrollable) return undefined;

  const target = createTargetFingerprint(element);
  // The text of a wrapper is listed among the controls that it contains, and not repeated as its name.
  const wrapsControls = !role && element.querySelector("a,button,input,select,[role]") !== null;
  const name = wrapsControls ? getExplicitNames(element)[0] : target.name;
  const id = getStableId(element);
  const row = element.closest(ROW_SELECTOR);
  element.soakdUiTreeSerial ??= ++lastSerial;
  return {
    depth,
    role: role || getFallbackRole(element, control !== null),
    name: name || target.test_id || (id && `#${id}`),
    value: getDisplayedValue(element),
    flags: listFlags(element, { isDraggable: !!control?.isDraggable, isScrollable }),
    options: element.localName === "select" ? listOptionLabels(element) : [],
    handle: { serial: element.soakdUiTreeSerial, target, rowHash: row ? hashText(collectTexts(row).join("")) : 0 },
  };
}

/**
 * @param {Element} element
 * @param {boolean} isControl
 */
function getFallbackRole(element, isControl) {
  if (element.localName === "canvas") return "canvas";
  return isControl ? "element" : "region";
}

/**
 * The flag names are part of the MCP output.
 * @param {Element} element
 * @param {{ isDraggable: boolean, isScrollable: boolean }} traits
 */
function listFlags(element, { isDraggable, isScrollable }) {
  const input = /** @type {HTMLInputElement} */ (element);
  const hasAriaState = (/** @type {string} */ state) => element.getAttribute(`aria-${state}`) === "true";
  const isSecret = isSecretField(element);
  const flags = {
    withheld: findWithheldLabel(element) !== undefined,
    disabled: isDisabled(element),
    "out of bounds": isOutsideAllowedScope(element),
    editable: hasControlRole(element) && isTextField(element),
    secret: isSecret,
    filled: isSecret && input.value !== "",
    checked: input.checked === true || hasAriaState("checked"),
    pressed: hasAriaState("pressed"),
    selected: hasAriaState("selected"),
    expanded: hasAriaState("expanded"),
    focused: element === getFocusedElement(),
    draggable: isDraggable,
    scrollable: isScrollable,
    "off screen": !intersectsViewport(getBox(element)),
  };
  return Object.entries(flags).flatMap(([flag, isSet]) => (isSet ? [flag] : []));
}

/** @param {Element} select */
function listOptionLabels(select) {
  const labels = listAllowedOptions(select).map((option) => option.label);
  return labels.filter((label) => label.length <= MAX_LINE_LENGTH).slice(0, MAX_OPTION_COUNT);
}

/** @param {Element} element */
function isScrollableRegion(element) {
  const hasOverflow = element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
  return hasOverflow && /auto|scroll/.test(getComputedStyle(element).overflow) && !isHtmlOrBody(element);
}

/**
 * @param {Element} element
 * @returns {string | undefined} Undefined for a secret field.
 */
function getDisplayedValue(element) {
  if (isSecretField(element)) return undefined;
  if (element.localName === "select") return /** @type {HTMLSelectElement} */ (element).selectedOptions[0]?.label;
  const hasValue = /^(input|textarea)$/.test(element.localName) && !/^(button|checkbox|radio)$/.test(getControlRole(element));
  if (!hasValue) return element.getAttribute("aria-valuenow") ?? undefined;
  return /** @type {HTMLInputElement} */ (element).value.slice(0, MAX_LINE_LENGTH);
}

/**
 * @param {Element} element
 * @param {number} depth
 * @returns {UiNode | undefined} Undefined unless `element` is a named image, a heading or a container with a group role.
 */
function createGroupNode(element, depth) {
  const explicitRole = element.getAttribute("role") ?? "";
  if (element.localName === "img" || explicitRole === "img") {
    const [name] = getExplicitNames(element);
    return name ? { depth, role: "image", name: name.slice(0, MAX_LINE_LENGTH) } : undefined;
  }
  const role = GROUP_ROLE_PATTERN.test(explicitRole) ? explicitRole : GROUP_ROLES_BY_TAG[element.localName];
  if (!role) return undefined;
  const name = role === "heading" ? getAccessibleName(element) : (getExplicitNames(element)[0] ?? "").slice(0, MAX_NAME_LENGTH);
  return { depth, role, name };
}
