// The `soakd` global of the isolated world, through which Rust and the probes of child frames call this probe.

/**
 * @typedef {object} GlobalApi
 * @property {(name: string, argument: unknown) => Promise<string>} call
 * @property {(name: string, argument: unknown) => Promise<string>} callAfterFrame
 * @property {() => void} endFrameWait
 * @property {(frame: Element, contextId: number) => boolean} registerFrame
 * @property {(response: unknown) => Promise<string> | undefined} resume
 * @property {(view: Window) => void} addInputGuardListeners Installs the outermost same-origin probe's input guard.
 * @property {(view: Window) => void} [addRecorderListeners] Installs the outermost same-origin probe's recorder.
 *   It is defined only while recording.
 */

/** @param {GlobalApi} api */
export function setGlobalApi(api) {
  Object.assign(window, { soakd: api });
}

/** @returns {GlobalApi} */
export function getGlobalApi() {
  return /** @type {any} */ (window).soakd;
}

/** @returns {GlobalApi | undefined} Undefined unless this window is a frame with the same origin as its parent. */
export function getParentGlobalApi() {
  return /** @type {any} */ (frameElement?.ownerDocument.defaultView)?.soakd;
}
