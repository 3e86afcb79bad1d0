// Determines which hover, if any, revealed an element that the user then interacts with.

import { getFlatTreeParent, getInclusiveAncestors, isHtmlOrBody, isVisible } from "../probe/dom-tree.js";
import { getClosestControl, hasControlRole } from "../probe/roles.js";
import { describeElement, reportEvent } from "./report.js";

/** An element that appears later than this after a hover is not attributed to it. */
const REVEAL_TIMEOUT_MS = 1000;
/** The number of inclusive ancestors of a hovered element that are searched for a control. */
const CONTROL_SEARCH_DEPTH = 3;

/** @type {WeakSet<Element>} */
let visibleElements = new WeakSet();
/**
 * For each element that was revealed since the last press or key, the hovered element that revealed it.
 * @type {Map<Element, Element>}
 */
const triggersByElement = new Map();
/**
 * The hover in progress. It is null if the pointer has not entered an element since the last press or key.
 * @type {{ element: Element, startTime: number } | null}
 */
let currentHover = null;

/** @param {Element} element */
export function setHoveredElement(element) {
  currentHover = { element, startTime: performance.now() };
}

export function resetHoverTracking() {
  triggersByElement.clear();
  currentHover = null;
}

/**
 * Attributes the elements that have become visible since the last call to the hovered element.
 * @param {Element[]} elements All the elements in the page.
 * @param {number} scanTime
 */
export function updateVisibleElements(elements, scanTime) {
  const trigger = currentHover && scanTime - currentHover.startTime < REVEAL_TIMEOUT_MS ? currentHover.element : null;
  const nextVisibleElements = new WeakSet();
  for (const element of elements) {
    if (!isVisible(element)) continue;
    nextVisibleElements.add(element);
    if (trigger && !visibleElements.has(element) && isPlausibleTrigger(trigger, element)) triggersByElement.set(element, trigger);
  }
  visibleElements = nextVisibleElements;
}

/**
 * Excludes unrelated elements that happen to appear while the pointer moves.
 * @param {Element} hoveredElement
 * @param {Element} revealedElement
 */
function isPlausibleTrigger(hoveredElement, revealedElement) {
  if (hoveredElement === revealedElement || !visibleElements.has(hoveredElement) || isHtmlOrBody(hoveredElement)) return false;
  const hoveredParent = getFlatTreeParent(hoveredElement);
  const isNearby = getInclusiveAncestors(revealedElement).some(
    (ancestor) => ancestor === hoveredElement || (ancestor === hoveredParent && ancestor.localName !== "body"),
  );
  if (isNearby) return true;
  return getInclusiveAncestors(hoveredElement)
    .take(CONTROL_SEARCH_DEPTH)
    .some((ancestor) => hasControlRole(ancestor) || ancestor.hasAttribute("aria-haspopup"));
}

/**
 * Reports the chain of hovers that revealed `element`, outermost first, as for nested menus.
 * @param {Element} element
 */
export function reportRevealingHovers(element) {
  /** @type {Element[]} */
  const triggers = [];
  let trigger = triggersByElement.get(element);
  while (trigger?.isConnected && isVisible(trigger) && !triggers.includes(trigger)) {
    triggers.unshift(trigger);
    trigger = triggersByElement.get(trigger);
  }
  for (const hoveredElement of triggers) reportEvent("hover", { element: describeElement(getClosestControl(hoveredElement)) });
}

/** Reports the hovers that currently keep an element, such as a tooltip, visible. */
export function reportActiveHovers() {
  const revealedElement = [...triggersByElement.keys()].findLast((element) => element.isConnected && isVisible(element));
  if (revealedElement) reportRevealingHovers(revealedElement);
}
