// The built-ins and helpers that the hooks share. A hook runs after the page may have overwritten any built-in, so it
// uses only references that were captured when it was installed.

/**
 * @typedef {object} RealmSettings
 * @property {string} bindingName The name of the global function that sends an event to soakd.
 * @property {string} verdictEventType The type of the DOM event that allows or blocks a queued WebSocket message.
 * @property {string | null} simulatedStatusText The status text of simulated responses, or null if there are none.
 * @property {OriginSet} writableOrigins A WebSocket message to these origins needs no authorization.
 * @property {OriginSet | null} connectableOrigins If set, WebSockets may connect only to these origins.
 */

/** @typedef {{ origins: string[], includesLoopback: boolean }} OriginSet */
/** @typedef {(nativeFunction: Function, receiver: any, args: any[]) => unknown} ApplyTrap */
/** @typedef {NonNullable<ReturnType<typeof captureRealm>>} Realm */

/**
 * Returns undefined if the script has already run in this realm.
 * @param {RealmSettings} settings
 */
export function captureRealm(settings) {
  const scope = /** @type {any} */ (globalThis);
  const binding = scope[settings.bindingName];
  if (!binding) return undefined;
  delete scope[settings.bindingName];

  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const { stringify } = JSON;
  const NativeProxy = Proxy;

  /**
   * @param {Function} nativeFunction
   * @param {ApplyTrap} trap
   * @returns {any}
   */
  function createProxy(nativeFunction, trap) {
    return new NativeProxy(nativeFunction, /** @type {any} */ ({ __proto__: null, apply: trap }));
  }

  return {
    scope,
    settings,
    apply,
    stringify,
    /** @param {object} event A `RealmEvent` of `realm_script.rs`. */
    reportEvent(event) {
      binding(stringify({ __proto__: null, ...event }));
    },
    /**
     * Returns a function that calls the current getter of `owner[name]` on a receiver.
     * @param {object} owner
     * @param {string} name
     * @returns {(receiver: unknown) => any}
     */
    captureGetter(owner, name) {
      const getter = /** @type {Function} */ (getOwnPropertyDescriptor(owner, name)?.get);
      return (receiver) => apply(getter, receiver, []);
    },
    /**
     * Routes calls of the method or getter `owner[name]` through `trap`. Does nothing if this realm lacks it.
     * @param {any} owner
     * @param {string} name
     * @param {ApplyTrap} trap
     */
    installHook(owner, name, trap) {
      const descriptor = owner && getOwnPropertyDescriptor(owner, name);
      if (descriptor?.get) defineProperty(owner, name, { get: createProxy(descriptor.get, trap) });
      else if (descriptor) owner[name] = createProxy(descriptor.value, trap);
    },
  };
}
