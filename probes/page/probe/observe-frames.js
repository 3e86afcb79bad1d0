// Merges the observations of cross-origin frames into this window's observation.

/** @import { Observation, ObserveRequest } from "../protocol.js" */
/** @import { ChildFrameCaller } from "./relay.js" */

import { listVisibleCrossOriginFrames } from "./cross-origin-frames.js";
import { getFocusedElement } from "./dom-tree.js";
import { getStableId, getTypeSelector } from "./fingerprint.js";
import { getBox, getFrameContentOrigin, intersectsViewport } from "./geometry.js";
import { hashText } from "./hash.js";
import { listedElements } from "./list-controls.js";
import { isOutsideAllowedScope } from "./safety.js";

/**
 * @param {Observation} observation Modified in place.
 * @param {ObserveRequest} request
 * @param {ChildFrameCaller} callChildFrame
 */
export async function mergeChildFrameObservations(observation, request, callChildFrame) {
  for (const frame of listVisibleCrossOriginFrames()) {
    const frameState = frame.soakdFrameState;
    if (frameState.lastObservedStep !== request.step) {
      frameState.lastObservedStep = request.step;
      frameState.timersSince = frameState.timerSequence;
    }
    const box = getBox(frame);
    // A frame outside the viewport contributes the hashes of its last observation.
    const isInViewport = intersectsViewport(box) && box.width > 1 && box.height > 1;
    /** @type {ObserveRequest} */
    const frameRequest = { ...request, timersSince: frameState.timersSince, skipIfFramePending: false, ruleInputs: null };
    /** @type {Observation | null} */
    const frameObservation = isInViewport ? await callChildFrame(frame, "observe", frameRequest) : null;
    if (frameObservation) {
      frameState.timerSequence = frameObservation.pending?.timerSequence ?? 0;
      frameState.hashes = { structureHash: frameObservation.structureHash, screenHash: frameObservation.screenHash };
      if (!isOutsideAllowedScope(frame)) mergeControls(observation, frameObservation, frame);
      mergeActivity(observation, frameObservation);
      if (frame === getFocusedElement()) observation.focusedField = frameObservation.focusedField;
    }
    observation.structureHash = (observation.structureHash + frameState.hashes.structureHash) >>> 0;
    observation.screenHash = (observation.screenHash + frameState.hashes.screenHash) >>> 0;
  }
}

/**
 * @param {Observation} observation
 * @param {Observation} frameObservation
 * @param {Element} frame
 */
function mergeControls(observation, frameObservation, frame) {
  const [originX, originY] = getFrameContentOrigin(frame);
  const frameKey = `${getTypeSelector(frame)}#${getStableId(frame)}`;
  for (const [indexInFrame, control] of frameObservation.controls.entries()) {
    const [localX, localY, width, height] = control.bounds;
    const x = localX + originX;
    const y = localY + originY;
    if (!intersectsViewport({ x, y, width, height })) continue;
    observation.controls.push({
      ...control,
      key: hashText(frameKey, control.key),
      groupKey: hashText(frameKey, control.groupKey),
      bounds: [x, y, width, height],
    });
    listedElements.push({ element: new WeakRef(frame), indexInFrame });
  }
}

/**
 * @param {Observation} observation
 * @param {Observation} frameObservation
 */
function mergeActivity(observation, { hasRespondedToInput, blockedLabels, recurringTimers, pending }) {
  observation.hasRespondedToInput ||= hasRespondedToInput;
  observation.blockedLabels.push(...blockedLabels);
  observation.recurringTimers?.push(...(recurringTimers ?? []));
  if (!observation.pending || !pending) return;
  observation.pending.timers.push(...pending.timers);
  observation.pending.isFramePending ||= pending.isFramePending;
  observation.pending.maxTimerDelayMs = Math.max(observation.pending.maxTimerDelayMs, pending.maxTimerDelayMs);
}
