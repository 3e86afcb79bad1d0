// The page may overwrite any built-in before a hook is called, so the hooks use the references that are captured here.

export const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
export const { parse: parseJson, stringify: stringifyJson } = JSON;
export const { ceil, max, min } = Math;
export const {
  CustomEvent: NativeCustomEvent,
  Error: NativeError,
  Promise: NativePromise,
  Proxy: NativeProxy,
  String: convertToString,
} = window;

/**
 * Converts `method` to a function that takes its receiver as the first argument.
 * @param {Function} method
 * @returns {(receiver: unknown, ...args: any[]) => any}
 */
export function uncurryThis(method) {
  return (receiver, ...args) => apply(method, receiver, args);
}

/**
 * @param {object} prototype
 * @param {string} propertyName
 */
export function uncurryGetter(prototype, propertyName) {
  return uncurryThis(/** @type {Function} */ (getOwnPropertyDescriptor(prototype, propertyName)?.get));
}

/**
 * Creates a subclass with its own copy of each method, which changes to `Base.prototype` do not affect.
 * @template {new (...args: any[]) => object} T
 * @param {T} Base
 * @returns {T}
 */
function createSafeSubclass(Base) {
  const SafeSubclass = class extends Base {};
  for (const key of Reflect.ownKeys(Base.prototype)) {
    defineProperty(SafeSubclass.prototype, key, getOwnPropertyDescriptor(Base.prototype, key) ?? {});
  }
  return SafeSubclass;
}

export const SafeMap = createSafeSubclass(Map);
export const SafeSet = createSafeSubclass(Set);
export const SafeWeakMap = createSafeSubclass(WeakMap);
export const SafeWeakRef = createSafeSubclass(WeakRef);

export const addListener = uncurryThis(EventTarget.prototype.addEventListener);
export const dispatchEventOn = uncurryThis(EventTarget.prototype.dispatchEvent);
export const getComposedPath = uncurryThis(Event.prototype.composedPath);
export const getEventDetail = uncurryGetter(CustomEvent.prototype, "detail");
export const isConnected = uncurryGetter(Node.prototype, "isConnected");
export const execRegExp = uncurryThis(RegExp.prototype.exec);
export const sortArray = uncurryThis(Array.prototype.sort);
export const sliceString = uncurryThis(String.prototype.slice);
export const getFunctionSource = uncurryThis(Function.prototype.toString);

/** `performance.now()` on the real clock. */
export const getRealTime = performance.now.bind(performance);

const { userActivation } = navigator;
const getHasBeenActive = uncurryGetter(UserActivation.prototype, "hasBeenActive");

/** @returns {boolean} Whether this window has received any input. */
export function hasReceivedInput() {
  return getHasBeenActive(userActivation);
}

/**
 * Equivalent to `array.push(item)`.
 * @template T
 * @param {T[]} array
 * @param {T} item
 */
export function appendItem(array, item) {
  array[array.length] = item;
}

/**
 * Whether `value` is this window or a node in a document.
 * @param {unknown} value
 * @returns {boolean}
 */
export function isAttached(value) {
  try {
    return value === window || isConnected(value);
  } catch {
    return false;
  }
}
