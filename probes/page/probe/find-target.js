// Finds the element that a target fingerprint or a hand-written target describes.

/** @import { Target } from "../protocol.js" */

import { getAccessibleName } from "./accessible-name.js";
import { getFocusedElement, getInnerRoot, isVisible, queryAllDeep } from "./dom-tree.js";
import { ROOT_SEPARATOR, TEST_ID_ATTRIBUTES, getTestId } from "./fingerprint.js";
import { getControlRole, hasControlRole } from "./roles.js";

const REDACTION_MARKER = "[secret]";
const CONTROL_SELECTOR = "a,area,button,input,select,summary,textarea,[role],[contenteditable]";
const MAX_TEST_ID_MATCH_COUNT = 200;

/**
 * @param {string} path
 * @returns {Element | null}
 */
export function findElementByPath(path) {
  // A path with a redacted id or class is not a valid selector.
  if (path.includes(REDACTION_MARKER)) return null;
  /** @type {Element | null} */
  let element = null;
  for (const localPath of path.split(ROOT_SEPARATOR)) {
    /** @type {Document | ShadowRoot | null} */
    const root = element ? getInnerRoot(element) : document;
    element = root && findElementInRoot(root, localPath);
    if (!element) return null;
  }
  return element;
}

/**
 * @param {Document | ShadowRoot} root
 * @param {string} localPath A path with no `ROOT_SEPARATOR`.
 * @returns {Element | null}
 */
function findElementInRoot(root, localPath) {
  // The class is removed, because it may change with the element's state.
  const segments = localPath.split(">").map((segment) => segment.trim().replace(/(?<=^[\w-]+)\.[\w-]+(?=:nth-of-type|$)/, ""));
  const selector = segments.map((segment) => (/^[\w-]+$/.test(segment) ? `${segment}:first-of-type` : segment)).join(">");
  const startsAtId = segments[0].startsWith("#");
  return [...root.querySelectorAll(selector)].find((match) => startsAtId || isAnchoredAtRoot(match, segments.length)) ?? null;
}

/**
 * Whether the first segment of a path matched `body` or a top-level element of its root.
 * @param {Element} match
 * @param {number} segmentCount
 */
function isAnchoredAtRoot(match, segmentCount) {
  let outermostElement = match;
  for (let index = 1; index < segmentCount; index++) outermostElement = outermostElement.parentElement ?? outermostElement;
  return !outermostElement.parentElement || outermostElement.localName === "body";
}

/**
 * If `name` is redacted, compares only the prefix before the redaction.
 * @param {Element} element
 * @param {string} name
 */
function matchesName(element, name) {
  const redactionIndex = name.indexOf(REDACTION_MARKER);
  const actualName = getAccessibleName(element);
  return redactionIndex < 0 ? actualName === name : actualName.startsWith(name.slice(0, redactionIndex));
}

/** @param {string} text */
export function removeDigits(text) {
  return text.replace(/\d+/g, "");
}

/**
 * Every property that `target` specifies must match.
 * @param {Target} target
 */
function findHandWrittenTarget({ test_id: testId = "", role = "", name = "", selector = "" }) {
  const candidates = queryAllDeep(selector || ":not(html,body)")
    .filter((element) => !testId || getTestId(element) === testId)
    .filter((element) => !role || getControlRole(element) === role)
    .filter(isVisible)
    .toArray();
  if (!name) return candidates[0] ?? null;
  const matches = candidates.filter((element) => getAccessibleName(element) === name);
  // A wrapper has the same name as its content, so prefer a control, then the innermost match.
  return matches.find(hasControlRole) ?? matches.findLast((element) => matches[0].contains(element)) ?? null;
}

/**
 * Matches by test id, then by role and name, then by path alone if the name can be expected to change.
 * @param {Target} target A target with no `path` is hand-written.
 * @returns {Element | null}
 */
export function findTarget(target) {
  const { test_id: testId = "", role = "", name = "", path = "" } = target;
  if (!path) return findHandWrittenTarget(target);
  const matchesRoleAndName = (/** @type {Element} */ element) => getControlRole(element) === role && matchesName(element, name);

  let pathMatch = findElementByPath(path);
  if (pathMatch && !isVisible(pathMatch) && pathMatch !== getFocusedElement()) pathMatch = null;
  if (pathMatch && getTestId(pathMatch) === testId && matchesRoleAndName(pathMatch)) return pathMatch;

  if (testId) {
    const selector = TEST_ID_ATTRIBUTES.map((attribute) => `[${attribute}="${CSS.escape(testId)}"]`).join(",");
    const matches = queryAllDeep(selector).filter(isVisible).take(MAX_TEST_ID_MATCH_COUNT).toArray();
    if (matches.length > 0) return matches.find(matchesRoleAndName) ?? matches.find((match) => match === pathMatch) ?? matches[0];
  }

  const lastSegment = path.split(">").at(-1)?.trim().replace(/:nth-of-type.*/, "") ?? "";
  const pathAndRoleMatch = pathMatch && getControlRole(pathMatch) === role ? pathMatch : null;
  if (pathAndRoleMatch && lastSegment.startsWith("#")) return pathAndRoleMatch;

  if (name || lastSegment.includes(".")) {
    const typeSelector = lastSegment && !lastSegment.includes(REDACTION_MARKER) ? lastSegment : "*";
    const selector = role && name ? CONTROL_SELECTOR : typeSelector;
    const nameMatch = queryAllDeep(selector).find((element) => isVisible(element) && matchesRoleAndName(element));
    if (nameMatch) return nameMatch;
  }

  if (!pathAndRoleMatch) return null;
  return !role || removeDigits(getAccessibleName(pathAndRoleMatch)) === removeDigits(name) ? pathAndRoleMatch : null;
}
