// While tracing is on, records the call site of each listener, timer and other possible retainer. It retains none of them.

/** @import { LiveAllocation } from "../protocol.js" */

import { COLLECTION_INSERT_EVENT } from "../events.js";
import {
  NativeError,
  SafeSet,
  addListener,
  appendItem,
  convertToString,
  execRegExp,
  getFunctionSource,
  sliceString,
} from "./builtins.js";

/** @typedef {Omit<LiveAllocation, "isRooted">} AllocationSite */
/** @typedef {"released" | "live" | "rooted"} Liveness `rooted` is live, and retained from outside the leaked memory. */
/** @typedef {{ site: AllocationSite, getLiveness: () => Liveness }} Trace */

const STACK_TRACE_LIMIT = 40;
/** The truncated source is hashed into finding ids, so this must not change. */
const MAX_CALLBACK_SOURCE_LENGTH = 120;

/**
 * Heap analysis ignores what a variable with the `soakd` prefix retains.
 * @type {Set<Trace>}
 */
export const soakdTraces = new SafeSet();

export let isTracing = false;

/** @param {boolean} isEnabled */
export function setTracing(isEnabled) {
  isTracing = isEnabled;
}

/**
 * @param {string} kind
 * @param {string} label It is hashed into finding ids, so its format must not change.
 * @param {unknown} [callback]
 * @returns {AllocationSite}
 */
export function captureAllocationSite(kind, label, callback) {
  const errorClass = /** @type {any} */ (NativeError);
  const { stackTraceLimit, prepareStackTrace } = errorClass;
  errorClass.stackTraceLimit = STACK_TRACE_LIMIT;
  errorClass.prepareStackTrace = undefined;
  // A stack that is converted to a string does not retain the functions in its frames.
  const stack = convertToString(new NativeError().stack);
  errorClass.stackTraceLimit = stackTraceLimit;
  errorClass.prepareStackTrace = prepareStackTrace;
  const source = typeof callback === "function" ? sliceString(getFunctionSource(callback), 0, MAX_CALLBACK_SOURCE_LENGTH) : "";
  return { kind, label, stack, source };
}

/**
 * Returns a name such as `window`, `div#app` or `MediaQueryList`. It is hashed into finding ids.
 * @param {any} target
 * @returns {string}
 */
export function describeEventTarget(target) {
  if (target === window) return "window";
  if (target === document) return "document";
  if (typeof target.localName !== "string") return convertToString(target.constructor?.name ?? target.nodeName);
  const firstClass = target.classList[0];
  if (target.id && !execRegExp(/\d/, target.id)) return `${target.localName}#${target.id}`;
  if (firstClass && !execRegExp(/\d/, firstClass)) return `${target.localName}.${firstClass}`;
  return target.localName;
}

/**
 * Creates the closure outside the caller's scope, where it could capture a strong reference to the traced object.
 * @template {object} T
 * @param {WeakRef<T>} reference
 * @param {(value: T) => Liveness} getLiveness Called only if the object has not been garbage collected.
 * @returns {() => Liveness}
 */
export function createLivenessCheck(reference, getLiveness) {
  return () => {
    const value = reference.deref();
    return value ? getLiveness(value) : "released";
  };
}

/** Returns the traced allocations that are still live, and clears all traces. */
export function takeTracedAllocations() {
  /** @type {LiveAllocation[]} */
  const allocations = [];
  soakdTraces.forEach(({ site, getLiveness }) => {
    const liveness = getLiveness();
    if (liveness !== "released") appendItem(allocations, { ...site, isRooted: liveness === "rooted" });
  });
  soakdTraces.clear();
  return allocations;
}

/** Records the call site of each insertion that the collection tracer reports. */
export function installCollectionListener() {
  addListener(window, COLLECTION_INSERT_EVENT, () => {
    if (isTracing) soakdTraces.add({ site: captureAllocationSite("collection", ""), getLiveness: () => "rooted" });
  });
}
