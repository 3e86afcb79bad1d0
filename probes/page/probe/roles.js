// Determines the ARIA role of a control.

import { getInclusiveAncestors } from "./dom-tree.js";

const CONTROL_ROLES = new Set([
  "button",
  "checkbox",
  "combobox",
  "gridcell",
  "link",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "option",
  "radio",
  "searchbox",
  "slider",
  "spinbutton",
  "switch",
  "tab",
  "textbox",
  "treeitem",
]);

/** @type {Record<string, string | undefined>} */
const ROLES_BY_INPUT_TYPE = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  file: "button",
  color: "button",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
};

/**
 * @param {Element} element
 * @returns {string} Empty if `element` is not a control.
 */
export function getControlRole(element) {
  const explicitRole = element.getAttribute("role")?.toLowerCase();
  if (explicitRole && CONTROL_ROLES.has(explicitRole)) return explicitRole;
  switch (element.localName) {
    case "button":
    case "summary":
      return "button";
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "input":
      return ROLES_BY_INPUT_TYPE[/** @type {HTMLInputElement} */ (element).type] ?? "textbox";
    case "select":
      return "combobox";
    case "textarea":
      return "textbox";
    default:
      return (element.getAttribute("contenteditable") ?? "false") === "false" ? "" : "textbox";
  }
}

/** @param {Element} element */
export function hasControlRole(element) {
  return getControlRole(element) !== "";
}

/**
 * Returns the innermost inclusive ancestor that has a control role, or `element` if there is none.
 * @param {Element} element
 */
export function getClosestControl(element) {
  return getInclusiveAncestors(element).find(hasControlRole) ?? element;
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(":disabled,[aria-disabled=true]");
}
