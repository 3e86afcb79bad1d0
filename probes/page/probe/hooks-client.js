// Sends commands and queries to the hooks, which run in the page's main world.

/** @import { AdvanceClockRequest, HookCommands } from "../protocol.js" */

import {
  CLOCK_ADVANCED_EVENT,
  CLOSED_SHADOW_TEXT_QUERY_EVENT,
  POINTER_HANDLER_QUERY_EVENT,
  REQUEST_EVENT,
  RESPONSE_EVENT,
} from "../events.js";

/**
 * @template {keyof HookCommands} Name
 * @param {Name} name
 * @param {Parameters<HookCommands[Name]>[0]} [argument]
 * @param {Window} view
 * @returns {ReturnType<HookCommands[Name]> | undefined} Undefined if `document.open()` removed the hooks' listener.
 */
export function callHooks(name, argument, view = window) {
  return dispatchRequest(new CustomEvent(REQUEST_EVENT, { detail: { name, argument } }), view, view);
}

/**
 * @param {Event} request
 * @param {EventTarget} target
 * @param {Window} view The window on which the response is dispatched.
 * @returns {any}
 */
function dispatchRequest(request, target, view) {
  let response;
  const storeResponse = (/** @type {any} */ event) => {
    response = event.detail ?? undefined;
  };
  view.addEventListener(RESPONSE_EVENT, storeResponse);
  target.dispatchEvent(request);
  view.removeEventListener(RESPONSE_EVENT, storeResponse);
  return response;
}

/**
 * @param {Element} host
 * @returns {string | undefined} Undefined if `host` has no closed shadow root.
 */
export function getClosedShadowText(host) {
  const request = new Event(CLOSED_SHADOW_TEXT_QUERY_EVENT, { composed: true });
  return dispatchRequest(request, host, host.ownerDocument.defaultView ?? window);
}

/** @param {Element} element */
export function hasPointerHandler(element) {
  return !element.dispatchEvent(new Event(POINTER_HANDLER_QUERY_EVENT, { composed: true, cancelable: true }));
}

/**
 * The prototype of a cross-origin window is null.
 * @param {Window} view
 */
function isSameOrigin(view) {
  return Object.getPrototypeOf(view) !== null;
}

/**
 * Returns `view` and its same-origin descendant frames.
 * @param {Window} view
 * @returns {Window[]}
 */
export function listSameOriginWindows(view = window) {
  const windows = [view];
  for (let index = 0; index < view.length; index++) {
    if (isSameOrigin(view[index])) windows.push(...listSameOriginWindows(view[index]));
  }
  return windows;
}

/**
 * Advances the virtual clock of each same-origin window in sequence.
 * @param {AdvanceClockRequest} request
 */
export async function advanceSameOriginClocks(request) {
  // The filter is lazy, because a frame may navigate to another origin while an earlier window advances.
  for (const view of listSameOriginWindows().values().filter(isSameOrigin)) {
    const listenerController = new AbortController();
    const { signal } = listenerController;
    await new Promise((resolve) => {
      view.addEventListener(CLOCK_ADVANCED_EVENT, resolve, { signal });
      // A frame that is removed during the advance never responds.
      if (view !== window) view.addEventListener("pagehide", resolve, { signal });
      if (view.closed || !callHooks("startClockAdvance", request, view)) resolve(null);
    });
    listenerController.abort();
  }
}
