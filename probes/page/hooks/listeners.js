// Records which elements have pointer listeners, which no DOM API exposes, and traces listeners.

/** @import { Trace } from "./allocation-tracing.js" */

import { POINTER_HANDLER_QUERY_EVENT } from "../events.js";
import { captureAllocationSite, createLivenessCheck, describeEventTarget, isTracing, soakdTraces } from "./allocation-tracing.js";
import {
  SafeMap,
  SafeWeakMap,
  SafeWeakRef,
  addListener,
  apply,
  execRegExp,
  getComposedPath,
  isAttached,
  uncurryThis,
} from "./builtins.js";
import { hookMethod } from "./interception.js";
import { PrivateFieldInstaller } from "./private-fields.js";

const POINTER_EVENT_TYPE_PATTERN =
  /^(click|dblclick|auxclick|contextmenu|dragstart|touch(start|end)|(mouse|pointer)(down|up|enter|over))$/;
/** The browser retains an instance of these classes for as long as it has a listener. */
const BROWSER_RETAINED_CLASS_PATTERN = /^(MediaQueryList|VisualViewport|BroadcastChannel)$/;

const preventDefault = uncurryThis(Event.prototype.preventDefault);

/**
 * The traced listeners, by target, then by callback, then by `getListenerKey`.
 * @type {WeakMap<object, WeakMap<object, Map<string, Trace>>>}
 */
const soakdListeners = new SafeWeakMap();

let wasNavigateListenerAdded = false;

/** Marks a target to which a pointer listener has been added. */
class PointerListenerMarker extends PrivateFieldInstaller {
  #isMarked = true;

  /**
   * The constructor is explicit, because the default one may use the page's array iterator.
   * @param {object} target
   */
  constructor(target) {
    super(target);
  }

  /** @param {object} target */
  static isMarked(target) {
    return #isMarked in target && target.#isMarked;
  }
}

export function installListenerHooks() {
  hookMethod(EventTarget.prototype, "addEventListener", (native, receiver, args) => {
    apply(native, receiver, args);
    const target = receiver ?? window;
    const eventType = args[0];
    if (typeof eventType !== "string" || !args[1]) return;
    if (target !== window && execRegExp(POINTER_EVENT_TYPE_PATTERN, eventType) && !PointerListenerMarker.isMarked(target)) {
      new PointerListenerMarker(target);
    }
    if (eventType === "navigate") wasNavigateListenerAdded = true;
    if (isTracing) traceListener(target, args);
  });

  hookMethod(EventTarget.prototype, "removeEventListener", (native, receiver, args) => {
    apply(native, receiver, args);
    if (soakdTraces.size > 0) untraceListener(receiver ?? window, args);
  });

  addListener(window, POINTER_HANDLER_QUERY_EVENT, handlePointerHandlerQuery, true);
}

/** Whether the app has added a `navigate` listener, with which it can intercept navigations. */
export function hasNavigateListener() {
  return wasNavigateListenerAdded;
}

/**
 * An element cannot be cloned into a request, so the query is dispatched on the element itself.
 * @param {Event} event
 */
function handlePointerHandlerQuery(event) {
  const element = getComposedPath(event)[0];
  const hasHandler =
    PointerListenerMarker.isMarked(element) ||
    (element.onclick ?? element.onpointerdown ?? element.onmousedown ?? element.ondblclick) ||
    (element.oncontextmenu ?? element.onmouseenter ?? element.onmouseover ?? element.onpointerenter);
  if (hasHandler) preventDefault(event);
}

/**
 * Distinguishes the listeners that have the same target and callback.
 * @param {any[]} args The arguments of `addEventListener` or `removeEventListener`.
 */
function getListenerKey({ 0: eventType, 2: options }) {
  const isCapturing = typeof options === "object" ? options?.capture : options;
  return `${!!isCapturing} ${eventType}`;
}

/**
 * @param {object} target
 * @param {any[]} args The arguments of `addEventListener`.
 */
function traceListener(target, args) {
  untraceListener(target, args);
  const { 0: eventType, 1: listener, 2: options } = args;
  const signalReference = options?.signal ? new SafeWeakRef(options.signal) : undefined;
  const trace = {
    site: captureAllocationSite("listener", `\`${eventType}\` listener on ${describeEventTarget(target)}`, listener),
    getLiveness: createListenerLivenessCheck(new SafeWeakRef(target), new SafeWeakRef(listener), signalReference),
  };
  soakdTraces.add(trace);
  const tracesByListener = soakdListeners.get(target) ?? new SafeWeakMap();
  const tracesByKey = tracesByListener.get(listener) ?? new SafeMap();
  tracesByKey.set(getListenerKey(args), trace);
  tracesByListener.set(listener, tracesByKey);
  soakdListeners.set(target, tracesByListener);
}

/**
 * Deletes the trace of the listener that `args` identify, if there is one.
 * @param {object} target
 * @param {any[]} args The arguments of `addEventListener` or `removeEventListener`.
 */
function untraceListener(target, args) {
  if (typeof args[0] !== "string") return;
  const trace = soakdListeners.get(target)?.get(args[1])?.get(getListenerKey(args));
  if (trace) soakdTraces.delete(trace);
}

/**
 * @param {WeakRef<object>} targetReference
 * @param {WeakRef<object>} listenerReference
 * @param {WeakRef<AbortSignal>} [signalReference]
 */
function createListenerLivenessCheck(targetReference, listenerReference, signalReference) {
  return createLivenessCheck(targetReference, (target) => {
    if (!listenerReference.deref() || signalReference?.deref()?.aborted) return "released";
    const isRooted = isAttached(target) || execRegExp(BROWSER_RETAINED_CLASS_PATTERN, describeEventTarget(target));
    return isRooted ? "rooted" : "live";
  });
}
