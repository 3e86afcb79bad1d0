// Takes the observation that follows each step.

/** @import { Observation, ObserveRequest } from "../protocol.js" */
/** @import { ChildFrameCaller } from "./relay.js" */

import { getFocusedElement } from "./dom-tree.js";
import { describeTextField } from "./fields.js";
import { callHooks } from "./hooks-client.js";
import { withheldLabels } from "./input-guard.js";
import { listControls } from "./list-controls.js";
import { mergeChildFrameObservations } from "./observe-frames.js";
import { EMPTY_HASHES, hasRespondedToInput, hashScreen } from "./screen-hash.js";

/**
 * @param {ObserveRequest} request
 * @param {ChildFrameCaller} callChildFrame
 * @returns {Promise<Partial<Observation>>}
 */
export async function observePage(request, callChildFrame) {
  const pendingWork = callHooks("getPendingWork", request.timersSince);
  if (request.skipIfFramePending && pendingWork?.isFramePending) return { pending: pendingWork };
  const focusedElement = request.includeControls ? getFocusedElement() : null;
  /** @type {Observation} */
  const observation = {
    // The hashes are computed first, because `listControls` uses them to validate its cache.
    ...(request.includeScreen ? hashScreen(request.includePixels) : EMPTY_HASHES),
    hasRespondedToInput,
    blockedLabels: [...withheldLabels],
    controls: request.includeControls ? listControls(request.step) : [],
    focusedField: focusedElement && describeTextField(focusedElement),
    pending: pendingWork,
    recurringTimers: request.includeRecurringTimers ? callHooks("countRecurringTimers") : [],
    ruleResults: request.ruleInputs && callHooks("evaluateRules", request.ruleInputs),
  };
  withheldLabels.clear();
  await mergeChildFrameObservations(observation, request, callChildFrame);
  return observation;
}
