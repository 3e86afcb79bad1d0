// Sums the node and resource counts of this window and all of its frames.

/** @import { ChildFrameCaller } from "./relay.js" */

import { getBox } from "./geometry.js";
import { callHooks, listSameOriginWindows } from "./hooks-client.js";
import { isHiddenFromUser, measureAttachedNodes } from "./node-visibility.js";
import { callEachChildFrame } from "./relay.js";

/**
 * @typedef {object} ResourceMeasurement
 * @property {Record<string, number>} counts By metric name.
 * @property {number} maxElementHeight
 * @property {number} canvasArea
 * @property {boolean} isCanvasPage
 */

/** A page is a canvas page if its canvases cover more than this fraction of the viewport's area. */
const CANVAS_PAGE_AREA_FRACTION = 1 / 4;

/**
 * @param {ChildFrameCaller} callChildFrame
 * @returns {Promise<ResourceMeasurement>}
 */
export async function countResources(callChildFrame) {
  const nodeTotals = measureAttachedNodes();
  let { maxElementHeight, canvasArea } = nodeTotals;
  /** @type {Record<string, number>} */
  const counts = { shown: nodeTotals.visibleCount, hidden: nodeTotals.hiddenCount };
  for (const view of listSameOriginWindows()) addCounts(counts, callHooks("countResources", undefined, view) ?? {});
  for (const { frame, response } of await callEachChildFrame(callChildFrame, "countResources", null)) {
    if (isHiddenFromUser(frame, getBox(frame))) {
      addCounts(counts, { ...response.counts, shown: 0, hidden: response.counts.shown + response.counts.hidden });
    } else {
      addCounts(counts, response.counts);
      maxElementHeight = Math.max(maxElementHeight, response.maxElementHeight);
      canvasArea += response.canvasArea;
    }
  }
  const isCanvasPage = canvasArea > innerWidth * innerHeight * CANVAS_PAGE_AREA_FRACTION;
  return { counts, maxElementHeight, canvasArea, isCanvasPage };
}

/**
 * @param {Record<string, number>} totals Modified in place.
 * @param {Record<string, number>} counts
 */
function addCounts(totals, counts) {
  for (const [metric, count] of Object.entries(counts)) totals[metric] = (totals[metric] ?? 0) + count;
}
