/* Generated from probes/page/collection-tracer/main.js by `node scripts/lint/bundle.js`. Do not edit. */
(function () {
"use strict";
// probes/page/events.js
var COLLECTION_INSERT_EVENT = "soakd:collection-insert";

// probes/page/collection-tracer/main.js
function reportInsertion() {
  dispatchEvent(new Event(COLLECTION_INSERT_EVENT));
}
function traceCollection(collection) {
  const prototype = Object.getPrototypeOf(collection);
  if (collection instanceof Set || collection instanceof Map || collection instanceof WeakMap) {
    const methodName = collection instanceof Set ? "add" : "set";
    Object.defineProperty(collection, methodName, {
      value(...args) {
        reportInsertion();
        return prototype[methodName].apply(collection, args);
      }
    });
    return;
  }
  const traps = {
    set(...args) {
      reportInsertion();
      return Reflect.set(...args);
    }
  };
  Object.setPrototypeOf(collection, new Proxy(Object.create(prototype), traps));
}
return {
  traceCollection
};
})
