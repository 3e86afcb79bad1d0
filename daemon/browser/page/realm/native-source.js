/**
 * Makes `toString` print a hooked built-in with its name.
 *
 * A callable Proxy prints as native code with no name. Libraries interpret that as a patched built-in and bypass it.
 * The patch is stateless, so it also works on the hooks of another window.
 */
export function patchFunctionToString() {
  const ANONYMOUS_NATIVE_SOURCE = "function () { [native code] }";
  const { apply, getOwnPropertyDescriptor } = Reflect;
  const { startsWith } = String.prototype;

  /**
   * @param {Function} nativeToString
   * @param {Function} receiver
   * @param {unknown[]} args
   */
  function getSource(nativeToString, receiver, args) {
    const source = apply(nativeToString, receiver, args);
    if (source !== ANONYMOUS_NATIVE_SOURCE) return source;
    const name = getOwnPropertyDescriptor(receiver, "name")?.value;
    if (typeof name !== "string" || apply(startsWith, name, ["bound "])) return source;
    return `function ${name}() { [native code] }`;
  }

  const handler = /** @type {any} */ ({ __proto__: null, apply: getSource });
  Function.prototype.toString = new Proxy(Function.prototype.toString, handler);
}
