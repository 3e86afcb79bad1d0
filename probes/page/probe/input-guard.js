// The page can change between target resolution and the input, or between two inputs of a burst. These listeners run
// before any of the page's own, and cancel an input that reaches a withheld control.

import { isElement, queryAllDeep } from "./dom-tree.js";
import { isTextField } from "./fields.js";
import { callHooks } from "./hooks-client.js";
import { inputState } from "./input-state.js";
import { findWithheldActivationLabel, findWithheldLabel, isOutsideAllowedScope } from "./safety.js";
import { flushMutations, handleFieldEdit } from "./screen-hash.js";
import { isSecretField } from "./secret-fields.js";

const PRESS_EVENT_TYPES = ["pointerdown", "mousedown", "click", "dblclick", "auxclick", "contextmenu", "drop"];
const RELEASE_EVENT_TYPES = ["pointerup", "mouseup"];
const KEY_EVENT_TYPES = ["keydown", "keypress", "keyup"];
const MAX_WITHHELD_LABEL_COUNT = 100;

/**
 * The labels of the controls for which input was cancelled since the last observation.
 * @type {Set<string>}
 */
export const withheldLabels = new Set();

/**
 * One click dispatches five events to one element. The result for the first event is reused unless the DOM changes.
 * @type {{ element: WeakRef<Element>, isCancelled: boolean, mutationCount: number } | undefined}
 */
let lastPress;

/**
 * This function is idempotent. Call it again after `document.open()`, which removes all listeners.
 * @param {Window} view
 */
export function addInputGuardListeners(view) {
  for (const type of [...PRESS_EVENT_TYPES, ...RELEASE_EVENT_TYPES, ...KEY_EVENT_TYPES]) {
    view.addEventListener(type, guardInput, true);
  }
  for (const type of ["touchstart", "touchend"]) view.addEventListener(type, guardInput, { capture: true, passive: false });
  for (const type of ["input", "change"]) view.addEventListener(type, handleFieldEdit, true);
  view.navigation?.addEventListener("navigate", guardNavigation);
}

/** @param {Event} event */
function guardInput(event) {
  const { bypassesSafetyFilter, recorderListener } = inputState;
  recorderListener?.(event);
  // A setup scenario may press "show password" before a recording starts, so password fields are cached as secret first.
  if (bypassesSafetyFilter && !recorderListener && event.type === "pointerdown") queryAllDeep("input[type=password]").forEach(isSecretField);
  const target = /** @type {Node} */ (event.composedPath()[0]);
  if (bypassesSafetyFilter || !event.isTrusted || !isElement(target)) return;
  if (checkInputAndRecordWithheld(event, target)) {
    event.stopImmediatePropagation();
    event.preventDefault();
  }
}

/**
 * @param {Event} event
 * @param {Element} element
 * @returns {boolean} Whether `event` must be cancelled.
 */
function checkInputAndRecordWithheld(event, element) {
  const { key } = /** @type {KeyboardEvent} */ (event);
  if (!inputState.isInputAuthorized) return key !== "Tab" && !RELEASE_EVENT_TYPES.includes(event.type);
  if (KEY_EVENT_TYPES.includes(event.type)) return recordWithheldLabel(findWithheldKeyLabel(key, element));
  return checkPointerEventAndRecordWithheld(event.type, element);
}

/**
 * @param {string} key
 * @param {Element} element
 */
function findWithheldKeyLabel(key, element) {
  if (key === "Enter") return findWithheldActivationLabel(element);
  // Any key other than Tab can change a `select`. Space activates any other element that is not a text field.
  const canActivate = element.localName === "select" ? key !== "Tab" : key === " " && !isTextField(element);
  return canActivate ? findWithheldLabel(element) : undefined;
}

/**
 * @param {string} eventType
 * @param {Element} element
 * @returns {boolean} Whether the event must be cancelled.
 */
function checkPointerEventAndRecordWithheld(eventType, element) {
  if (lastPress?.element.deref() === element && lastPress.mutationCount === flushMutations()) return lastPress.isCancelled;
  // A drag may end outside the `confine` element, and the app must still receive the release.
  const isRelease = RELEASE_EVENT_TYPES.includes(eventType);
  const isCancelled = recordWithheldLabel(findWithheldLabel(element)) || (!isRelease && isOutsideAllowedScope(element));
  if (eventType === "pointerdown" || eventType === "mousedown") {
    lastPress = { element: new WeakRef(element), isCancelled, mutationCount: flushMutations() };
  }
  return isCancelled;
}

/**
 * @param {string | undefined} label
 * @returns {boolean} Whether `label` is defined.
 */
function recordWithheldLabel(label) {
  if (label === undefined) return false;
  if (withheldLabels.size < MAX_WITHHELD_LABEL_COUNT) withheldLabels.add(label);
  return true;
}

/**
 * Cancels downloads, and navigations that would replace the document during a walk.
 * @param {NavigateEvent} event
 */
function guardNavigation(event) {
  inputState.recorderListener?.(event);
  const { sameDocument, url } = event.destination;
  const isTopWindow = window === top && event.currentTarget === window.navigation;
  const isCausedByWalk = !inputState.bypassesSafetyFilter && (isTopWindow ? inputState.hasWalkStarted : event.userInitiated);
  // An app with a `navigate` listener may keep the document. If it does not, the request policy cancels the request.
  const mayBeIntercepted = isTopWindow && event.canIntercept && url.startsWith("http") && callHooks("hasNavigateListener");
  const isDownload = event.downloadRequest !== null;
  if (isDownload || (!sameDocument && isCausedByWalk && !mayBeIntercepted)) event.preventDefault();
}
