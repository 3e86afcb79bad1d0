// The recorder's commands, and the routing of trusted DOM events to its handlers.

/** @import { Command } from "../probe/dispatcher.js" */

import { getFocusedElement, isElement } from "../probe/dom-tree.js";
import { getGlobalApi, getParentGlobalApi } from "../probe/global-api.js";
import { inputState } from "../probe/input-state.js";
import { handleBeforeInput, handleInput, handleKeyDown, handleKeyUp } from "./keyboard-events.js";
import { handleNavigate, reportDocumentNavigation } from "./navigation-events.js";
import { scanPagePeriodically } from "./page-scan.js";
import { handleClick, handleDoubleClick, handlePointerDown, handlePointerOver, handlePointerRelease } from "./pointer-events.js";
import { reportEvent, reportUnsupported } from "./report.js";
import { handleScroll, handleWheel } from "./scroll-events.js";
import { showToast } from "./toast.js";

/** The input guard forwards the other event types, because its listeners run before the page's. */
const DIRECT_EVENT_TYPES = ["pointerover", "dragend", "wheel", "scroll", "resize", "beforeinput", "input"];

/** @type {Record<string, ((event: any, element: Element) => void) | undefined>} */
const ELEMENT_EVENT_HANDLERS = {
  beforeinput: handleBeforeInput,
  click: handleClick,
  dblclick: handleDoubleClick,
  dragend: handlePointerRelease,
  drop: handlePointerRelease,
  input: handleInput,
  keydown: handleKeyDown,
  keyup: handleKeyUp,
  pointerdown: handlePointerDown,
  pointerover: handlePointerOver,
  pointerup: handlePointerRelease,
  wheel: handleWheel,
};

/** @type {Record<string, ((event: any) => void) | undefined>} */
const WINDOW_EVENT_HANDLERS = { navigate: handleNavigate, resize: handleResize, scroll: handleScroll };

/** @type {Record<string, Command>} */
export const RECORDER_COMMANDS = { maskField: maskFocusedField, showToast, startRecording };

function startRecording() {
  inputState.bypassesSafetyFilter = true;
  inputState.recorderListener = recordEvent;
  // The outermost same-origin probe records the events of all its frames.
  const addListeners = getParentGlobalApi()?.addRecorderListeners ?? addRecorderListeners;
  getGlobalApi().addRecorderListeners = addListeners;
  addListeners(window);
  if (window !== top) return;
  const isNewDocument = !document.documentElement;
  if (isNewDocument) reportDocumentNavigation();
  scanPagePeriodically();
}

function maskFocusedField() {
  /** @type {HTMLElement} */ (getFocusedElement()).style.setProperty("-webkit-text-security", "disc", "important");
}

/** @param {Window} view */
function addRecorderListeners(view) {
  for (const type of DIRECT_EVENT_TYPES) view.addEventListener(type, recordEvent, { capture: true, passive: true });
}

/** @param {Event} event */
function recordEvent(event) {
  if (!event.isTrusted) return;
  if (window !== top) {
    if (event.type === "pointerdown") reportUnsupported("a frame of another origin");
    return;
  }
  WINDOW_EVENT_HANDLERS[event.type]?.(event);
  const target = /** @type {Node} */ (event.composedPath()[0]);
  if (isElement(target)) ELEMENT_EVENT_HANDLERS[event.type]?.(event, target);
}

/** @param {Event} event */
function handleResize(event) {
  if (event.target === window) reportEvent("resize", { width: innerWidth, height: innerHeight });
}
