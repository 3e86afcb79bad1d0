// Approximates the accessible name of an element, at a bounded cost.

import { getSlottedNodes, isElement, isHtmlOrBody } from "./dom-tree.js";
import { getControlRole } from "./roles.js";

export const MAX_NAME_LENGTH = 60;
export const MAX_TEXT_LENGTH = 400;
/** An element with no role and more children than this is a container, and is not named after its text. */
const MAX_NAMED_CHILD_COUNT = 4;

/**
 * The `label[for]` elements of each root, by `for` attribute. A microtask clears the cache.
 * @type {Map<Node, Map<string | null, Element[]>>}
 */
const labelCache = new Map();

/** @param {string} text */
export function normalizeWhitespace(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * Collects the text nodes, `aria-label` and `alt` attributes below `root`, in flat tree order.
 * @param {Node} root
 * @param {(element: Element) => boolean} [isExcluded] Skips a descendant and its subtree.
 * @param {number} maxTrimmedLength Collection stops when the trimmed texts total more than this.
 */
export function collectTexts(root, isExcluded, maxTrimmedLength = MAX_TEXT_LENGTH) {
  /** @type {string[]} */
  const texts = [];
  // Each character and each element costs 1.
  let remainingBudget = MAX_TEXT_LENGTH;
  let trimmedLength = 0;

  /** @param {Node} node */
  function visitNode(node) {
    if (node.nodeType === Node.TEXT_NODE) {
      const text = (node.nodeValue ?? "").replace(/\s+/g, " ").slice(0, remainingBudget);
      remainingBudget -= text.length;
      trimmedLength += text.trim().length;
      texts.push(text);
      return;
    }
    if (!isElement(node)) return;
    remainingBudget--;
    const { localName } = node;
    if (localName === "style" || localName === "script" || localName === "textarea") return;
    if (node !== root) {
      if (isExcluded?.(node)) return;
      texts.push(node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? "");
    }
    const slottedNodes = getSlottedNodes(node);
    let slottedIndex = 0;
    /** @type {Node | null | undefined} */
    let child = slottedNodes[0] ?? (node.shadowRoot ?? node).firstChild;
    while (child && remainingBudget > 0 && trimmedLength <= maxTrimmedLength) {
      visitNode(child);
      child = slottedNodes.length > 0 ? slottedNodes[++slottedIndex] : child.nextSibling;
    }
  }

  visitNode(root);
  return texts;
}

/**
 * Replaces `element.labels`, which searches the whole document on each call and would make naming quadratic.
 * @param {Element} element
 * @param {Document | ShadowRoot} root
 */
function findLabelElements(element, root) {
  if (!Reflect.has(element, "labels")) return [];
  const candidates = [element.closest("label:not([for])")];
  const id = element.getAttribute("id");
  if (id && root.getElementById?.(id) === element) {
    if (!labelCache.has(root)) {
      labelCache.set(root, Map.groupBy(root.querySelectorAll("label[for]"), (label) => label.getAttribute("for")));
      queueMicrotask(() => labelCache.clear());
    }
    candidates.push(...(labelCache.get(root)?.get(id) ?? []));
  }
  return /** @type {HTMLLabelElement[]} */ (candidates).filter((label) => label?.control === element);
}

/**
 * Returns the non-empty names from attributes and `label` elements, in order of precedence.
 * @param {Element} element
 */
export function getExplicitNames(element) {
  const input = /** @type {HTMLInputElement} */ (element);
  const root = /** @type {Document} */ (element.getRootNode());
  const labelIds = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const isInputButton = element.localName === "input" && /^(button|submit|reset)$/.test(input.type);
  const names = [
    labelIds.map((id) => root.getElementById?.(id)?.textContent ?? "").join(" "),
    element.getAttribute("aria-label"),
    ...findLabelElements(element, root).map((label) => collectTexts(label, (descendant) => descendant === element).join(" ")),
    isInputButton ? input.value || input.type : "",
    element.getAttribute("alt"),
  ];
  return names.map((name) => (name ? normalizeWhitespace(name) : "")).filter(Boolean);
}

/** @param {Element} element */
function getNameFromContent(element) {
  const role = getControlRole(element);
  const isValueField = /^(textbox|searchbox|combobox|spinbutton)$/.test(role);
  const isContainer = role === "" && element.childElementCount > MAX_NAMED_CHILD_COUNT;
  if (isValueField || isContainer || isHtmlOrBody(element)) return "";
  const text = normalizeWhitespace(collectTexts(element).join(" "));
  return role || text.length <= MAX_NAME_LENGTH ? text : "";
}

/**
 * Returns a truncated name, which never includes the value of a field.
 * @param {Element} element
 */
export function getAccessibleName(element) {
  const name =
    getExplicitNames(element)[0] ||
    getNameFromContent(element) ||
    element.getAttribute("title") ||
    element.getAttribute("placeholder");
  return normalizeWhitespace(name ?? "").slice(0, MAX_NAME_LENGTH).toWellFormed();
}
