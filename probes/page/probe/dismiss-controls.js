// "Close" is a withheld word, but the walk may close what it has opened. This module tracks the other close buttons.

import { getInclusiveAncestors, isElement, isVisible, queryAllDeep } from "./dom-tree.js";
import { getElementPath } from "./fingerprint.js";
import { callHooks } from "./hooks-client.js";
import { inputState } from "./input-state.js";
import { collectLabels, containsWithheldWord } from "./labels.js";
import { getClosestControl } from "./roles.js";
import { safetyFilter } from "./settings.js";

const CLOSABLE_NOUNS = "dialog|modal|panel|window|menu|popup|popover|overlay|drawer|sidebar|preview|details|notification";
const CLOSE_BUTTON_LABEL_PATTERN = new RegExp(
  `^[×✕✖x ]*(close( (this |the )?(${CLOSABLE_NOUNS}))?)?[×✕✖x ]*(\\(?esc(ape)?\\)?)?$`,
  "i",
);
const CLOSE_WORD_PATTERN = /close/i;

/**
 * The paths of the close buttons that were visible when the walk started. A path also matches a re-rendered button.
 * @type {Set<string>}
 */
const initialCloseButtonPaths = new Set();

/**
 * Whether `element` only closes something that the walk opened.
 * @param {Element} element
 * @param {string[]} labels The result of `collectLabels` for `element`.
 */
export function isAllowedCloseButton(element, labels) {
  return (
    safetyFilter.allowsDismiss &&
    inputState.hasWalkStarted &&
    labels.every((label) => CLOSE_BUTTON_LABEL_PATTERN.test(label) || !containsWithheldWord(label)) &&
    !getInclusiveAncestors(element).some((ancestor) => ancestor.soakdIsPreexistingCloseButton) &&
    !initialCloseButtonPaths.has(getElementPath(element))
  );
}

/** Call this when the walk starts. */
export function markInitialCloseButtons() {
  const indexCache = new Map();
  for (const control of findVisibleCloseButtons(queryAllDeep("*"))) {
    control.soakdIsPreexistingCloseButton = true;
    initialCloseButtonPaths.add(getElementPath(control, indexCache));
  }
}

/**
 * Marks the close buttons that `records` added or revealed, if a timer and not the walk's input caused the mutations.
 * @param {MutationRecord[]} records
 */
export function markTimerOpenedCloseButtons(records) {
  if (!inputState.hasWalkStarted || !callHooks("hasPreInputTimerJustRun")) return;
  const revealedNodes = records.flatMap(({ attributeName, target, addedNodes }) =>
    attributeName === "hidden" || attributeName === "open" ? [target] : [...addedNodes],
  );
  for (const element of revealedNodes.filter(isElement)) {
    if (!CLOSE_WORD_PATTERN.test(element.outerHTML)) continue;
    for (const control of findVisibleCloseButtons([element, ...element.querySelectorAll("*")])) {
      control.soakdIsPreexistingCloseButton = true;
    }
  }
}

/** @param {Iterable<Element>} elements */
function* findVisibleCloseButtons(elements) {
  for (const element of elements) {
    if (!mayHaveCloseLabel(element)) continue;
    if (!collectLabels(element).some((label) => CLOSE_WORD_PATTERN.test(label) && CLOSE_BUTTON_LABEL_PATTERN.test(label))) continue;
    const control = getClosestControl(element);
    if (isVisible(control)) yield control;
  }
}

/**
 * A cheap check that avoids calling `collectLabels` for most elements.
 * @param {Element} element
 */
function mayHaveCloseLabel(element) {
  const attributeText = `${element.getAttribute("aria-label")} ${element.getAttribute("title")} ${element.getAttribute("alt")}`;
  return (
    [...element.childNodes].some((node) => CLOSE_WORD_PATTERN.test(node.nodeValue ?? "")) ||
    CLOSE_WORD_PATTERN.test(attributeText) ||
    element.matches("input,[aria-labelledby]")
  );
}
