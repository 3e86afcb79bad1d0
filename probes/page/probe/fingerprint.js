// Describes an element so that a replay can find it, possibly in a later build. Trails store the result.

/** @import { Target } from "../protocol.js" */

import { getAccessibleName } from "./accessible-name.js";
import { getRootHost } from "./dom-tree.js";
import { getControlRole } from "./roles.js";

export const TEST_ID_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
/** In a path, separates a shadow host or frame from the selector within its root. */
export const ROOT_SEPARATOR = " >>> ";

/** Matches an id or class that a developer wrote, and not one that a counter or build tool generated. */
const STABLE_IDENTIFIER_PATTERN = /^[a-z][a-z_-]{0,39}$/i;
const MAX_TEST_ID_LENGTH = 200;

/** @param {Element} element */
export function getTestId(element) {
  for (const attribute of TEST_ID_ATTRIBUTES) {
    const testId = element.getAttribute(attribute);
    if (testId) return testId.slice(0, MAX_TEST_ID_LENGTH).toWellFormed();
  }
  return "";
}

/**
 * @param {Element} element
 * @returns {string} Empty if the id is missing or looks generated.
 */
export function getStableId(element) {
  return STABLE_IDENTIFIER_PATTERN.test(element.id) ? element.id : "";
}

/**
 * Returns the tag name and, unless it looks generated, the first class: `div.toolbar`.
 * @param {Element} element
 */
export function getTypeSelector(element) {
  const firstClass = /\S+/.exec(element.getAttribute("class") ?? "")?.[0] ?? "";
  return CSS.escape(element.localName) + (STABLE_IDENTIFIER_PATTERN.test(firstClass) ? `.${firstClass}` : "");
}

/**
 * Returns the one-based index that `:nth-of-type` uses.
 * @param {Element} element
 * @param {Map<Element, number>} indexCache
 */
function getIndexOfType(element, indexCache) {
  const cachedIndex = indexCache.get(element);
  if (cachedIndex !== undefined) return cachedIndex;
  let index = 1;
  for (let sibling = element.previousElementSibling; sibling; sibling = sibling.previousElementSibling) {
    if (sibling.localName !== element.localName) continue;
    index += indexCache.get(sibling) ?? 1;
    if (indexCache.has(sibling)) break;
  }
  indexCache.set(element, index);
  return index;
}

/**
 * @param {Element} element
 * @param {Map<Element, number>} indexCache Sharing it between calls avoids counting the same siblings repeatedly.
 * @returns {string}
 */
export function getElementPath(element, indexCache = new Map()) {
  const root = /** @type {Document} */ (element.getRootNode());
  const segments = [];
  for (let ancestor = /** @type {Element | null} */ (element); ancestor; ancestor = ancestor.parentElement) {
    const id = ancestor.getAttribute("id") ?? "";
    if (STABLE_IDENTIFIER_PATTERN.test(id) && root.getElementById(id) === ancestor) {
      segments.unshift(`#${id}`);
      break;
    }
    const index = getIndexOfType(ancestor, indexCache);
    const selector = ancestor === element ? getTypeSelector(ancestor) : CSS.escape(ancestor.localName);
    segments.unshift(index > 1 ? `${selector}:nth-of-type(${index})` : selector);
    if (ancestor.localName === "body") break;
  }
  const host = getRootHost(root);
  const hostPrefix = host ? getElementPath(host, indexCache) + ROOT_SEPARATOR : "";
  return hostPrefix + segments.join(">");
}

/**
 * @param {Element} element
 * @returns {Target}
 */
export function createTargetFingerprint(element) {
  return {
    test_id: getTestId(element),
    role: getControlRole(element),
    name: getAccessibleName(element),
    path: getElementPath(element),
  };
}
