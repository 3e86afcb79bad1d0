// Hooks the timer functions. The browser runs the callbacks on the real clock, and timer-scheduler.js on the virtual one.

/** @import { CallInterceptor } from "./interception.js" */
/** @import { Timer, TimerKey, TimerKind } from "./timer-registry.js" */

import { TIMER_FUNCTIONS_QUERY_EVENT } from "../events.js";
import { captureAllocationSite, isTracing } from "./allocation-tracing.js";
import {
  NativeCustomEvent,
  addListener,
  appendItem,
  apply,
  dispatchEventOn,
  getEventDetail,
  getRealTime,
  hasReceivedInput,
  max,
} from "./builtins.js";
import { hookMethod } from "./interception.js";
import { getPageTime } from "./page-time.js";
import { isVirtualClock } from "./settings.js";
import {
  RECURRING_CHAIN_DEPTH,
  allocateSequenceNumber,
  hasDelayParameter,
  runningTimer,
  setRunningTimer,
  soakdTimers,
} from "./timer-registry.js";

const FRAME_DURATION_MS = 16;
/** Mutation observers run within this time after a timer's callback returns. */
const MUTATION_DELIVERY_MS = 0.5;

/**
 * This window's hooked timer functions, saved before the page can wrap them.
 * @type {Record<string, Function>}
 */
const timerFunctions = /** @type {any} */ ({ __proto__: null });
/**
 * The parent window's `timerFunctions`, if it has the same origin.
 * @type {Record<string, Function> | undefined}
 */
let parentTimerFunctions;
/** The real time at which a timer with `predatesInput` last returned. */
let lastPreInputTimerEndTime = -Infinity;

export function installTimerHooks() {
  shareTimerFunctions();
  hookTimerPair("timeout", "setTimeout", "clearTimeout");
  hookTimerPair("interval", "setInterval", "clearInterval");
  hookTimerPair("frame", "requestAnimationFrame", "cancelAnimationFrame");
  hookTimerPair("idle", "requestIdleCallback", "cancelIdleCallback");
}

/** Whether a timer that no input caused has just returned. Mutation observers use it to attribute a change. */
export function hasPreInputTimerJustRun() {
  return getRealTime() - lastPreInputTimerEndTime < MUTATION_DELIVERY_MS;
}

/** Offers `timerFunctions` to child frames, and requests those of the parent window. */
function shareTimerFunctions() {
  addListener(window, TIMER_FUNCTIONS_QUERY_EVENT, (/** @type {Event} */ event) => getEventDetail(event)(timerFunctions));
  if (!window.frameElement) return;
  /** @param {Record<string, Function>} functions */
  const receiveFunctions = (functions) => {
    parentTimerFunctions = functions;
  };
  dispatchEventOn(window.parent, new NativeCustomEvent(TIMER_FUNCTIONS_QUERY_EVENT, { detail: receiveFunctions }));
}

/**
 * Timeouts and intervals share one id space. Animation frame callbacks and idle callbacks each have their own.
 * @param {TimerKind} kind
 * @param {any} id
 * @returns {TimerKey}
 */
function getTimerKey(kind, id) {
  return hasDelayParameter(kind) ? +id : `${kind}${id}`;
}

/**
 * A timer belongs to the window that is the receiver of the call. Libraries take timer functions from a temporary frame
 * and call them on the parent window, so such calls are forwarded to the parent's hooks.
 * @param {string} functionName
 * @param {CallInterceptor} interceptor
 */
function hookTimerFunction(functionName, interceptor) {
  hookMethod(window, functionName, (native, receiver, args) => {
    if (parentTimerFunctions && receiver && receiver !== window) return apply(parentTimerFunctions[functionName], receiver, args);
    return interceptor(native, receiver, args);
  });
  timerFunctions[functionName] = /** @type {any} */ (window)[functionName];
}

/**
 * @param {TimerKind} kind
 * @param {Function} callback
 * @param {any} requestedDelay
 * @returns {Timer}
 */
function createTimer(kind, callback, requestedDelay) {
  const delayMs = hasDelayParameter(kind) ? max(requestedDelay | 0, 0) : FRAME_DURATION_MS;
  return {
    kind,
    callback,
    args: [],
    delayMs,
    dueTime: getPageTime() + delayMs,
    chainDepth: runningTimer ? runningTimer.chainDepth + 1 : 0,
    sequenceNumber: allocateSequenceNumber(),
    isSuspended: false,
    predatesInput: runningTimer?.predatesInput ?? !hasReceivedInput(),
    // A chain of timers is attributed to its first timer. A chain that was recurring before tracing began is not traced.
    site: runningTimer?.site,
  };
}

/**
 * @param {TimerKind} kind
 * @param {string} setFunctionName
 * @param {string} clearFunctionName
 */
function hookTimerPair(kind, setFunctionName, clearFunctionName) {
  hookTimerFunction(setFunctionName, (native, receiver, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(native, receiver, args);
    const timer = createTimer(kind, callback, args[1]);
    if (isTracing && !timer.site && timer.chainDepth < RECURRING_CHAIN_DEPTH) {
      timer.site = captureAllocationSite(kind, `${timer.delayMs}`, callback);
    }
    let id = timer.sequenceNumber;
    if (!isVirtualClock) {
      args[0] = /** @this {unknown} @param {unknown[]} callbackArgs */ function (...callbackArgs) {
        if (kind !== "interval") soakdTimers.delete(getTimerKey(kind, id));
        setRunningTimer(timer);
        try {
          return apply(callback, this, callbackArgs);
        } finally {
          setRunningTimer(undefined);
          if (timer.predatesInput && hasDelayParameter(kind)) lastPreInputTimerEndTime = getRealTime();
        }
      };
      id = apply(native, receiver, args);
    } else if (hasDelayParameter(kind)) {
      for (let index = 2; index < args.length; index++) appendItem(timer.args, args[index]);
    }
    soakdTimers.set(getTimerKey(kind, id), timer);
    return id;
  });

  hookTimerFunction(clearFunctionName, (native, receiver, args) => {
    const wasRegistered = soakdTimers.delete(getTimerKey(kind, args[0]));
    if (!isVirtualClock || !wasRegistered) apply(native, receiver, args);
  });
}
