// Instruments one growing collection, found in a heap snapshot, so that the hooks can record the code that inserts into it.

import { COLLECTION_INSERT_EVENT } from "../events.js";

function reportInsertion() {
  dispatchEvent(new Event(COLLECTION_INSERT_EVENT));
}

/**
 * Modifies `collection` permanently, so the page must be discarded afterwards.
 * @param {any} collection
 */
export function traceCollection(collection) {
  const prototype = Object.getPrototypeOf(collection);
  if (collection instanceof Set || collection instanceof Map || collection instanceof WeakMap) {
    const methodName = collection instanceof Set ? "add" : "set";
    Object.defineProperty(collection, methodName, {
      value(/** @type {unknown[]} */ ...args) {
        reportInsertion();
        return prototype[methodName].apply(collection, args);
      },
    });
    return;
  }
  // Assigning a key or index that an object does not have invokes the `set` trap of its prototype.
  /** @type {ProxyHandler<object>} */
  const traps = {
    set(...args) {
      reportInsertion();
      return Reflect.set(...args);
    },
  };
  Object.setPrototypeOf(collection, new Proxy(Object.create(prototype), traps));
}
