// Fires timers on the virtual clock. Unlike Chrome's virtual time, it can throttle a fast timer or suspend one.

/** @import { AdvanceClockRequest } from "../protocol.js" */
/** @import { Timer, TimerKey } from "./timer-registry.js" */

import { CLOCK_ADVANCED_EVENT } from "../events.js";
import { advanceAllAnimations } from "./animations.js";
import { sendToProbe } from "./bridge.js";
import { NativePromise, appendItem, apply, getRealTime, max, min, sortArray, uncurryThis } from "./builtins.js";
import { moveVirtualTimeTo, virtualTime } from "./page-time.js";
import { isVirtualClock } from "./settings.js";
import { countTimers, isRecurring, setRunningTimer, soakdTimers } from "./timer-registry.js";

/** @typedef {{ key: TimerKey, timer: Timer }} TimerEntry */

const MAX_FRAMES_PER_ADVANCE = 20;
/** When an advance has taken this much real time, each timer that is due fires once more and the advance ends. */
const ADVANCE_TIMEOUT_MS = 1500;
/**
 * Leaked timers would make each iteration slower than the last, so recurring timers stop firing after this multiple of
 * `maxFirings`.
 */
const FIRING_LIMIT_FACTOR = 4;
const IDLE_PERIOD_MS = 50;

const reportUncaughtError = reportError.bind(window);
const postPortMessage = uncurryThis(MessagePort.prototype.postMessage);

let remainingFiringCount = 0;
let resolveTaskWait = () => {};

const taskChannel = isVirtualClock ? new MessageChannel() : undefined;
if (taskChannel) taskChannel.port1.onmessage = () => resolveTaskWait();

/**
 * Starts to advance the clock, and dispatches `CLOCK_ADVANCED_EVENT` when that has finished.
 * @param {AdvanceClockRequest} request
 * @returns {boolean} False on the real clock, where it does nothing.
 */
export function startClockAdvance({ ms: durationMs, maxFirings }) {
  if (!isVirtualClock) return false;
  (async () => {
    try {
      await advanceClock(durationMs, maxFirings);
    } finally {
      sendToProbe(CLOCK_ADVANCED_EVENT, null);
    }
  })();
  return true;
}

/** Lets microtasks and the browser's own tasks run, as they would between two timers. */
function waitForNextTask() {
  return new NativePromise((resolve) => {
    resolveTaskWait = /** @type {() => void} */ (resolve);
    postPortMessage(taskChannel?.port2, 0);
  });
}

/** @param {Timer} timer */
function isFrameLoop(timer) {
  return timer.kind === "frame" && isRecurring(timer);
}

/**
 * Advances in slices. A recurring timer fires at most once in each, so the total is close to `maxFirings`.
 * @param {number} durationMs
 * @param {number} maxFirings
 */
async function advanceClock(durationMs, maxFirings) {
  const endTime = virtualTime + durationMs;
  const sliceCount = max(2, maxFirings / max(1, countTimers(isRecurring)));
  const realDeadline = getRealTime() + ADVANCE_TIMEOUT_MS;
  let nextFrameTime = 0;
  remainingFiringCount = maxFirings * FIRING_LIMIT_FACTOR;
  await waitForNextTask();
  advanceAllAnimations(durationMs);
  while (true) {
    const earliestDueTime = getEarliestDueTime(nextFrameTime);
    if (earliestDueTime > endTime) break;
    const isOverBudget = getRealTime() > realDeadline || remainingFiringCount <= 0;
    const sliceEndTime = isOverBudget ? endTime : min(endTime, max(earliestDueTime, virtualTime + durationMs / sliceCount));
    const isFrameDue = nextFrameTime <= sliceEndTime;
    if (isFrameDue) nextFrameTime = sliceEndTime + durationMs / MAX_FRAMES_PER_ADVANCE;
    await fireTimersUntil(sliceEndTime, isFrameDue);
    moveVirtualTimeTo(sliceEndTime);
    if (sliceEndTime === endTime) break;
  }
  // Some frameworks drop an event unless its `timeStamp` is strictly later than the addition of the listener.
  moveVirtualTimeTo(endTime + 1);
}

/** @param {number} nextFrameTime No frame loop is due before this time. */
function getEarliestDueTime(nextFrameTime) {
  let earliestDueTime = Infinity;
  soakdTimers.forEach((timer) => {
    if (timer.isSuspended) return;
    const dueTime = isFrameLoop(timer) ? max(timer.dueTime, nextFrameTime) : timer.dueTime;
    earliestDueTime = min(earliestDueTime, dueTime);
  });
  return earliestDueTime;
}

/**
 * Fires the timers that are due by `time`, then the non-recurring timers that those set, until none is due.
 * @param {number} time
 * @param {boolean} includesFrameLoops
 */
async function fireTimersUntil(time, includesFrameLoops) {
  for (let isFirstPass = true; ; isFirstPass = false) {
    /** @type {TimerEntry[]} */
    const dueEntries = [];
    soakdTimers.forEach((timer, key) => {
      const isThrottled = (isRecurring(timer) && !isFirstPass) || (isFrameLoop(timer) && !includesFrameLoops);
      if (timer.dueTime <= time && !timer.isSuspended && !isThrottled) appendItem(dueEntries, { key, timer });
    });
    if (dueEntries.length === 0) return;
    sortArray(dueEntries, compareDueTimes);
    for (let index = 0; index < dueEntries.length; index++) {
      const { key, timer } = dueEntries[index];
      if (!soakdTimers.has(key)) continue;
      if (isRecurring(timer)) {
        if (remainingFiringCount <= 0) continue;
        remainingFiringCount--;
      }
      await fireTimer(key, timer);
    }
  }
}

/**
 * @param {TimerEntry} first
 * @param {TimerEntry} second
 */
function compareDueTimes(first, second) {
  return first.timer.dueTime - second.timer.dueTime;
}

/**
 * @param {TimerKey} key
 * @param {Timer} timer
 */
async function fireTimer(key, timer) {
  moveVirtualTimeTo(timer.dueTime);
  if (timer.kind === "interval") timer.dueTime = virtualTime + max(timer.delayMs, 1);
  else soakdTimers.delete(key);
  setRunningTimer(timer);
  const idleDeadline = getRealTime() + IDLE_PERIOD_MS;
  try {
    if (timer.kind === "frame") {
      timer.callback(virtualTime);
    } else if (timer.kind === "idle") {
      timer.callback({ didTimeout: false, timeRemaining: () => max(0, idleDeadline - getRealTime()) });
    } else {
      apply(timer.callback, window, timer.args);
    }
  } catch (error) {
    reportUncaughtError(error);
  }
  await waitForNextTask();
  setRunningTimer(undefined);
}
