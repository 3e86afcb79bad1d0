/** Runs in the page. Defines `soakdCountResources`, which counts what Chrome's metrics omit without retaining it. */
function installCounters() {
  const globalObject = /** @type {any} */ (window);

  const pendingTimerIds = new Set();
  const pendingFrameIds = new Set();
  const timerApis = [
    { pendingIds: pendingTimerIds, scheduleName: "setTimeout", cancelName: "clearTimeout" },
    { pendingIds: pendingTimerIds, scheduleName: "setInterval", cancelName: "clearInterval" },
    { pendingIds: pendingFrameIds, scheduleName: "requestAnimationFrame", cancelName: "cancelAnimationFrame" },
  ];
  for (const { pendingIds, scheduleName, cancelName } of timerApis) {
    const nativeSchedule = globalObject[scheduleName];
    const nativeCancel = globalObject[cancelName];
    globalObject[cancelName] = (/** @type {unknown} */ id) => {
      pendingIds.delete(id);
      return nativeCancel(id);
    };
    globalObject[scheduleName] = (/** @type {any} */ callback, /** @type {unknown[]} */ ...args) => {
      if (typeof callback !== "function") return nativeSchedule(callback, ...args);
      const runOnce = (/** @type {unknown[]} */ ...callbackArgs) => {
        pendingIds.delete(id);
        return callback(...callbackArgs);
      };
      const id = nativeSchedule(scheduleName === "setInterval" ? callback : runOnce, ...args);
      pendingIds.add(id);
      return id;
    };
  }

  /** @type {{ metric: string, reference: WeakRef<any> }[]} */
  let instances = [];
  const closedInstances = new WeakSet();

  /**
   * @param {string} metric
   * @param {string} className
   */
  function trackInstances(metric, className) {
    const NativeClass = globalObject[className];
    for (const methodName of ["disconnect", "unobserve", "terminate", "close"]) {
      if (!NativeClass.prototype[methodName]) continue;
      NativeClass.prototype[methodName] = new Proxy(NativeClass.prototype[methodName], {
        apply(method, instance, args) {
          closedInstances.add(instance);
          return Reflect.apply(method, instance, args);
        },
      });
    }
    globalObject[className] = new Proxy(NativeClass, {
      construct(constructor, args, newTarget) {
        const instance = Reflect.construct(constructor, args, newTarget);
        instances.push({ metric, reference: new WeakRef(instance) });
        return instance;
      },
    });
  }

  const classNamesByMetric = {
    observers: ["MutationObserver", "ResizeObserver", "IntersectionObserver", "PerformanceObserver"],
    workers: ["Worker"],
    sockets: ["WebSocket", "EventSource"],
    audio_contexts: ["AudioContext"],
  };
  for (const [metric, classNames] of Object.entries(classNamesByMetric)) {
    for (const className of classNames) trackInstances(metric, className);
  }

  globalObject.soakdCountResources = () => {
    instances = instances.filter(({ reference }) => reference.deref() && !closedInstances.has(reference.deref()));
    /** @type {Record<string, number>} */
    const counts = { intervals: pendingTimerIds.size, frame_loops: pendingFrameIds.size };
    for (const metric of Object.keys(classNamesByMetric)) {
      counts[metric] = instances.filter((instance) => instance.metric === metric).length;
    }
    return counts;
  };
}
