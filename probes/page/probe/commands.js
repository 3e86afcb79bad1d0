// The probe's commands. Each name is the `Call::NAME` of a Rust type, or is used only between frames.

/** @import { AdvanceClockRequest, Area } from "../protocol.js" */
/** @import { Command } from "./dispatcher.js" */

import { describeArea, getCaptureArea, listMatchingBoxes } from "./capture-area.js";
import { countResources } from "./count-resources.js";
import { isCrossOriginFrame } from "./cross-origin-frames.js";
import { markInitialCloseButtons } from "./dismiss-controls.js";
import { getFocusedElement } from "./dom-tree.js";
import { freezePage } from "./freeze.js";
import { advanceSameOriginClocks, callHooks, listSameOriginWindows } from "./hooks-client.js";
import { addInputGuardListeners } from "./input-guard.js";
import { inputState } from "./input-state.js";
import { countFormElements, hasLoginForm } from "./login.js";
import { observePage } from "./observe.js";
import { callEachChildFrame } from "./relay.js";
import { diffUiState, saveUiState } from "./residual-state.js";
import { resolveTarget } from "./resolve-frame-target.js";
import { listRoutes } from "./routes.js";
import { isSecretField } from "./secret-fields.js";
import { canFillFocusedField, setPickerValue } from "./select-option.js";
import { readUiTree } from "./ui-tree.js";

/**
 * Creates a command that is forwarded to the cross-origin frame that has focus, if there is one.
 * @param {string} commandName
 * @param {(argument: any) => unknown} runLocally
 * @returns {Command}
 */
function createFocusCommand(commandName, runLocally) {
  return async (argument, callChildFrame) => {
    const focusedElement = getFocusedElement();
    const frameResponse = isCrossOriginFrame(focusedElement) ? await callChildFrame(focusedElement, commandName, argument) : null;
    return frameResponse ?? runLocally(argument);
  };
}

/** @type {Record<string, Command>} */
export const PROBE_COMMANDS = {
  diffUiState,
  getCaptureArea,
  listMatchingBoxes,
  listRoutes,
  observe: observePage,
  readUiTree,
  resolveTarget,
  saveUiState,

  canFill: createFocusCommand("canFill", canFillFocusedField),
  isFocusSecret: createFocusCommand("isFocusSecret", () => isSecretField(getFocusedElement())),
  selectOption: createFocusCommand("selectOption", setPickerValue),

  countFormElements: (_argument, callChildFrame) => countFormElements(callChildFrame),
  countResources: (_argument, callChildFrame) => countResources(callChildFrame),
  describeAreas: (/** @type {Area[]} */ areas) => areas.map(describeArea),
  detectDevelopmentBuild: () => callHooks("listDevelopmentTools") ?? [],

  async advanceClock(/** @type {AdvanceClockRequest} */ request, callChildFrame) {
    await callEachChildFrame(callChildFrame, "advanceClock", request);
    await advanceSameOriginClocks(request);
  },

  async beginInput(/** @type {boolean} */ bypassesSafetyFilter, callChildFrame) {
    addInputGuardListeners(window);
    inputState.bypassesSafetyFilter = bypassesSafetyFilter;
    if (!bypassesSafetyFilter) {
      markInitialCloseButtons();
      inputState.hasWalkStarted = true;
    }
    await callEachChildFrame(callChildFrame, "beginInput", bypassesSafetyFilter);
    return location.href;
  },

  checkReady() {
    const isParsed = document.readyState !== "loading" && document.documentElement !== null;
    if (!isParsed) return { isReady: false };
    return callHooks("evaluateReadiness") ?? { isReady: true };
  },

  async freezeAnimations(/** @type {boolean} */ isBeyondViewport, callChildFrame) {
    const loadingResources = freezePage(isBeyondViewport);
    for (const { response } of await callEachChildFrame(callChildFrame, "freezeAnimations", isBeyondViewport)) {
      loadingResources.push(...response);
    }
    return [...new Set(loadingResources)];
  },

  async getPageLocation(_argument, callChildFrame) {
    return { url: location.href, hasLoginForm: await hasLoginForm(callChildFrame) };
  },

  async listLiveAllocations(_argument, callChildFrame) {
    const allocations = listSameOriginWindows().flatMap((view) => callHooks("takeLiveAllocations", undefined, view) ?? []);
    const frameResults = await callEachChildFrame(callChildFrame, "listLiveAllocations", null);
    return [...allocations, ...frameResults.flatMap(({ response }) => response)];
  },

  async setAllocationTracing(/** @type {boolean} */ isEnabled, callChildFrame) {
    for (const view of listSameOriginWindows()) callHooks("setTracing", isEnabled, view);
    await callEachChildFrame(callChildFrame, "setAllocationTracing", isEnabled);
  },

  async suspendTimers(_argument, callChildFrame) {
    for (const view of listSameOriginWindows()) callHooks("suspendTimers", undefined, view);
    await callEachChildFrame(callChildFrame, "suspendTimers", null);
  },
};
