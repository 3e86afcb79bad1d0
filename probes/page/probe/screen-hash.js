// Hashes the visible content of the page. Each element caches the hashes of its subtree, and mutations invalidate them.
//
// A hash is a sum over elements. The difference that a step makes is therefore independent of changes elsewhere in the
// page, and two steps are inverses exactly when their differences add up to zero.

/** @import { Hashes } from "../protocol.js" */

import { markTimerOpenedCloseButtons } from "./dismiss-controls.js";
import { getInnerRoot, getParentOrHost, getRootHost, isElement, isRendered, queryAllDeep } from "./dom-tree.js";
import { hashText, mixHash } from "./hash.js";
import { listSameOriginWindows } from "./hooks-client.js";

/** @type {Hashes} */
export const EMPTY_HASHES = { structureHash: 0, screenHash: 0 };

const STRUCTURE_ATTRIBUTE_PATTERN = /^(class|open|disabled|aria-(expanded|selected|pressed|checked|hidden))$/;
/** Attributes that contain generated ids, or that only reflect focus or hover. */
const IGNORED_ATTRIBUTE_PATTERN =
  /^(id|for|tabindex|aria-(controls|labelledby|describedby|activedescendant)|data-(focus|hover).*)$/;
const TRANSIENT_CLASS_PATTERN = /\S*(focus|hover)\S*/gi;

let mutationCount = 0;
/** Whether the page has ever changed during the dispatch of a trusted input event. */
export let hasRespondedToInput = false;

const mutationObserver = new MutationObserver((records) => {
  hasRespondedToInput ||= listSameOriginWindows().some(isDispatchingInput);
  markTimerOpenedCloseButtons(records);
  records.forEach(invalidateHashes);
});

/** @param {Window} view */
function isDispatchingInput({ event }) {
  return !!event?.isTrusted && event.type !== "message" && "view" in event;
}

/** Processes the queued mutation records, and returns the total number of changes so far. */
export function flushMutations() {
  mutationObserver.takeRecords().forEach(invalidateHashes);
  return mutationCount;
}

/**
 * Handles `input` and `change`. A field's value is not an attribute, so editing it produces no mutation record.
 * @param {Event} event
 */
export function handleFieldEdit(event) {
  hasRespondedToInput ||= event.isTrusted;
  invalidateHashes({ target: /** @type {Node} */ (event.composedPath()[0]), type: "attributes" });
}

/** @param {Event} event */
function handleResourceLoad(event) {
  invalidateHashes({ target: /** @type {Node} */ (event.target), type: "childList" });
}

/** @param {Document | ShadowRoot} root */
function observeMutations(root) {
  if (root.soakdIsMutationObserved) return;
  root.soakdIsMutationObserved = true;
  mutationObserver.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  // A frame that loads a new document produces no mutation record.
  if (root.nodeType === Node.DOCUMENT_NODE) root.addEventListener("load", handleResourceLoad, true);
}

/** @param {Pick<MutationRecord, "target" | "type"> & { addedNodes?: NodeList }} record */
function invalidateHashes({ target, type, addedNodes }) {
  mutationCount++;
  const changedElement = isElement(target) ? target : (target.parentElement ?? getRootHost(target));
  if (!changedElement) return;
  changedElement.soakdOwnHashes = undefined;
  // An attribute can show or hide any descendant.
  if (type === "attributes") invalidateSubtree(changedElement, { includesOwnHashes: false });
  // A node may have changed while it was detached.
  addedNodes?.forEach((node) => {
    if (node.soakdSubtreeHashes) invalidateSubtree(/** @type {Element} */ (node), { includesOwnHashes: true });
  });
  changedElement.soakdSubtreeHashes = undefined;
  // The ancestors of an element with no cached hashes are either already invalidated or not rendered.
  for (let ancestor = getParentOrHost(changedElement); ancestor?.soakdSubtreeHashes; ancestor = getParentOrHost(ancestor)) {
    ancestor.soakdSubtreeHashes = undefined;
  }
}

/**
 * @param {Element} element
 * @param {{ includesOwnHashes: boolean }} options
 */
function invalidateSubtree(element, options) {
  element.soakdSubtreeHashes = undefined;
  if (options.includesOwnHashes) element.soakdOwnHashes = undefined;
  for (const parent of [element, element.shadowRoot]) {
    for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) {
      if (child.soakdSubtreeHashes) invalidateSubtree(child, options);
    }
  }
}

/**
 * Hashes the tag, attributes, child text nodes and value of `element`.
 * @param {Element} element
 * @returns {Hashes}
 */
function computeOwnHashes(element) {
  let structureHash = hashText(element.localName);
  let screenHash = structureHash;
  for (const name of element.getAttributeNames()) {
    if (IGNORED_ATTRIBUTE_PATTERN.test(name)) continue;
    const rawValue = element.getAttribute(name) ?? "";
    const value = name === "class" ? rawValue.replace(TRANSIENT_CLASS_PATTERN, "").trim() : rawValue;
    if (value === "" && (name === "class" || name === "style")) continue;
    const attributeHash = mixHash(hashText(value, hashText(name)));
    screenHash += attributeHash;
    if (STRUCTURE_ATTRIBUTE_PATTERN.test(name)) structureHash += attributeHash;
  }
  for (let node = element.firstChild; node; node = node.nextSibling) {
    if (node.nodeType === Node.TEXT_NODE) screenHash = hashText(node.nodeValue ?? "", screenHash);
  }
  const { value, checked } = /** @type {HTMLInputElement} */ (element);
  if (typeof value === "string") screenHash = hashText(`${value}${checked}`, screenHash);
  return { structureHash: mixHash(structureHash), screenHash: mixHash(screenHash) };
}

/**
 * @param {Element} element
 * @returns {Hashes}
 */
function getSubtreeHashes(element) {
  if (element.soakdSubtreeHashes) return element.soakdSubtreeHashes;
  if (!isRendered(element)) {
    element.soakdSubtreeHashes = EMPTY_HASHES;
    return EMPTY_HASHES;
  }
  element.soakdOwnHashes ??= computeOwnHashes(element);
  let { structureHash, screenHash } = element.soakdOwnHashes;
  const innerRoot = getInnerRoot(element);
  if (innerRoot) observeMutations(innerRoot);
  for (const parent of [element, innerRoot]) {
    let previousSiblingHash = 0;
    for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) {
      const childHashes = getSubtreeHashes(child);
      if (childHashes === EMPTY_HASHES) continue;
      structureHash = (structureHash + childHashes.structureHash) | 0;
      // The term for each pair of adjacent siblings makes the hash depend on their order.
      screenHash = (screenHash + childHashes.screenHash + mixHash(previousSiblingHash * 3 + childHashes.screenHash)) | 0;
      previousSiblingHash = childHashes.screenHash;
    }
  }
  element.soakdSubtreeHashes = { structureHash, screenHash };
  return element.soakdSubtreeHashes;
}

/**
 * @param {boolean} includesCanvasPixels Reading the pixels is slow.
 * @returns {Hashes}
 */
export function hashScreen(includesCanvasPixels) {
  observeMutations(document);
  flushMutations();
  const hashes = getSubtreeHashes(document.documentElement);
  const screenHash = includesCanvasPixels ? hashCanvases(hashes.screenHash) : hashes.screenHash;
  return { structureHash: hashes.structureHash >>> 0, screenHash: screenHash >>> 0 };
}

/** @param {number} seed */
function hashCanvases(seed) {
  let hash = seed;
  for (const canvas of queryAllDeep("canvas")) {
    try {
      hash = hashText(/** @type {HTMLCanvasElement} */ (canvas).toDataURL(), hash);
    } catch {
      // A canvas that is tainted by a cross-origin image cannot be read.
    }
  }
  return hash;
}
