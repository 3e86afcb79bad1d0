// Compares the UI before a dialog or menu opens with the UI after it has closed.

import { isHtmlOrBody, isVisible, isVisibleAndNotTransparent, queryAllDeep } from "./dom-tree.js";
import { getElementPath, getTypeSelector } from "./fingerprint.js";
import { convertPercentToPoint, getBox, getElementAtPoint, intersectsViewport } from "./geometry.js";
import { CENTER_PERCENT, activatesControl } from "./hit-test.js";

/**
 * @typedef {object} UiState
 * @property {Map<string, Element | null>} obstructionsByPath For each control, the element that covers it, if any.
 * @property {Map<string, string>} backdropsByPath For each backdrop, its type selector.
 * @property {boolean} isScrollLocked
 */

const CONTROL_SELECTOR = "a[href],button,input,select,textarea,summary,[role=button],[role=link],[role=tab],[role=menuitem]";
const MAX_CONTROL_COUNT = 300;
/** A backdrop covers more than this fraction of the viewport's width and height. */
const MIN_BACKDROP_FRACTION = 0.8;

/** @type {UiState | undefined} */
let savedState;

export function saveUiState() {
  savedState = readUiState();
}

/**
 * Describes each defect that the UI has gained since `saveUiState`.
 * @returns {string[]} Empty if the page shows a different view.
 */
export function diffUiState() {
  if (!savedState) return [];
  const previousState = savedState;
  const currentState = readUiState();
  const commonPaths = [...previousState.obstructionsByPath.keys()].filter((path) => currentState.obstructionsByPath.has(path));
  const hasNewUsableControl = currentState.obstructionsByPath
    .entries()
    .some(([path, obstruction]) => !obstruction && previousState.obstructionsByPath.get(path) !== null);
  if (hasNewUsableControl || commonPaths.length * 2 < previousState.obstructionsByPath.size) return [];

  const previouslyUsablePaths = commonPaths.filter((path) => !previousState.obstructionsByPath.get(path));
  const newObstructions = previouslyUsablePaths.flatMap((path) => currentState.obstructionsByPath.get(path) ?? []);
  const [, newBackdrop] = currentState.backdropsByPath.entries().find(([path]) => !previousState.backdropsByPath.has(path)) ?? [];
  const defects = [];
  if (newObstructions.length * 2 > previouslyUsablePaths.length) {
    const [obstruction] = newObstructions;
    defects.push(isHtmlOrBody(obstruction) ? "its controls receive no input" : `\`${getTypeSelector(obstruction)}\` covers its controls`);
  } else if (newBackdrop) {
    defects.push(`\`${newBackdrop}\` covers it`);
  }
  if (currentState.isScrollLocked && !previousState.isScrollLocked) defects.push("scrolling is locked");
  return defects;
}

/** @returns {UiState} */
function readUiState() {
  const controls = queryAllDeep(CONTROL_SELECTOR)
    .filter((control) => isVisible(control) && intersectsViewport(getBox(control)))
    .take(MAX_CONTROL_COUNT);
  const backdrops = queryAllDeep("*").filter(isBackdrop);
  return {
    obstructionsByPath: new Map(controls.map((control) => [getElementPath(control), findObstruction(control)])),
    backdropsByPath: new Map(backdrops.map((backdrop) => [getElementPath(backdrop), getTypeSelector(backdrop)])),
    isScrollLocked: [document.documentElement, document.body].some(preventsScrolling),
  };
}

/** @param {Element | null} element */
function preventsScrolling(element) {
  if (!element) return false;
  const { overflowY, position } = getComputedStyle(element);
  return /hidden|clip/.test(overflowY) || position === "fixed";
}

/** @param {Element} control */
function findObstruction(control) {
  const eventTarget = getElementAtPoint(...convertPercentToPoint(getBox(control), CENTER_PERCENT)) ?? document.documentElement;
  return activatesControl(eventTarget, control) ? null : eventTarget;
}

/**
 * Whether `element` paints over most of the viewport, regardless of whether it receives pointer events.
 * @param {Element} element
 */
function isBackdrop(element) {
  const { position, backgroundColor, backdropFilter } = getComputedStyle(element);
  if (position !== "fixed" || !isVisibleAndNotTransparent(element)) return false;
  const { left, top, right, bottom } = getBox(element);
  const coveredWidth = Math.min(right, innerWidth) - Math.max(left, 0);
  const coveredHeight = Math.min(bottom, innerHeight) - Math.max(top, 0);
  const isPainted = !/^rgba\(.*, 0\)$/.test(backgroundColor) || backdropFilter !== "none";
  return isPainted && coveredWidth > innerWidth * MIN_BACKDROP_FRACTION && coveredHeight > innerHeight * MIN_BACKDROP_FRACTION;
}
