/* Generated from probes/page/hooks/main.js by `node scripts/lint/bundle.js`. Do not edit. */
(function (injectedHookSettings, injectedExpressionFactory) {
"use strict";
// probes/page/events.js
var REQUEST_EVENT = "soakd:request";
var RESPONSE_EVENT = "soakd:response";
var CLOCK_ADVANCED_EVENT = "soakd:clock-advanced";
var POINTER_HANDLER_QUERY_EVENT = "soakd:pointer-handler-query";
var CLOSED_SHADOW_TEXT_QUERY_EVENT = "soakd:closed-shadow-text-query";
var TIMER_FUNCTIONS_QUERY_EVENT = "soakd:timer-functions-query";
var COLLECTION_INSERT_EVENT = "soakd:collection-insert";

// probes/page/hooks/builtins.js
var { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
var { parse: parseJson, stringify: stringifyJson } = JSON;
var { ceil, max, min } = Math;
var {
  CustomEvent: NativeCustomEvent,
  Error: NativeError,
  Promise: NativePromise,
  Proxy: NativeProxy,
  String: convertToString
} = window;
function uncurryThis(method) {
  return (receiver, ...args) => apply(method, receiver, args);
}
function uncurryGetter(prototype, propertyName) {
  return uncurryThis(
    /** @type {Function} */
    getOwnPropertyDescriptor(prototype, propertyName)?.get
  );
}
function createSafeSubclass(Base) {
  const SafeSubclass = class extends Base {
  };
  for (const key of Reflect.ownKeys(Base.prototype)) {
    defineProperty(SafeSubclass.prototype, key, getOwnPropertyDescriptor(Base.prototype, key) ?? {});
  }
  return SafeSubclass;
}
var SafeMap = createSafeSubclass(Map);
var SafeSet = createSafeSubclass(Set);
var SafeWeakMap = createSafeSubclass(WeakMap);
var SafeWeakRef = createSafeSubclass(WeakRef);
var addListener = uncurryThis(EventTarget.prototype.addEventListener);
var dispatchEventOn = uncurryThis(EventTarget.prototype.dispatchEvent);
var getComposedPath = uncurryThis(Event.prototype.composedPath);
var getEventDetail = uncurryGetter(CustomEvent.prototype, "detail");
var isConnected = uncurryGetter(Node.prototype, "isConnected");
var execRegExp = uncurryThis(RegExp.prototype.exec);
var sortArray = uncurryThis(Array.prototype.sort);
var sliceString = uncurryThis(String.prototype.slice);
var getFunctionSource = uncurryThis(Function.prototype.toString);
var getRealTime = performance.now.bind(performance);
var { userActivation } = navigator;
var getHasBeenActive = uncurryGetter(UserActivation.prototype, "hasBeenActive");
function hasReceivedInput() {
  return getHasBeenActive(userActivation);
}
function appendItem(array, item) {
  array[array.length] = item;
}
function isAttached(value) {
  try {
    return value === window || isConnected(value);
  } catch {
    return false;
  }
}

// probes/page/hooks/allocation-tracing.js
var STACK_TRACE_LIMIT = 40;
var MAX_CALLBACK_SOURCE_LENGTH = 120;
var soakdTraces = new SafeSet();
var isTracing = false;
function setTracing(isEnabled) {
  isTracing = isEnabled;
}
function captureAllocationSite(kind, label, callback) {
  const errorClass = (
    /** @type {any} */
    NativeError
  );
  const { stackTraceLimit, prepareStackTrace } = errorClass;
  errorClass.stackTraceLimit = STACK_TRACE_LIMIT;
  errorClass.prepareStackTrace = void 0;
  const stack = convertToString(new NativeError().stack);
  errorClass.stackTraceLimit = stackTraceLimit;
  errorClass.prepareStackTrace = prepareStackTrace;
  const source = typeof callback === "function" ? sliceString(getFunctionSource(callback), 0, MAX_CALLBACK_SOURCE_LENGTH) : "";
  return { kind, label, stack, source };
}
function describeEventTarget(target) {
  if (target === window) return "window";
  if (target === document) return "document";
  if (typeof target.localName !== "string") return convertToString(target.constructor?.name ?? target.nodeName);
  const firstClass = target.classList[0];
  if (target.id && !execRegExp(/\d/, target.id)) return `${target.localName}#${target.id}`;
  if (firstClass && !execRegExp(/\d/, firstClass)) return `${target.localName}.${firstClass}`;
  return target.localName;
}
function createLivenessCheck(reference, getLiveness) {
  return () => {
    const value = reference.deref();
    return value ? getLiveness(value) : "released";
  };
}
function takeTracedAllocations() {
  const allocations = [];
  soakdTraces.forEach(({ site, getLiveness }) => {
    const liveness = getLiveness();
    if (liveness !== "released") appendItem(allocations, { ...site, isRooted: liveness === "rooted" });
  });
  soakdTraces.clear();
  return allocations;
}
function installCollectionListener() {
  addListener(window, COLLECTION_INSERT_EVENT, () => {
    if (isTracing) soakdTraces.add({ site: captureAllocationSite("collection", ""), getLiveness: () => "rooted" });
  });
}

// probes/page/hooks/bridge.js
function sendToProbe(eventType, detail) {
  dispatchEventOn(window, new NativeCustomEvent(eventType, { detail }));
}
function serveCommands(commands) {
  addListener(window, REQUEST_EVENT, (event) => {
    const { name, argument } = getEventDetail(event);
    sendToProbe(
      RESPONSE_EVENT,
      /** @type {any} */
      commands[name]?.(argument)
    );
  });
}

// probes/page/hooks/interception.js
function hookMethod(owner, methodName, interceptor) {
  if (!owner?.[methodName]) return;
  owner[methodName] = new NativeProxy(
    owner[methodName],
    /** @type {any} */
    { __proto__: null, apply: interceptor }
  );
}
function hookAccessor(owner, propertyName, accessorKind, interceptor) {
  const descriptor = getOwnPropertyDescriptor(owner, propertyName) ?? {};
  hookMethod(descriptor, accessorKind, interceptor);
  defineProperty(owner, propertyName, descriptor);
}
function hookClass(className, traps) {
  const globals = (
    /** @type {any} */
    window
  );
  if (!globals[className]) return;
  globals[className] = new NativeProxy(
    globals[className],
    /** @type {any} */
    { __proto__: null, ...traps }
  );
  globals[className].prototype.constructor = globals[className];
}

// probes/page/hooks/dev-server.js
var HOT_RELOAD_URL_PATTERN = /\/(_next\/(webpack-)?hmr|__webpack_hmr|sockjs-node|ng-cli-ws|livereload|rsbuild-hmr|__parcel_hmr)\b/;
var WEBPACK_MESSAGE_PATTERN = /^\{"type":"(hash|invalid|ok|still-ok|errors|warnings|static-changed|content-changed)"/;
var MAX_REACT_ELEMENT_COUNT = 50;
var stopImmediatePropagation = uncurryThis(Event.prototype.stopImmediatePropagation);
var DETECTORS_BY_TOOL = {
  Vite: () => document.querySelector("script[src*='/@vite/client']"),
  webpack: hasWebpackHotUpdates,
  React: () => [...document.querySelectorAll("body > * > *")].slice(0, MAX_REACT_ELEMENT_COUNT).some(hasReactDebugFiber),
  Vue: (globals) => globals.__VUE_HMR_RUNTIME__,
  Angular: (globals) => globals.ngDevMode,
  Lit: (globals) => globals.litIssuedWarnings
};
function installHotReloadBlocker() {
  for (const className of ["WebSocket", "EventSource"]) {
    hookClass(className, {
      construct(NativeClass, args, newTarget) {
        const socket = construct(NativeClass, args, newTarget);
        if (args[1] === "vite-hmr" || execRegExp(HOT_RELOAD_URL_PATTERN, socket.url)) {
          addListener(socket, "message", blockReloadMessage);
        } else if (execRegExp(/\/ws$/, socket.url) && hasWebpackHotUpdates()) {
          addListener(socket, "message", blockWebpackMessage);
        }
        return socket;
      }
    });
  }
}
function listDevelopmentTools() {
  try {
    return Object.keys(DETECTORS_BY_TOOL).filter((tool) => DETECTORS_BY_TOOL[tool](window));
  } catch {
    return [];
  }
}
function hasWebpackHotUpdates() {
  return Object.keys(window).some((name) => /^(webpack|rspack)HotUpdate/.test(name));
}
function hasReactDebugFiber(element) {
  return Object.keys(element).some((key) => key.startsWith("__reactFiber") && "_debugOwner" in element[key]);
}
function blockReloadMessage(event) {
  if (hasReceivedInput()) stopImmediatePropagation(event);
}
function blockWebpackMessage(event) {
  if (execRegExp(WEBPACK_MESSAGE_PATTERN, convertToString(event.data)) && hasWebpackHotUpdates()) blockReloadMessage(event);
}

// probes/page/hooks/settings.js
var settings = injectedHookSettings;
var createExpressions = injectedExpressionFactory;
var isVirtualClock = settings.isVirtualClock;
var isPinnedClock = settings.epochMs !== null;

// probes/page/hooks/expressions.js
var expressions;
var lastEvaluation;
var strictValuesHandler = {
  __proto__: null,
  /**
   * @param {ObservedValues} values
   * @param {string | symbol} name
   */
  get(values, name) {
    if (typeof name === "symbol" || name in values || name === "toJSON") return values[
      /** @type {string} */
      name
    ];
    throw new NativeError(`\`${name}\` is not in \`observe\``);
  }
};
function getExpressions() {
  expressions ??= createExpressions();
  return expressions;
}
function validateResult(result) {
  if (typeof result === "function") throw new NativeError("the result is a function; the expression must call it");
  if (result instanceof NativePromise) throw new NativeError("the result is a promise; the expression must be synchronous");
  return result;
}
function describeError(error) {
  try {
    return convertToString(error);
  } catch {
    return "an error";
  }
}
function evaluateReadiness() {
  try {
    return { isReady: !!validateResult(getExpressions().ready()) };
  } catch (error) {
    return { isReady: false, exception: describeError(error) };
  }
}
function evaluateRules({ step, action, counts }) {
  const results = { values: [], conditions: [] };
  let expressionIndex = null;
  try {
    const { values, conditions } = getExpressions();
    const valuesByName = (
      /** @type {ObservedValues} */
      { __proto__: null, ...counts }
    );
    for (let index = 0; index < values.length; index++) {
      expressionIndex = index;
      const name = values[index][0];
      const value = validateResult(values[index][1]());
      const json = stringifyJson(value) ?? "null";
      appendItem(results.values, json);
      if (name !== null) valuesByName[name] = typeof value === "number" ? value : parseJson(json);
    }
    const now = new NativeProxy(
      valuesByName,
      /** @type {any} */
      strictValuesHandler
    );
    const before = step === lastEvaluation?.step ? lastEvaluation.before : lastEvaluation?.now ?? now;
    const start = lastEvaluation?.start ?? now;
    lastEvaluation = { step, now, before, start };
    for (let index = 0; index < conditions.length; index++) {
      expressionIndex = values.length + index;
      appendItem(results.conditions, !!validateResult(conditions[index](now, before, start, action)));
    }
  } catch (error) {
    results.exception = { expressionIndex, message: describeError(error) };
  }
  return results;
}

// probes/page/hooks/insertion-tracing.js
var { ELEMENT_NODE, DOCUMENT_FRAGMENT_NODE } = Node;
var areInsertionHooksInstalled = false;
function installInsertionHooks() {
  if (areInsertionHooksInstalled) return;
  areInsertionHooksInstalled = true;
  hookInsertionMethod(Node.prototype, "appendChild", getFirstArgument);
  hookInsertionMethod(Node.prototype, "insertBefore", getFirstArgument);
  hookInsertionMethod(Element.prototype, "append", getFirstArgument);
  hookInsertionMethod(Element.prototype, "prepend", getFirstArgument);
  hookInsertionMethod(Element.prototype, "before", getFirstArgument);
  hookInsertionMethod(Element.prototype, "after", getFirstArgument);
  hookInsertionMethod(Element.prototype, "insertAdjacentElement", (_receiver, args) => args[1]);
  hookInsertionMethod(Element.prototype, "insertAdjacentHTML", getAdjacentElement);
}
var getFirstArgument = (_receiver, args) => args[0];
var getAdjacentElement = (element, args) => {
  const position = args[0];
  if (execRegExp(/^beforebegin/i, position)) return element.previousElementSibling;
  if (execRegExp(/^afterend/i, position)) return element.nextElementSibling;
  return execRegExp(/^afterbegin/i, position) ? element.firstElementChild : element.lastElementChild;
};
function hookInsertionMethod(prototype, methodName, getInsertedNode) {
  hookMethod(prototype, methodName, (native, receiver, args) => {
    let node = isTracing ? getInsertedNode(receiver, args) : void 0;
    if (node?.nodeType === DOCUMENT_FRAGMENT_NODE) node = node.firstElementChild;
    const result = apply(native, receiver, args);
    if (isTracing && methodName === "insertAdjacentHTML") node = getInsertedNode(receiver, args);
    if (node?.nodeType === ELEMENT_NODE && isConnected(node)) traceInsertion(node);
    return result;
  });
}
function traceInsertion(element) {
  const label = `\`${describeEventTarget(element)}\` in \`${describeEventTarget(element.parentNode)}\``;
  const site = captureAllocationSite("element", label);
  const getLiveness = createLivenessCheck(new SafeWeakRef(element), (node) => isAttached(node) ? "rooted" : "released");
  soakdTraces.add({ site, getLiveness });
}

// probes/page/hooks/private-fields.js
var PrivateFieldInstaller = class {
  /** @param {object} target */
  constructor(target) {
    return target;
  }
};

// probes/page/hooks/listeners.js
var POINTER_EVENT_TYPE_PATTERN = /^(click|dblclick|auxclick|contextmenu|dragstart|touch(start|end)|(mouse|pointer)(down|up|enter|over))$/;
var BROWSER_RETAINED_CLASS_PATTERN = /^(MediaQueryList|VisualViewport|BroadcastChannel)$/;
var preventDefault = uncurryThis(Event.prototype.preventDefault);
var soakdListeners = new SafeWeakMap();
var wasNavigateListenerAdded = false;
var PointerListenerMarker = class extends PrivateFieldInstaller {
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
};
function installListenerHooks() {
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
function hasNavigateListener() {
  return wasNavigateListenerAdded;
}
function handlePointerHandlerQuery(event) {
  const element = getComposedPath(event)[0];
  const hasHandler = PointerListenerMarker.isMarked(element) || (element.onclick ?? element.onpointerdown ?? element.onmousedown ?? element.ondblclick) || (element.oncontextmenu ?? element.onmouseenter ?? element.onmouseover ?? element.onpointerenter);
  if (hasHandler) preventDefault(event);
}
function getListenerKey({ 0: eventType, 2: options }) {
  const isCapturing = typeof options === "object" ? options?.capture : options;
  return `${!!isCapturing} ${eventType}`;
}
function traceListener(target, args) {
  untraceListener(target, args);
  const { 0: eventType, 1: listener, 2: options } = args;
  const signalReference = options?.signal ? new SafeWeakRef(options.signal) : void 0;
  const trace = {
    site: captureAllocationSite("listener", `\`${eventType}\` listener on ${describeEventTarget(target)}`, listener),
    getLiveness: createListenerLivenessCheck(new SafeWeakRef(target), new SafeWeakRef(listener), signalReference)
  };
  soakdTraces.add(trace);
  const tracesByListener = soakdListeners.get(target) ?? new SafeWeakMap();
  const tracesByKey = tracesByListener.get(listener) ?? new SafeMap();
  tracesByKey.set(getListenerKey(args), trace);
  tracesByListener.set(listener, tracesByKey);
  soakdListeners.set(target, tracesByListener);
}
function untraceListener(target, args) {
  if (typeof args[0] !== "string") return;
  const trace = soakdListeners.get(target)?.get(args[1])?.get(getListenerKey(args));
  if (trace) soakdTraces.delete(trace);
}
function createListenerLivenessCheck(targetReference, listenerReference, signalReference) {
  return createLivenessCheck(targetReference, (target) => {
    if (!listenerReference.deref() || signalReference?.deref()?.aborted) return "released";
    const isRooted = isAttached(target) || execRegExp(BROWSER_RETAINED_CLASS_PATTERN, describeEventTarget(target));
    return isRooted ? "rooted" : "live";
  });
}

// probes/page/hooks/random.js
function seedRandomness({ seed, seedsCrypto }) {
  const { imul } = Math;
  const { apply: apply2 } = Reflect;
  const ByteArray = Uint8Array;
  let generatorState = seed;
  function generateUint32() {
    generatorState = generatorState + 2654435769 | 0;
    const firstRound = imul(generatorState ^ generatorState >>> 16, 2246822507);
    const secondRound = imul(firstRound ^ firstRound >>> 13, 3266489909);
    return (secondRound ^ secondRound >>> 16) >>> 0;
  }
  function replaceMethod(owner, methodName, interceptor) {
    if (!owner[methodName]) return;
    owner[methodName] = new Proxy(
      owner[methodName],
      /** @type {any} */
      { __proto__: null, apply: interceptor }
    );
  }
  replaceMethod(Math, "random", () => ((generateUint32() >>> 5) * 2 ** 26 + (generateUint32() >>> 6)) / 2 ** 53);
  replaceMethod(Crypto.prototype, "getRandomValues", (native, receiver, args) => {
    const view = apply2(native, receiver, args);
    const bytes = seedsCrypto ? new ByteArray(view.buffer, view.byteOffset, view.byteLength) : new ByteArray(view.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = generateUint32();
    return view;
  });
  replaceMethod(Crypto.prototype, "randomUUID", (native, receiver, args) => {
    const nativeId = apply2(native, receiver, args);
    const template = "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx";
    let seededId = "";
    for (let index = 0; index < template.length; index++) {
      seededId += template[index] === "x" ? "0123456789abcdef"[generateUint32() & 15] : template[index];
    }
    return seedsCrypto ? seededId : nativeId;
  });
}

// probes/page/hooks/page-time.js
var BUSY_WAIT_READ_COUNT = 2e3;
var virtualTime = 0;
var clockReadCount = 0;
var realTimeAtLastRead = 0;
function getPageTime() {
  if (!isVirtualClock) return getRealTime();
  clockReadCount++;
  if (clockReadCount >= BUSY_WAIT_READ_COUNT) {
    const realTime = getRealTime();
    if (clockReadCount > BUSY_WAIT_READ_COUNT) virtualTime += realTime - realTimeAtLastRead;
    realTimeAtLastRead = realTime;
  }
  return virtualTime;
}
function moveVirtualTimeTo(time) {
  virtualTime = max(virtualTime, time);
  clockReadCount = 0;
}

// probes/page/hooks/timer-registry.js
var RECURRING_CHAIN_DEPTH = 3;
var MAX_AWAITED_DELAY_MS = 500;
var MAX_REPORTED_TIMER_COUNT = 32;
var MAX_CLOCK_DELAY_MS = 1e3;
var MAX_CLOCK_SOURCE_LENGTH = 80;
var soakdTimers = new SafeMap();
var runningTimer;
var lastSequenceNumber = 0;
function setRunningTimer(timer) {
  runningTimer = timer;
}
function allocateSequenceNumber() {
  return ++lastSequenceNumber;
}
function hasDelayParameter(kind) {
  return kind === "timeout" || kind === "interval";
}
function isRecurring(timer) {
  return timer.kind === "interval" || timer.chainDepth >= RECURRING_CHAIN_DEPTH;
}
function countTimers(predicate) {
  let count = 0;
  soakdTimers.forEach((timer) => {
    if (predicate(timer)) count++;
  });
  return count;
}
function getPendingWork(afterSequenceNumber) {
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
function countRecurringTimers() {
  const countsByName = new SafeMap();
  soakdTimers.forEach((timer) => {
    if (!hasDelayParameter(timer.kind) || timer.delayMs > MAX_CLOCK_DELAY_MS) return;
    const name = `${timer.delayMs} ms: ${sliceString(getFunctionSource(timer.callback), 0, MAX_CLOCK_SOURCE_LENGTH)}`;
    countsByName.set(name, (countsByName.get(name) ?? 0) + (isRecurring(timer) ? 1 : 0));
  });
  const entries = [];
  countsByName.forEach((count, name) => appendItem(entries, [name, count]));
  return entries;
}
function suspendTimers() {
  soakdTimers.forEach((timer) => {
    timer.isSuspended = timer.kind !== "frame";
  });
}
function drainTracedTimers(allocations) {
  soakdTimers.forEach((timer) => {
    if (timer.site) appendItem(allocations, { ...timer.site, isRooted: true });
    timer.site = void 0;
  });
}

// probes/page/hooks/resource-counters.js
var OBSERVER_CLASS_NAMES = ["MutationObserver", "ResizeObserver", "IntersectionObserver", "PerformanceObserver"];
var MAX_OBSERVED_TARGET_COUNT = 8;
var CLOSING_READY_STATE = 2;
var soakdResources = new SafeSet();
var TrackedInstance = class extends PrivateFieldInstaller {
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
    return typeof value === "object" && value && #resource in value ? value.#resource : void 0;
  }
};
function installResourceHooks() {
  for (const className of OBSERVER_CLASS_NAMES) trackObserverClass(className);
  trackInstances("Worker", "workers");
  updateResourceAfterCall("Worker", "terminate", markClosed);
  trackInstances("WebSocket", "sockets");
  trackInstances("EventSource", "sockets");
  trackInstances("AudioContext", "audio_contexts");
  updateResourceAfterCall("AudioContext", "close", markClosed);
}
function countResources() {
  const counts = {
    // On the virtual clock, short timeouts have been drained before this call, so every remaining one counts.
    intervals: countTimers((timer) => hasDelayParameter(timer.kind) && (isVirtualClock || isRecurring(timer))),
    frame_loops: countTimers((timer) => timer.kind === "frame")
  };
  soakdResources.forEach((resource) => {
    if (isResourceLive(resource)) counts[resource.metric] = (counts[resource.metric] ?? 0) + 1;
    else if (!resource.reference.deref()) soakdResources.delete(resource);
  });
  return counts;
}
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
    }
  });
}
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
function updateResourceAfterCall(className, methodName, updateResource) {
  hookMethod(
    /** @type {any} */
    window[className]?.prototype,
    methodName,
    (native, receiver, args) => {
      const result = apply(native, receiver, args);
      const resource = TrackedInstance.getResource(receiver);
      if (resource) {
        updateResource(resource, args[0]);
        const isInactiveObserver = resource.metric === "observers" && resource.observedTargets.size === 0;
        if (resource.isClosed || isInactiveObserver) soakdResources.delete(resource);
        else soakdResources.add(resource);
      }
      return result;
    }
  );
}
function markClosed(resource) {
  resource.isClosed = true;
}
function removeObservedTarget({ observedTargets }, target) {
  observedTargets.forEach((targetReference) => {
    const observedTarget = targetReference.deref();
    if (!observedTarget || observedTarget === target) observedTargets.delete(targetReference);
  });
}

// probes/page/hooks/shadow-roots.js
var MAX_TEXT_ELEMENT_COUNT = 500;
var queryFragment = uncurryThis(DocumentFragment.prototype.querySelectorAll);
var soakdShadowRoots = new SafeSet();
var ClosedShadowHost = class extends PrivateFieldInstaller {
  #root;
  /**
   * @param {object} host
   * @param {ShadowRoot} root
   */
  constructor(host, root) {
    super(host);
    this.#root = root;
  }
  /** @param {object} host */
  static getRoot(host) {
    return #root in host ? host.#root : void 0;
  }
};
function installShadowRootHooks() {
  hookMethod(Element.prototype, "attachShadow", (native, host, args) => {
    const isForcedOpen = isPinnedClock && args[0]?.mode === "closed";
    const root = apply(native, host, isForcedOpen ? [{ ...args[0], mode: "open" }] : args);
    if (isVirtualClock) soakdShadowRoots.add(new SafeWeakRef(root));
    if ((isForcedOpen || root.mode === "closed") && !ClosedShadowHost.getRoot(host)) new ClosedShadowHost(host, root);
    return root;
  });
  if (isPinnedClock) {
    hookAccessor(
      Element.prototype,
      "shadowRoot",
      "get",
      (native, host) => ClosedShadowHost.getRoot(host) ? null : apply(native, host, [])
    );
  }
  addListener(window, CLOSED_SHADOW_TEXT_QUERY_EVENT, handleClosedShadowTextQuery, true);
}
function handleClosedShadowTextQuery(event) {
  const root = ClosedShadowHost.getRoot(getComposedPath(event)[0]);
  if (root) sendToProbe(RESPONSE_EVENT, collectShadowText(root));
}
function collectShadowText(root) {
  const elements = queryFragment(root, ":not(style,script)");
  let text = "";
  for (let index = 0; index < elements.length && index < MAX_TEXT_ELEMENT_COUNT; index++) {
    const element = elements[index];
    const ownText = element.firstElementChild ? element.firstChild.nodeValue : element.textContent;
    text += ` ${ownText ?? ""} ${element.ariaLabel ?? ""} ${element.title ?? ""}`;
    const nestedRoot = element.shadowRoot ?? ClosedShadowHost.getRoot(element);
    if (nestedRoot) text += collectShadowText(nestedRoot);
  }
  return text;
}

// probes/page/hooks/animations.js
var getDocumentAnimations = uncurryThis(Document.prototype.getAnimations);
var getShadowRootAnimations = uncurryThis(ShadowRoot.prototype.getAnimations);
function advanceAllAnimations(durationMs) {
  advanceAnimations(getDocumentAnimations(document), durationMs);
  soakdShadowRoots.forEach((reference) => {
    const root = reference.deref();
    if (!root) soakdShadowRoots.delete(reference);
    else if (isAttached(root)) advanceAnimations(getShadowRootAnimations(root), durationMs);
  });
}
function advanceAnimations(animations, durationMs) {
  for (let index = 0; index < animations.length; index++) {
    const { playState, currentTime, playbackRate } = animations[index];
    if (playState === "running" && typeof currentTime === "number") {
      animations[index].currentTime = currentTime + durationMs * playbackRate;
    }
  }
}

// probes/page/hooks/timer-scheduler.js
var MAX_FRAMES_PER_ADVANCE = 20;
var ADVANCE_TIMEOUT_MS = 1500;
var FIRING_LIMIT_FACTOR = 4;
var IDLE_PERIOD_MS = 50;
var reportUncaughtError = reportError.bind(window);
var postPortMessage = uncurryThis(MessagePort.prototype.postMessage);
var remainingFiringCount = 0;
var resolveTaskWait = () => {
};
var taskChannel = isVirtualClock ? new MessageChannel() : void 0;
if (taskChannel) taskChannel.port1.onmessage = () => resolveTaskWait();
function startClockAdvance({ ms: durationMs, maxFirings }) {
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
function waitForNextTask() {
  return new NativePromise((resolve) => {
    resolveTaskWait = /** @type {() => void} */
    resolve;
    postPortMessage(taskChannel?.port2, 0);
  });
}
function isFrameLoop(timer) {
  return timer.kind === "frame" && isRecurring(timer);
}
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
  moveVirtualTimeTo(endTime + 1);
}
function getEarliestDueTime(nextFrameTime) {
  let earliestDueTime = Infinity;
  soakdTimers.forEach((timer) => {
    if (timer.isSuspended) return;
    const dueTime = isFrameLoop(timer) ? max(timer.dueTime, nextFrameTime) : timer.dueTime;
    earliestDueTime = min(earliestDueTime, dueTime);
  });
  return earliestDueTime;
}
async function fireTimersUntil(time, includesFrameLoops) {
  for (let isFirstPass = true; ; isFirstPass = false) {
    const dueEntries = [];
    soakdTimers.forEach((timer, key) => {
      const isThrottled = isRecurring(timer) && !isFirstPass || isFrameLoop(timer) && !includesFrameLoops;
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
function compareDueTimes(first, second) {
  return first.timer.dueTime - second.timer.dueTime;
}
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
  setRunningTimer(void 0);
}

// probes/page/hooks/timers.js
var FRAME_DURATION_MS = 16;
var MUTATION_DELIVERY_MS = 0.5;
var timerFunctions = (
  /** @type {any} */
  { __proto__: null }
);
var parentTimerFunctions;
var lastPreInputTimerEndTime = -Infinity;
function installTimerHooks() {
  shareTimerFunctions();
  hookTimerPair("timeout", "setTimeout", "clearTimeout");
  hookTimerPair("interval", "setInterval", "clearInterval");
  hookTimerPair("frame", "requestAnimationFrame", "cancelAnimationFrame");
  hookTimerPair("idle", "requestIdleCallback", "cancelIdleCallback");
}
function hasPreInputTimerJustRun() {
  return getRealTime() - lastPreInputTimerEndTime < MUTATION_DELIVERY_MS;
}
function shareTimerFunctions() {
  addListener(window, TIMER_FUNCTIONS_QUERY_EVENT, (event) => getEventDetail(event)(timerFunctions));
  if (!window.frameElement) return;
  const receiveFunctions = (functions) => {
    parentTimerFunctions = functions;
  };
  dispatchEventOn(window.parent, new NativeCustomEvent(TIMER_FUNCTIONS_QUERY_EVENT, { detail: receiveFunctions }));
}
function getTimerKey(kind, id) {
  return hasDelayParameter(kind) ? +id : `${kind}${id}`;
}
function hookTimerFunction(functionName, interceptor) {
  hookMethod(window, functionName, (native, receiver, args) => {
    if (parentTimerFunctions && receiver && receiver !== window) return apply(parentTimerFunctions[functionName], receiver, args);
    return interceptor(native, receiver, args);
  });
  timerFunctions[functionName] = /** @type {any} */
  window[functionName];
}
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
    site: runningTimer?.site
  };
}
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
      args[0] = /** @this {unknown} @param {unknown[]} callbackArgs */
      function(...callbackArgs) {
        if (kind !== "interval") soakdTimers.delete(getTimerKey(kind, id));
        setRunningTimer(timer);
        try {
          return apply(callback, this, callbackArgs);
        } finally {
          setRunningTimer(void 0);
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

// probes/page/hooks/virtual-clock.js
var formatDate = uncurryThis(Date.prototype.toString);
var parseDate = Date.parse;
function installVirtualClock() {
  const epochMs = settings.epochMs ?? Date.now();
  const getTimestamp = () => ceil(epochMs + getPageTime());
  hookMethod(Date, "now", getTimestamp);
  hookMethod(Performance.prototype, "now", getPageTime);
  hookClass("Date", {
    construct: (NativeDate, args, newTarget) => construct(NativeDate, args.length ? args : [getTimestamp()], newTarget),
    apply: (NativeDate) => formatDate(construct(NativeDate, [getTimestamp()]))
  });
  hookAccessor(Event.prototype, "timeStamp", "get", getPageTime);
  hookAccessor(Performance.prototype, "timeOrigin", "get", () => epochMs);
  hookAccessor(Intl.DateTimeFormat.prototype, "format", "get", (getFormat, formatter) => {
    const format = apply(getFormat, formatter, []);
    return (date = getTimestamp()) => format(date);
  });
  if (isPinnedClock) hookCookieExpiry(getTimestamp);
}
function hookCookieExpiry(getTimestamp) {
  hookAccessor(Document.prototype, "cookie", "set", (setCookie, receiver, args) => {
    let cookie = args[0];
    const expiryTimestamp = parseDate(execRegExp(/;\s*expires=([^;]+)/i, convertToString(cookie))?.[1]);
    if (expiryTimestamp >= 0 && !execRegExp(/;\s*max-age=/i, convertToString(cookie))) {
      cookie = `${cookie}; max-age=${ceil((expiryTimestamp - getTimestamp()) / 1e3)}`;
    }
    apply(setCookie, receiver, [cookie]);
  });
}

// probes/page/hooks/main.js
serveCommands({
  countRecurringTimers,
  countResources,
  evaluateReadiness,
  evaluateRules,
  getPendingWork,
  hasNavigateListener,
  hasPreInputTimerJustRun,
  listDevelopmentTools,
  startClockAdvance,
  suspendTimers,
  setTracing(isEnabled) {
    setTracing(isEnabled);
    if (isEnabled) installInsertionHooks();
  },
  takeLiveAllocations() {
    const allocations = takeTracedAllocations();
    drainTracedTimers(allocations);
    return allocations;
  }
});
seedRandomness(settings);
installCollectionListener();
installTimerHooks();
if (isVirtualClock) installVirtualClock();
installListenerHooks();
installShadowRootHooks();
installResourceHooks();
installHotReloadBlocker();
hookMethod(window, "print", () => {
});
})
