// Extends target resolution to cross-origin frames.

/** @import { Point, ResolveTargetRequest, Target, TargetResolution, TargetSpec } from "../protocol.js" */
/** @import { ChildFrameCaller } from "./relay.js" */

import { hasRegisteredFrames, isCrossOriginFrame, listVisibleCrossOriginFrames } from "./cross-origin-frames.js";
import { getFocusedElement } from "./dom-tree.js";
import { findElementByPath } from "./find-target.js";
import { ROOT_SEPARATOR, getElementPath } from "./fingerprint.js";
import { getElementAtPoint, getFrameContentOrigin } from "./geometry.js";
import { inputState } from "./input-state.js";
import { listedElements } from "./list-controls.js";
import {
  SECRET_IN_CROSS_ORIGIN_FRAME,
  TARGET_ABSENT,
  TARGET_UNREACHABLE,
  checkLabel,
  checkRegion,
  isTargetAbsent,
} from "./resolution-failures.js";
import { allowsScrolling, isTextEntry, resolveSameOriginTarget } from "./resolve-target.js";
import { findWithheldLabel } from "./safety.js";
import { isSecretField } from "./secret-fields.js";
import { isInCrossOriginFrame } from "./settings.js";

/** @typedef {{ frame: Element, targetSpec: TargetSpec }} FrameTarget `targetSpec` is relative to `frame`. */

/**
 * @param {ResolveTargetRequest} request
 * @param {ChildFrameCaller} callChildFrame
 * @returns {Promise<TargetResolution>}
 */
export async function resolveTarget(request, callChildFrame) {
  const { targetSpec, interaction, isExempt: bypassesSafetyFilter } = request;
  const isWalkInputToFrame = isInCrossOriginFrame && !bypassesSafetyFilter;
  inputState.bypassesSafetyFilter = bypassesSafetyFilter;
  inputState.isInputAuthorized = true;
  // A frame that loaded during the walk missed `beginInput`. The walk opened everything in it.
  inputState.hasWalkStarted ||= isWalkInputToFrame;

  const frameTarget = hasRegisteredFrames() ? findFrameTarget(targetSpec) : undefined;
  if (frameTarget) return resolveInFrame(frameTarget, request, callChildFrame);

  const resolution = resolveSameOriginTarget(request);
  if (isWalkInputToFrame && isTextEntry(interaction) && "target" in resolution && isSecretField(getFocusedElement())) {
    return SECRET_IN_CROSS_ORIGIN_FRAME;
  }
  if (isTargetAbsent(resolution) && canMatchInAnyFrame(targetSpec)) {
    for (const frame of listVisibleCrossOriginFrames().filter((candidate) => !checkFrame(candidate, request))) {
      const frameResolution = await resolveInFrame({ frame, targetSpec }, request, callChildFrame);
      if (!isTargetAbsent(frameResolution)) return frameResolution;
    }
  }
  return resolution;
}

/** @param {TargetSpec} spec */
function canMatchInAnyFrame(spec) {
  return spec !== "focus" && ("selector" in spec || ("target" in spec && !spec.target.path));
}

/**
 * @param {TargetSpec} spec
 * @returns {FrameTarget | undefined} Undefined unless `spec` identifies an element in a specific cross-origin frame.
 */
function findFrameTarget(spec) {
  if (spec === "focus") {
    const frame = getFocusedElement();
    return isCrossOriginFrame(frame) ? { frame, targetSpec: spec } : undefined;
  }
  if ("control" in spec) {
    const { element, indexInFrame } = listedElements[spec.control] ?? {};
    const frame = element?.deref();
    return indexInFrame !== undefined && isCrossOriginFrame(frame) ? { frame, targetSpec: { control: indexInFrame } } : undefined;
  }
  if ("point" in spec) {
    const [x, y] = spec.point;
    const frame = getElementAtPoint(x, y);
    if (!isCrossOriginFrame(frame)) return undefined;
    const [originX, originY] = getFrameContentOrigin(frame);
    return { frame, targetSpec: { point: [x - originX, y - originY] } };
  }
  return "target" in spec ? findFrameTargetByPath(spec.target) : undefined;
}

/**
 * @param {Target} target
 * @returns {FrameTarget | undefined}
 */
function findFrameTargetByPath(target) {
  const localPaths = target.path?.split(ROOT_SEPARATOR) ?? [];
  for (let prefixLength = 1; prefixLength < localPaths.length; prefixLength++) {
    const frame = findElementByPath(localPaths.slice(0, prefixLength).join(ROOT_SEPARATOR));
    if (!isCrossOriginFrame(frame)) continue;
    const path = localPaths.slice(prefixLength).join(ROOT_SEPARATOR);
    return { frame, targetSpec: { target: { ...target, path } } };
  }
  return undefined;
}

/**
 * @param {Element} frame
 * @param {ResolveTargetRequest} request
 * @returns {TargetResolution | undefined} A failure if the input must not enter `frame`.
 */
function checkFrame(frame, { isSecret, blockedSelectors }) {
  if (isSecret) return SECRET_IN_CROSS_ORIGIN_FRAME;
  if (inputState.bypassesSafetyFilter) return undefined;
  return checkRegion(frame, blockedSelectors) ?? checkLabel(findWithheldLabel(frame));
}

/**
 * @param {FrameTarget} frameTarget
 * @param {ResolveTargetRequest} request
 * @param {ChildFrameCaller} callChildFrame
 * @returns {Promise<TargetResolution>}
 */
async function resolveInFrame({ frame, targetSpec }, request, callChildFrame) {
  const failure = checkFrame(frame, request);
  if (failure) return failure;
  /** @type {TargetResolution} */
  const resolution = (await callChildFrame(frame, "resolveTarget", { ...request, targetSpec })) ?? TARGET_ABSENT;
  if (!("target" in resolution)) return resolution;

  const { target } = resolution;
  target.path = getElementPath(frame) + ROOT_SEPARATOR + target.path;
  const pointInFrame = target.point;
  if (!pointInFrame) return resolution;
  target.point = convertReachablePoint(frame, pointInFrame);
  if (!target.point && allowsScrolling(targetSpec)) {
    frame.scrollIntoView({ block: pointInFrame[1] < frame.clientHeight / 2 ? "start" : "end", behavior: "instant" });
    target.point = convertReachablePoint(frame, pointInFrame);
  }
  return target.point ? resolution : TARGET_UNREACHABLE;
}

/**
 * Converts a point in the viewport of `frame` to this window's viewport.
 * @param {Element} frame
 * @param {Point} pointInFrame
 * @returns {Point | undefined} Undefined if the converted point does not hit `frame`.
 */
function convertReachablePoint(frame, [x, y]) {
  const [originX, originY] = getFrameContentOrigin(frame);
  /** @type {Point} */
  const point = [x + originX, y + originY];
  return getElementAtPoint(...point) === frame ? point : undefined;
}
