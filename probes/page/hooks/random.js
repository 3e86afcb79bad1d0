// Exported tests embed this function too.

/**
 * Runs in the page, before its own scripts. Makes `Math.random`, and `crypto` if `seedsCrypto` is set, deterministic.
 * Its source is serialized for the page, so it must use nothing from an outer scope.
 * @param {{ seed: number, seedsCrypto?: boolean }} settings
 */
export function seedRandomness({ seed, seedsCrypto }) {
  // The page may overwrite these later.
  const { imul } = Math;
  const { apply } = Reflect;
  const ByteArray = Uint8Array;

  let generatorState = seed;

  function generateUint32() {
    generatorState = (generatorState + 0x9e3779b9) | 0;
    const firstRound = imul(generatorState ^ (generatorState >>> 16), 0x85ebca6b);
    const secondRound = imul(firstRound ^ (firstRound >>> 13), 0xc2b2ae35);
    return (secondRound ^ (secondRound >>> 16)) >>> 0;
  }

  /**
   * @param {any} owner
   * @param {string} methodName
   * @param {(native: Function, receiver: any, args: any[]) => unknown} interceptor
   */
  function replaceMethod(owner, methodName, interceptor) {
    if (!owner[methodName]) return;
    owner[methodName] = new Proxy(owner[methodName], /** @type {any} */ ({ __proto__: null, apply: interceptor }));
  }

  replaceMethod(Math, "random", () => ((generateUint32() >>> 5) * 2 ** 26 + (generateUint32() >>> 6)) / 2 ** 53);

  // Both `crypto` methods always advance the generator, so that `Math.random` does not depend on `seedsCrypto`.
  replaceMethod(Crypto.prototype, "getRandomValues", (native, receiver, args) => {
    const view = apply(native, receiver, args);
    const bytes = seedsCrypto ? new ByteArray(view.buffer, view.byteOffset, view.byteLength) : new ByteArray(view.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = generateUint32();
    return view;
  });

  replaceMethod(Crypto.prototype, "randomUUID", (native, receiver, args) => {
    const nativeId = apply(native, receiver, args);
    const template = "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx";
    let seededId = "";
    for (let index = 0; index < template.length; index++) {
      seededId += template[index] === "x" ? "0123456789abcdef"[generateUint32() & 15] : template[index];
    }
    return seedsCrypto ? seededId : nativeId;
  });
}
