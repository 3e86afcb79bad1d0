// The page's pending timers, animation frame callbacks and idle callbacks.

/** @import { LiveAllocation, PendingWork } from "../protocol.js" */
/** @import { AllocationSite } from "./allocation-tracing.js" */

import { SafeMap, appendItem, ceil, getFunctionSource, max, sliceString } from "./builtins.js";
import { getPageTime } from "./page-time.js";

/** @typedef {"timeout" | "interval" | "frame" | "idle"} TimerKind */
/** @typedef {string | number} TimerKey */

/**
 * The names `callback` and `args` appear in retainer paths, and so in finding ids.
 * @typedef {object} Timer
 * @property {TimerKind} kind
 * @property {Function} callback
 * @property {unknown[]} args Stored only on the virtual clock.
 * @property {number} delayMs
 * @property {number} dueTime
 * @property {number} chainDepth The number of timers, each set by the previous one, that led to this one.
 * @property {number} sequenceNumber
 * @property {boolean} isSuspended
 * @property {boolean} predatesInput Whether its chain started before the first input.
 * @property {AllocationSite} [site]
 */

/** A timer at this `chainDepth` or deeper counts as recurring. */
export const RECURRING_CHAIN_DEPTH = 3;
/** A step does not wait for a timer with a longer delay. */
const MAX_AWAITED_DELAY_MS = 500;
const MAX_REPORTED_TIMER_COUNT = 32;
/** A timer with a longer delay cannot be a playback transport's clock. */
const MAX_CLOCK_DELAY_MS = 1000;
const MAX_CLOCK_SOURCE_LENGTH = 80;

/**
 * Heap analysis recognises the page's timers by the name of this variable.
 * @type {Map<TimerKey, Timer>}
 */
export const soakdTimers = new SafeMap();

/**
 * The timer whose callback is executing.
 * @type {Timer | undefined}
 */
export let runningTimer;
let lastSequenceNumber = 0;

/** @param {Timer | undefined} timer */
export function setRunningTimer(timer) {
  runningTimer = timer;
}

export function allocateSequenceNumber() {
  return ++lastSequenceNumber;
}

/** @param {TimerKind} kind */
export function hasDelayParameter(kind) {
  return kind === "timeout" || kind === "interval";
}

/** @param {Timer} timer */
export function isRecurring(timer) {
  return timer.kind === "interval" || timer.chainDepth >= RECURRING_CHAIN_DEPTH;
}

/** @param {(timer: Timer) => boolean} predicate */
export function countTimers(predicate) {
  let count = 0;
  soakdTimers.forEach((timer) => {
    if (predicate(timer)) count++;
  });
  return count;
}

/** @param {number} afterSequenceNumber Only timers that were set after this one are awaited. */
export function getPendingWork(afterSequenceNumber) {
  /** @type {PendingWork} */
  const pendingWork = { timerSequence: lastSequenceNumber, timers: [], isFramePending: false, maxTimerDelayMs: 0 };
  soakdTimers.forEach((timer) => {
    if (timer.kind === "idle") return;
    pendingWork.maxTimerDelayMs = max(pendingWork.maxTimerDelayMs, timer.delayMs);
    if (timer.sequenceNumber <= afterSequenceNumber || isRecurring(timer) || timer.delayMs > MAX_AWAITED_DELAY_MS) return;
    if (timer.kind === "frame") {
      pendingWork.isFramePending = true;
    } else if (pendingWork.timers.length < MAX_REPORTED_TIMER_COUNT) {
      appendItem(pendingWork.timers, [timer.delayMs, max(0, ceil(timer.dueTime - getPageTime()))]);
    }
  });
  return pendingWork;
}

/** Groups the short timers by delay and callback source, and counts the recurring ones in each group. */
export function countRecurringTimers() {
  /** @type {Map<string, number>} */
  const countsByName = new SafeMap();
  soakdTimers.forEach((timer) => {
    if (!hasDelayParameter(timer.kind) || timer.delayMs > MAX_CLOCK_DELAY_MS) return;
    const name = `${timer.delayMs} ms: ${sliceString(getFunctionSource(timer.callback), 0, MAX_CLOCK_SOURCE_LENGTH)}`;
    countsByName.set(name, (countsByName.get(name) ?? 0) + (isRecurring(timer) ? 1 : 0));
  });
  /** @type {[string, number][]} */
  const entries = [];
  countsByName.forEach((count, name) => appendItem(entries, [name, count]));
  return entries;
}

/** Stops the virtual clock from firing any existing timer other than an animation frame callback. */
export function suspendTimers() {
  soakdTimers.forEach((timer) => {
    timer.isSuspended = timer.kind !== "frame";
  });
}

/**
 * Appends the traced timers that are still pending to `allocations`, and stops tracing them.
 * @param {LiveAllocation[]} allocations
 */
export function drainTracedTimers(allocations) {
  soakdTimers.forEach((timer) => {
    if (timer.site) appendItem(allocations, { ...timer.site, isRooted: true });
    timer.site = undefined;
  });
}
