// Collects the text of an element that the safety filter checks for withheld words.

import { collectTexts, getExplicitNames, normalizeWhitespace } from "./accessible-name.js";
import { hasPointerHandler } from "./hooks-client.js";
import { getControlRole, hasControlRole } from "./roles.js";
import { safetyFilter } from "./settings.js";

/**
 * The state of a scan of one element's ancestors. Each ancestor contains all the text of the previous one.
 * @typedef {object} AncestorScan
 * @property {boolean} isProse Whether the text so far is too long to be a label.
 * @property {Map<Element, boolean>} interactiveCache The results of `isInteractive`.
 */

/** In an element that is not a control, longer text is prose and not a label. */
const MAX_LABEL_LENGTH = 80;

const WITHHELD_WORD_PATTERN = buildWordPattern(safetyFilter.unsafeWords);

/**
 * Matches any of `words` as a whole word. A space in a word matches any number of separators.
 * @param {string[]} words
 */
function buildWordPattern(words) {
  const alternatives = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/ /g, "[\\s_-]*"));
  return new RegExp(`(?<![\\p{L}\\p{N}])(${alternatives.join("|") || "(?!)"})(?![\\p{L}\\p{N}])`, "iu");
}

/** @param {string} text */
export function containsWithheldWord(text) {
  return WITHHELD_WORD_PATTERN.test(text);
}

/** @param {string} text */
export function findWithheldWord(text) {
  return WITHHELD_WORD_PATTERN.exec(text)?.[0];
}

/** @param {Element} element */
export function isInteractive(element) {
  return hasControlRole(element) || element.localName === "label" || hasPointerHandler(element);
}

/** @param {Element} element */
export function hasPointerCursor(element) {
  return getComputedStyle(element).cursor === "pointer";
}

/** @returns {AncestorScan} */
export function createAncestorScan() {
  return { isProse: false, interactiveCache: new Map() };
}

/**
 * Returns the explicit names, title, text and generated content of `element`, normalized and non-empty.
 * @param {Element} element
 * @param {AncestorScan} scan
 */
export function collectLabels(element, scan = createAncestorScan()) {
  const labels = [...getExplicitNames(element), element.getAttribute("title") ?? ""];
  const role = getControlRole(element);
  if (role !== "textbox" && role !== "searchbox") {
    const texts = role ? collectTexts(element) : collectWrapperTexts(element, scan);
    // Two words can be adjacent with no space between them, and one word can span two elements.
    labels.push(texts.join(" "), texts.join(""));
    labels.push(getGeneratedContent(element, "::before"), getGeneratedContent(element, "::after"));
  }
  return labels.filter(Boolean).map(normalizeLabel).filter(Boolean);
}

/**
 * Normalizes Unicode and whitespace, and removes soft hyphens and zero-width spaces.
 * @param {string} label
 */
function normalizeLabel(label) {
  return normalizeWhitespace(label.normalize("NFKC").replace(/[\u00ad\u200b]/g, ""));
}

/**
 * @param {Element} element
 * @param {string} pseudoElement
 */
function getGeneratedContent(element, pseudoElement) {
  return /^"(.*)"/.exec(getComputedStyle(element, pseudoElement).content)?.[1] ?? "";
}

/**
 * Returns the texts of an element with no role, excluding its interactive descendants. Returns nothing for prose.
 * @param {Element} element
 * @param {AncestorScan} scan
 */
function collectWrapperTexts(element, scan) {
  const isExcluded = (/** @type {Element} */ descendant) => {
    const result = scan.interactiveCache.get(descendant) ?? isInteractive(descendant);
    scan.interactiveCache.set(descendant, result);
    return result;
  };
  if (hasPointerCursor(element)) return collectTexts(element, isExcluded);
  if (scan.isProse) return [];
  const texts = collectTexts(element, isExcluded, MAX_LABEL_LENGTH);
  scan.isProse = normalizeWhitespace(texts.join("")).length > MAX_LABEL_LENGTH;
  return scan.isProse ? [] : texts;
}
