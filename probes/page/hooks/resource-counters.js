// Counts the live resources for which the browser has no counter, without retaining them.

/** @import { Liveness } from "./allocation-tracing.js" */

import { captureAllocationSite, isTracing, soakdTraces } from "./allocation-tracing.js";
import { SafeSet, SafeWeakRef, apply, construct, isAttached } from "./builtins.js";
import { hookClass, hookMethod } from "./interception.js";
import { PrivateFieldInstaller } from "./private-fields.js";
import { isVirtualClock } from "./settings.js";
import { countTimers, hasDelayParameter, isRecurring } from "./timer-registry.js";

/**
 * @typedef {object} Resource
 * @property {"observers" | "workers" | "sockets" | "audio_contexts"} metric
 * @property {WeakRef<any>} reference
 * @property {boolean} isClosed
 * @property {Set<WeakRef<object>>} observedTargets Empty unless the resource is an observer.
 */

const OBSERVER_CLASS_NAMES = ["MutationObserver", "ResizeObserver", "IntersectionObserver", "PerformanceObserver"];
/** This many targets are enough to detect whether an observer is active, and the limit keeps `observe()` cheap. */
const MAX_OBSERVED_TARGET_COUNT = 8;
/** The lowest `readyState` of a `WebSocket` or `EventSource` that is closing or closed. */
const CLOSING_READY_STATE = 2;

/**
 * The registry contains only resources that may be live, because each entry uses memory too.
 * @type {Set<Resource>}
 */
const soakdResources = new SafeSet();

/** Stores a `Resource` on the object that it describes. */
class TrackedInstance extends PrivateFieldInstaller {
  /** @type {Resource} */
  #resource;

  /**
   * @param {object} instance
   * @param {Resource} resource
   */
  constructor(instance, resource) {
    super(instance);
    this.#resource = resource;
  }

  /** @param {any} value */
  static getResource(value) {
    return typeof value === "object" && value && #resource in value ? value.#resource : undefined;
  }
}

export function installResourceHooks() {
  for (const className of OBSERVER_CLASS_NAMES) trackObserverClass(className);
  trackInstances("Worker", "workers");
  updateResourceAfterCall("Worker", "terminate", markClosed);
  trackInstances("WebSocket", "sockets");
  trackInstances("EventSource", "sockets");
  trackInstances("AudioContext", "audio_contexts");
  updateResourceAfterCall("AudioContext", "close", markClosed);
}

/** Returns the number of live resources, by metric name. */
export function countResources() {
  /** @type {Record<string, number>} */
  const counts = {
    // On the virtual clock, short timeouts have been drained before this call, so every remaining one counts.
    intervals: countTimers((timer) => hasDelayParameter(timer.kind) && (isVirtualClock || isRecurring(timer))),
    frame_loops: countTimers((timer) => timer.kind === "frame"),
  };
  soakdResources.forEach((resource) => {
    if (isResourceLive(resource)) counts[resource.metric] = (counts[resource.metric] ?? 0) + 1;
    else if (!resource.reference.deref()) soakdResources.delete(resource);
  });
  return counts;
}

/** @param {Resource} resource */
function isResourceLive({ metric, reference, isClosed, observedTargets }) {
  const instance = reference.deref();
  if (!instance || isClosed) return false;
  observedTargets.forEach((targetReference) => {
    if (!targetReference.deref()) observedTargets.delete(targetReference);
  });
  if (metric === "observers") return observedTargets.size > 0;
  if (metric === "sockets") return instance.readyState < CLOSING_READY_STATE;
  return instance.state !== "closed";
}

/**
 * @param {Resource} resource
 * @returns {() => Liveness}
 */
function createResourceLivenessCheck(resource) {
  return () => {
    if (!isResourceLive(resource)) return "released";
    let isRooted = resource.metric !== "observers";
    resource.observedTargets.forEach((targetReference) => {
      isRooted ||= isAttached(targetReference.deref());
    });
    return isRooted ? "rooted" : "live";
  };
}

/**
 * @param {string} className
 * @param {Resource["metric"]} metric
 */
function trackInstances(className, metric) {
  hookClass(className, {
    construct(NativeClass, args, newTarget) {
      const instance = construct(NativeClass, args, newTarget);
      const resource = { metric, reference: new SafeWeakRef(instance), isClosed: false, observedTargets: new SafeSet() };
      new TrackedInstance(instance, resource);
      if (metric !== "observers") soakdResources.add(resource);
      if (isTracing) {
        const site = captureAllocationSite(metric, className, args[0]);
        soakdTraces.add({ site, getLiveness: createResourceLivenessCheck(resource) });
      }
      return instance;
    },
  });
}

/** @param {string} className */
function trackObserverClass(className) {
  trackInstances(className, "observers");
  updateResourceAfterCall(className, "observe", (resource, firstArgument) => {
    const target = className === "PerformanceObserver" ? window : firstArgument;
    removeObservedTarget(resource, target);
    if (resource.observedTargets.size < MAX_OBSERVED_TARGET_COUNT) resource.observedTargets.add(new SafeWeakRef(target));
  });
  updateResourceAfterCall(className, "unobserve", removeObservedTarget);
  updateResourceAfterCall(className, "disconnect", (resource) => resource.observedTargets.clear());
}

/**
 * @param {string} className
 * @param {string} methodName
 * @param {(resource: Resource, firstArgument: any) => void} updateResource
 */
function updateResourceAfterCall(className, methodName, updateResource) {
  hookMethod(/** @type {any} */ (window)[className]?.prototype, methodName, (native, receiver, args) => {
    const result = apply(native, receiver, args);
    const resource = TrackedInstance.getResource(receiver);
    if (resource) {
      updateResource(resource, args[0]);
      const isInactiveObserver = resource.metric === "observers" && resource.observedTargets.size === 0;
      if (resource.isClosed || isInactiveObserver) soakdResources.delete(resource);
      else soakdResources.add(resource);
    }
    return result;
  });
}

/** @param {Resource} resource */
function markClosed(resource) {
  resource.isClosed = true;
}

/**
 * Removes `target`, and the targets that have been garbage collected.
 * @param {Resource} resource
 * @param {unknown} target
 */
function removeObservedTarget({ observedTargets }, target) {
  observedTargets.forEach((targetReference) => {
    const observedTarget = targetReference.deref();
    if (!observedTarget || observedTarget === target) observedTargets.delete(targetReference);
  });
}
