// Lists the controls in the viewport at a bounded cost. On a large page, each step lists a different subset.

/** @import { ListedControl } from "../protocol.js" */
/** @import { Classification } from "./node-properties.js" */

import { classifyControl } from "./classify-control.js";
import { getInnerRoot, isHtmlOrBody, isRendered, isVisible, queryAllDeep } from "./dom-tree.js";
import { getTypeSelector } from "./fingerprint.js";
import { getBox, hasLargeOverflow, intersectsViewport } from "./geometry.js";
import { hashText } from "./hash.js";
import { addInputGuardListeners } from "./input-guard.js";
import { isCovered, listVisibleOverlays } from "./occlusion.js";
import { sampleChildren } from "./sample-children.js";
import { confineSelector } from "./settings.js";

const MAX_VISIT_COUNT = 1200;
const MAX_CONTROL_COUNT = 120;
/** Handlers and styles can change without a mutation, so a cached classification expires after this many steps. */
const CLASSIFICATION_TTL_STEPS = 48;
const MAX_ICON_AREA = 32 * 32;

/**
 * The elements of the last observation's controls, in the same order. For a control in a cross-origin frame, `element`
 * is the frame and `indexInFrame` is the control's index in that frame's observation.
 * @type {{ element: WeakRef<Element>, indexInFrame?: number }[]}
 */
export const listedElements = [];

let wasLastListTruncated = false;

/** @param {Element} element */
function getTypeHash(element) {
  const ownHashes = element.soakdOwnHashes;
  if (!ownHashes) return hashText(getTypeSelector(element));
  ownHashes.typeHash ??= hashText(getTypeSelector(element));
  return ownHashes.typeHash;
}

/**
 * @param {Element} element
 * @param {number} step
 * @returns {Classification | undefined} Undefined if the classification has expired, or if the element's subtree has changed.
 */
function getCachedClassification({ soakdClassification: classification, soakdSubtreeHashes: subtreeHashes }, step) {
  if (!classification || classification.screenHash !== subtreeHashes?.screenHash) return undefined;
  return step - classification.step < CLASSIFICATION_TTL_STEPS ? classification : undefined;
}

/**
 * @param {Element} element
 * @param {DOMRect} box
 * @param {number} parentTypeHash
 * @param {number} step
 * @returns {Classification}
 */
function updateClassification(element, box, parentTypeHash, step) {
  const groupKey = (getTypeHash(element) + Math.imul(parentTypeHash, 31)) >>> 0;
  const control = classifyControl(element, groupKey);
  const isButton = control !== null && element.localName === "button";
  const isIcon = element.localName === "svg" && box.width * box.height <= MAX_ICON_AREA;
  element.soakdClassification = { step, screenHash: element.soakdSubtreeHashes?.screenHash, control, isAtomic: isButton || isIcon };
  return element.soakdClassification;
}

/**
 * Returns the controls in the viewport, and replaces the contents of `listedElements`.
 * @param {number} step
 */
export function listControls(step) {
  /** @type {ListedControl[]} */
  const controls = [];
  const viewport = { width: innerWidth, height: innerHeight };
  const overlays = listVisibleOverlays();
  let visitCount = 0;
  listedElements.length = 0;

  const hasReachedLimit = () => visitCount > MAX_VISIT_COUNT || controls.length >= MAX_CONTROL_COUNT;

  /**
   * @param {Element} element
   * @param {number} parentTypeHash
   * @returns {boolean} Whether the descendants of `element` must be visited.
   */
  function addIfControl(element, parentTypeHash) {
    const cachedClassification = getCachedClassification(element, step);
    // Most elements are not controls, and reading their boxes would dominate the cost.
    if (cachedClassification && !cachedClassification.control) return !cachedClassification.isAtomic;
    const box = getBox(element);
    const { x, y, width, height } = box;
    // Descendants can be in the viewport even if this box is empty or outside it.
    if (width === 0 || height === 0) return isRendered(element);
    if (!intersectsViewport({ x, y, width, height }, viewport)) return isHtmlOrBody(element) || hasLargeOverflow(element);
    const { control, isAtomic } = cachedClassification ?? updateClassification(element, box, parentTypeHash, step);
    if (control && isVisible(element)) {
      controls.push({
        ...control,
        isCovered: isCovered(element, box, overlays) || undefined,
        bounds: [Math.round(x), Math.round(y), Math.round(width), Math.round(height)],
      });
      listedElements.push({ element: new WeakRef(element) });
    }
    return !isAtomic;
  }

  /**
   * @param {Element} element
   * @param {number} parentTypeHash
   */
  function visitElement(element, parentTypeHash) {
    visitCount++;
    if (hasReachedLimit() || !addIfControl(element, parentTypeHash)) return;
    const innerRoot = getInnerRoot(element);
    if (innerRoot?.nodeType === Node.DOCUMENT_NODE) addInputGuardListeners(/** @type {Document} */ (innerRoot).defaultView ?? window);
    if (innerRoot) visitChildren(innerRoot, element);
    visitChildren(element, element);
  }

  /**
   * @param {ParentNode} parent
   * @param {Element} owner The host of `parent` if that is a root, otherwise `parent` itself.
   */
  function visitChildren(parent, owner) {
    if (!parent.firstElementChild) return;
    const children = sampleChildren(parent, step);
    const typeHash = getTypeHash(owner);
    // Varying the first child with the step spreads a truncated list over the whole page.
    const startIndex = wasLastListTruncated ? hashText(`${step}`, typeHash) % children.length : 0;
    for (let offset = 0; offset < children.length; offset++) {
      visitElement(children[(startIndex + offset) % children.length], typeHash);
    }
  }

  const roots = confineSelector ? queryAllDeep(confineSelector).take(1) : [document.documentElement];
  for (const root of roots) visitElement(root, 0);
  wasLastListTruncated = hasReachedLimit();
  return controls;
}
