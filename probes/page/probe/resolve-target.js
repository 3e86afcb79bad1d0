// Resolves a target specifier to a point that hits the element, or focuses the element for keyboard input.

/** @import { Interaction, Point, ResolveTargetRequest, TargetResolution, TargetSpec } from "../protocol.js" */
/** @import { Hit } from "./hit-test.js" */

import { getFocusedElement, isVisible, queryAllDeep } from "./dom-tree.js";
import { describeTextField, isSelectionField } from "./fields.js";
import { findTarget } from "./find-target.js";
import { createTargetFingerprint } from "./fingerprint.js";
import { convertPointToPercent, getBox, getElementAtPoint, intersectsViewport } from "./geometry.js";
import { findHit } from "./hit-test.js";
import { inputState } from "./input-state.js";
import { listedElements } from "./list-controls.js";
import { recordFailedHitTest } from "./occlusion.js";
import {
  TARGET_ABSENT,
  TARGET_DISABLED,
  TARGET_NOT_EDITABLE,
  TARGET_NOT_FOCUSABLE,
  TARGET_UNREACHABLE,
  checkLabel,
  checkLink,
  checkRegion,
} from "./resolution-failures.js";
import { getClosestControl, isDisabled } from "./roles.js";
import { findWithheldActivationLabel, findWithheldLabel, isOutsideConfinement } from "./safety.js";
import { confineSelector } from "./settings.js";

/** The `type` interaction replaces content up to this length, and adds to longer content. */
const MAX_REPLACED_TEXT_LENGTH = 200;
const MAX_VIEWPORT_CANDIDATE_COUNT = 4;

/**
 * Searches this window and its same-origin frames.
 * @param {ResolveTargetRequest} request
 * @returns {TargetResolution}
 */
export function resolveSameOriginTarget(request) {
  const usesPointer = request.interaction === "point" || request.interaction === "press";
  /** @type {TargetResolution} */
  let resolution = TARGET_ABSENT;
  for (const element of listCandidates(request.targetSpec)) {
    resolution = usesPointer ? resolvePointerTarget(element, request) : resolveKeyboardTarget(element, request);
    if ("target" in resolution) break;
  }
  return resolution;
}

/**
 * A control or point that the walk selected from an observation must be hit without scrolling.
 * @param {TargetSpec} spec
 */
export function allowsScrolling(spec) {
  return spec !== "focus" && ("target" in spec || "selector" in spec);
}

/** @param {Interaction} interaction */
export function isTextEntry(interaction) {
  return interaction === "type" || interaction === "fill";
}

/**
 * @param {TargetSpec} spec
 * @returns {Element[]} In order of preference.
 */
function listCandidates(spec) {
  if (spec === "focus") return [getFocusedElement()];
  if ("control" in spec) {
    const element = listedElements[spec.control]?.element.deref();
    return element?.isConnected ? [element] : [];
  }
  if ("target" in spec) {
    const element = findTarget(spec.target);
    return element ? [element] : [];
  }
  if ("point" in spec) {
    const element = getElementAtPoint(...spec.point);
    return element ? [getClosestControl(element)] : [];
  }
  return listSelectorCandidates(...spec.selector);
}

/**
 * @param {string} selector
 * @param {number} randomOffset The index of the first match to consider, modulo the number of matches.
 */
function listSelectorCandidates(selector, randomOffset) {
  const documentMatches = [...document.querySelectorAll(selector)];
  const matches = documentMatches.length > 0 ? documentMatches : queryAllDeep(selector).toArray();
  const rotatedMatches = matches.map((_match, index) => matches[(randomOffset + index) % matches.length]);
  const viewportMatches = rotatedMatches.values().filter((element) => isVisible(element) && intersectsViewport(getBox(element)));
  return [...viewportMatches.take(MAX_VIEWPORT_CANDIDATE_COUNT), ...rotatedMatches.values().filter(isVisible).take(1)];
}

/**
 * @param {Element} element
 * @param {ResolveTargetRequest} request
 * @returns {TargetResolution}
 */
function resolvePointerTarget(element, { targetSpec, positionPercent, interaction, dragOffset, blockedSelectors }) {
  const isPointSpec = targetSpec !== "focus" && "point" in targetSpec;
  const preferredPercent = isPointSpec ? convertPointToPercent(getBox(element), targetSpec.point) : positionPercent;
  let hit = findHit(element, preferredPercent);
  if (!hit && allowsScrolling(targetSpec)) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    hit = findHit(element, preferredPercent);
  }
  if (!hit) {
    recordFailedHitTest(element);
    return TARGET_UNREACHABLE;
  }
  const isPress = interaction === "press";
  if (isPress && isDisabled(element) && !isPointSpec) return TARGET_DISABLED;
  if (!inputState.bypassesSafetyFilter) {
    const failure = checkRegion(hit.eventTarget, blockedSelectors) ?? (isPress ? checkPress(hit, dragOffset) : undefined);
    if (failure) return failure;
  }
  return { target: { ...createTargetFingerprint(hit.control), at: hit.positionPercent, point: hit.point } };
}

/**
 * Applies the safety filter to the pressed element and, for a drag, to the drop target.
 * @param {Hit} hit
 * @param {Point | null} dragOffset
 */
function checkPress({ eventTarget, point }, dragOffset) {
  const dropTarget = dragOffset && getElementAtPoint(point[0] + dragOffset[0], point[1] + dragOffset[1]);
  const withheldLabel = findWithheldLabel(eventTarget) ?? (dropTarget ? findWithheldLabel(dropTarget) : undefined);
  return checkLabel(withheldLabel) ?? checkLink(eventTarget);
}

/**
 * @param {Element} candidate
 * @param {ResolveTargetRequest} request
 * @returns {TargetResolution}
 */
function resolveKeyboardTarget(candidate, request) {
  const { targetSpec, interaction } = request;
  let element = candidate;
  if (!inputState.bypassesSafetyFilter) {
    if (targetSpec === "focus" && isOutsideConfinement(element)) element = findFocusableInConfinement() ?? element;
    const failure = checkKeyboardInput(element, request);
    if (failure) return failure;
  }
  const field = describeTextField(element);
  const isFill = interaction === "fill";
  const isEditable = field !== undefined || (isFill && (element.localName === "input" || element.localName === "select"));
  if (isTextEntry(interaction) && !isEditable) return TARGET_NOT_EDITABLE;
  moveFocusTo(element);
  if (isTextEntry(interaction)) {
    if (element !== getFocusedElement()) return TARGET_NOT_FOCUSABLE;
    if (!isFill) selectContent(element, MAX_REPLACED_TEXT_LENGTH);
    else if (!isSelectionField(element)) selectContent(element, Infinity);
  }
  return { target: createTargetFingerprint(element), field };
}

/** @returns {Element | undefined} */
function findFocusableInConfinement() {
  const [element] = queryAllDeep(`:is(${confineSelector}):is([tabindex]), :is(${confineSelector}) :is([tabindex],button,input)`);
  return element;
}

/**
 * @param {Element} element
 * @param {ResolveTargetRequest} request
 */
function checkKeyboardInput(element, { interaction, blockedSelectors }) {
  const regionFailure = checkRegion(element, blockedSelectors);
  if (regionFailure || interaction === "key") return regionFailure;
  if (interaction === "activate") return checkLabel(findWithheldActivationLabel(element)) ?? checkLink(element);
  return checkLabel(findWithheldLabel(element));
}

/** @param {Element} element */
function moveFocusTo(element) {
  const focusedElement = getFocusedElement();
  if (element === focusedElement) return;
  if (element.localName === "body") /** @type {HTMLElement} */ (focusedElement).blur?.();
  else /** @type {HTMLElement} */ (element).focus?.();
}

/**
 * Selects the content of `field` so that typing replaces it, unless it is longer than `maxLength`.
 * @param {Element} field
 * @param {number} maxLength
 */
function selectContent(field, maxLength) {
  const input = /** @type {HTMLInputElement} */ (field);
  if ((input.value ?? field.textContent).length > maxLength) return;
  if (/date|time|month|week/.test(input.type)) {
    // Typing starts at the first component of a date only after the field receives focus.
    input.blur();
    input.focus();
  } else if (input.select) {
    input.select();
  } else {
    field.ownerDocument.getSelection()?.selectAllChildren(field);
  }
}
