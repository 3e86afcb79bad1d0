// Records presses, releases and double clicks.

import { hasNativePicker } from "../probe/fields.js";
import { getEventPoint } from "../probe/geometry.js";
import { getClosestControl } from "../probe/roles.js";
import { reportRevealingHovers, resetHoverTracking, setHoveredElement } from "./hover-tracking.js";
import { listModifiers } from "./modifiers.js";
import { scanPage, scanPageIfCheap } from "./page-scan.js";
import { describeElement, reportEvent, reportUnsupported } from "./report.js";
import { endScrollbarDrag, isOnScrollbar, startScrollbarDrag } from "./scroll-events.js";

const MIDDLE_BUTTON = 1;
const RIGHT_BUTTON = 2;

/** @type {"unreported" | "down" | "up"} */
let lastPressState = "unreported";

/**
 * @param {PointerEvent} _event
 * @param {Element} element
 */
export function handlePointerOver(_event, element) {
  setHoveredElement(element);
  scanPageIfCheap();
}

/**
 * @param {PointerEvent} event
 * @param {Element} element
 */
export function handlePointerDown(event, element) {
  lastPressState = "unreported";
  scanPage();
  reportRevealingHovers(element);
  resetHoverTracking();
  if (isOnScrollbar(event, element)) {
    startScrollbarDrag(element);
    return;
  }
  endScrollbarDrag();
  const control = getClosestControl(element);
  // A native picker is recorded by its `input` event, and the back and forward buttons by their navigation.
  if (hasNativePicker(control) || event.button > RIGHT_BUTTON) return;
  if (event.button === MIDDLE_BUTTON) {
    reportUnsupported("the middle button");
    return;
  }
  lastPressState = "down";
  const point = getEventPoint(event, element);
  const clickKind = event.button === RIGHT_BUTTON ? "right" : (listModifiers(event)[0]?.toLowerCase() ?? "single");
  reportEvent("pointer_down", { element: describeElement(control, point), clickKind, point });
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 */
export function handlePointerRelease(event, element) {
  if (lastPressState !== "down") return;
  lastPressState = "up";
  reportEvent("pointer_up", { point: getEventPoint(event, element) });
}

export function handleDoubleClick() {
  if (lastPressState !== "unreported") reportEvent("double_click");
}

/**
 * @param {MouseEvent} _event
 * @param {Element} element
 */
export function handleClick(_event, element) {
  if (element.matches("input[type=file]")) reportUnsupported("choosing a file");
}
