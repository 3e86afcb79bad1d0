// The registry of this window's cross-origin frames. Each has its own probe, which relay.js can call.

/** @import { CrossOriginFrameState } from "./node-properties.js" */

import { getFrameDocument, getInclusiveAncestors, isVisible } from "./dom-tree.js";
import { EMPTY_HASHES } from "./screen-hash.js";

/** @typedef {Element & { soakdFrameState: CrossOriginFrameState }} CrossOriginFrame */

/** @type {Set<WeakRef<Element>>} */
const frameReferences = new Set();

/**
 * @param {Element} frame
 * @param {number} contextId The id of the execution context of the frame's probe.
 * @returns {boolean} False if `frame` is not a descendant of this document.
 */
export function registerFrame(frame, contextId) {
  if (!getInclusiveAncestors(frame).some((ancestor) => ancestor === document.documentElement)) return false;
  if (!frame.soakdFrameState) frameReferences.add(new WeakRef(frame));
  frame.soakdFrameState = { contextId, lastObservedStep: -1, timersSince: 0, timerSequence: 0, hashes: EMPTY_HASHES };
  frame.soakdClassification = undefined;
  return true;
}

export function hasRegisteredFrames() {
  return frameReferences.size > 0;
}

/**
 * @param {Element | null | undefined} element
 * @returns {element is CrossOriginFrame}
 */
export function isCrossOriginFrame(element) {
  return element?.soakdFrameState !== undefined && element.isConnected && !getFrameDocument(element);
}

export function listCrossOriginFrames() {
  for (const reference of frameReferences) {
    if (!reference.deref()) frameReferences.delete(reference);
  }
  return Array.from(frameReferences, (reference) => reference.deref()).filter(isCrossOriginFrame);
}

export function listVisibleCrossOriginFrames() {
  return listCrossOriginFrames().filter(isVisible);
}
