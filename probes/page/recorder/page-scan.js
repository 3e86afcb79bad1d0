// Polls the page for newly visible elements and for password fields.

import { queryAllDeep } from "../probe/dom-tree.js";
import { isKnownSecretField, isSecretField } from "../probe/secret-fields.js";
import { updateVisibleElements } from "./hover-tracking.js";
import { getElementId, hasElementId, reportEvent } from "./report.js";

const MIN_SCAN_INTERVAL_MS = 100;
/** The interval is at least this multiple of a scan's duration, so that a large page stays responsive. */
const SCAN_INTERVAL_FACTOR = 10;
const FRAME_DURATION_MS = 16;

let lastScanDurationMs = 0;

export function scanPage() {
  const startTime = performance.now();
  const elements = queryAllDeep("*").toArray();
  elements.forEach(detectNewPasswordField);
  updateVisibleElements(elements, startTime);
  lastScanDurationMs = performance.now() - startTime;
}

/** Scans only if the last scan took less than one animation frame. */
export function scanPageIfCheap() {
  if (lastScanDurationMs < FRAME_DURATION_MS) scanPage();
}

export function scanPagePeriodically() {
  scanPage();
  setTimeout(scanPagePeriodically, Math.max(MIN_SCAN_INTERVAL_MS, lastScanDurationMs * SCAN_INTERVAL_FACTOR));
}

/**
 * Caches a password field as secret, and reports it if earlier events have referred to it as a plain field.
 * @param {Element} element
 */
function detectNewPasswordField(element) {
  if (/** @type {HTMLInputElement} */ (element).type !== "password" || isKnownSecretField(element)) return;
  if (isSecretField(element) && hasElementId(element)) reportEvent("secret", { id: getElementId(element) });
}
