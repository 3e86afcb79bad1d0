// Calls the probes of cross-origin frames. A command returns a relay request to Rust in place of its result. Rust
// evaluates the request in the frame, and passes the response to `resumeCommand`.

import { listCrossOriginFrames } from "./cross-origin-frames.js";

/**
 * Runs a command in a cross-origin frame. Resolves to null if the frame has been removed.
 * @typedef {(frame: Element, commandName: string, argument: unknown) => Promise<any>} ChildFrameCaller
 */

const LONE_SURROGATE_ESCAPE_PATTERN = /\\ud[89a-f][0-9a-f]{2}/g;

/** @type {((response: unknown) => Promise<string>) | undefined} */
let pendingContinuation;

/**
 * Replaces lone surrogates, which Rust cannot parse into a `String`.
 * @param {unknown} value
 */
function serializeJson(value) {
  return JSON.stringify(value ?? null).replace(LONE_SURROGATE_ESCAPE_PATTERN, "\\ufffd");
}

/**
 * @param {(callChildFrame: ChildFrameCaller) => unknown} runCommand
 * @returns {Promise<string>} The command's result as JSON, or the relay request `>CONTEXT_ID EXPRESSION`.
 */
export function runWithRelay(runCommand) {
  /** @type {PromiseWithResolvers<string>} */
  let nextMessage = Promise.withResolvers();
  /** @type {ChildFrameCaller} */
  const callChildFrame = (frame, commandName, argument) =>
    new Promise((resolve) => {
      pendingContinuation = (response) => {
        // This closure retains `frame`.
        pendingContinuation = undefined;
        resolve(response);
        nextMessage = Promise.withResolvers();
        return nextMessage.promise;
      };
      const expression = `soakd.call(${serializeJson(commandName)}, ${serializeJson(argument)})`;
      nextMessage.resolve(`>${frame.soakdFrameState?.contextId} ${expression}`);
    });
  const runAndSerialize = async () => serializeJson(await runCommand(callChildFrame));
  runAndSerialize().then(
    (json) => nextMessage.resolve(json),
    (error) => nextMessage.reject(error),
  );
  return nextMessage.promise;
}

/**
 * @param {unknown} response The frame's response to the last relay request.
 * @returns {Promise<string> | undefined} The next message, as for `runWithRelay`.
 */
export function resumeCommand(response) {
  return pendingContinuation?.(response);
}

/**
 * Calls each of `frames` in sequence, and returns the responses that are not null.
 * @param {ChildFrameCaller} callChildFrame
 * @param {string} commandName
 * @param {unknown} argument
 * @param {Element[]} frames
 */
export async function callEachChildFrame(callChildFrame, commandName, argument, frames = listCrossOriginFrames()) {
  const results = [];
  for (const frame of frames) {
    const response = await callChildFrame(frame, commandName, argument);
    if (response !== null) results.push({ frame, response });
  }
  return results;
}
