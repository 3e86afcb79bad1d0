// Serves the probe's commands. Requests and responses are events, whose `detail` is cloned between worlds.

/** @import { HookCommands } from "../protocol.js" */

import { REQUEST_EVENT, RESPONSE_EVENT } from "../events.js";
import { NativeCustomEvent, addListener, dispatchEventOn, getEventDetail } from "./builtins.js";

/**
 * @param {string} eventType
 * @param {unknown} detail
 */
export function sendToProbe(eventType, detail) {
  dispatchEventOn(window, new NativeCustomEvent(eventType, { detail }));
}

/** @param {HookCommands} commands */
export function serveCommands(commands) {
  addListener(window, REQUEST_EVENT, (/** @type {Event} */ event) => {
    const { name, argument } = getEventDetail(event);
    sendToProbe(RESPONSE_EVENT, /** @type {any} */ (commands)[name]?.(argument));
  });
}
