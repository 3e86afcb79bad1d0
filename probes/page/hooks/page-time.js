// The time that the page sees, in milliseconds since its time origin.

import { getRealTime, max } from "./builtins.js";
import { isVirtualClock } from "./settings.js";

/** This many reads of a virtual clock that has not moved indicate a busy wait, which must see time pass. */
const BUSY_WAIT_READ_COUNT = 2000;

/** Reading this variable does not count toward `BUSY_WAIT_READ_COUNT`. */
export let virtualTime = 0;
let clockReadCount = 0;
let realTimeAtLastRead = 0;

/** @returns {number} */
export function getPageTime() {
  if (!isVirtualClock) return getRealTime();
  clockReadCount++;
  if (clockReadCount >= BUSY_WAIT_READ_COUNT) {
    const realTime = getRealTime();
    if (clockReadCount > BUSY_WAIT_READ_COUNT) virtualTime += realTime - realTimeAtLastRead;
    realTimeAtLastRead = realTime;
  }
  return virtualTime;
}

/** @param {number} time Ignored if it is before `virtualTime`. */
export function moveVirtualTimeTo(time) {
  virtualTime = max(virtualTime, time);
  clockReadCount = 0;
}
