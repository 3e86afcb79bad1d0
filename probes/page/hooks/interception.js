// Intercepts built-in functions with proxies, which keep the original's `name` and `length`. The realm script makes a
// proxy's `toString()` match that of the native function.

import { NativeProxy, defineProperty, getOwnPropertyDescriptor } from "./builtins.js";

/** @typedef {(native: Function, receiver: any, args: any[]) => unknown} CallInterceptor */

/**
 * Does nothing if `owner` or its method does not exist.
 * @param {any} owner
 * @param {string} methodName
 * @param {CallInterceptor} interceptor
 */
export function hookMethod(owner, methodName, interceptor) {
  if (!owner?.[methodName]) return;
  owner[methodName] = new NativeProxy(owner[methodName], /** @type {any} */ ({ __proto__: null, apply: interceptor }));
}

/**
 * @param {object} owner
 * @param {string} propertyName
 * @param {"get" | "set"} accessorKind
 * @param {CallInterceptor} interceptor
 */
export function hookAccessor(owner, propertyName, accessorKind, interceptor) {
  const descriptor = getOwnPropertyDescriptor(owner, propertyName) ?? {};
  hookMethod(descriptor, accessorKind, interceptor);
  defineProperty(owner, propertyName, descriptor);
}

/**
 * Does nothing if the global class does not exist.
 * @param {string} className
 * @param {ProxyHandler<Function>} traps
 */
export function hookClass(className, traps) {
  const globals = /** @type {any} */ (window);
  if (!globals[className]) return;
  globals[className] = new NativeProxy(globals[className], /** @type {any} */ ({ __proto__: null, ...traps }));
  globals[className].prototype.constructor = globals[className];
}
