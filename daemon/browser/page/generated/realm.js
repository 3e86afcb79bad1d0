/* Generated from daemon/browser/page/realm/main.js by `node scripts/lint/bundle.js`. Do not edit. */
(function () {
"use strict";
// daemon/browser/page/realm/native-source.js
function patchFunctionToString() {
  const ANONYMOUS_NATIVE_SOURCE = "function () { [native code] }";
  const { apply, getOwnPropertyDescriptor } = Reflect;
  const { startsWith } = String.prototype;
  function getSource(nativeToString, receiver, args) {
    const source = apply(nativeToString, receiver, args);
    if (source !== ANONYMOUS_NATIVE_SOURCE) return source;
    const name = getOwnPropertyDescriptor(receiver, "name")?.value;
    if (typeof name !== "string" || apply(startsWith, name, ["bound "])) return source;
    return `function ${name}() { [native code] }`;
  }
  const handler = (
    /** @type {any} */
    { __proto__: null, apply: getSource }
  );
  Function.prototype.toString = new Proxy(Function.prototype.toString, handler);
}

// daemon/browser/page/realm/realm.js
function captureRealm(settings) {
  const scope = (
    /** @type {any} */
    globalThis
  );
  const binding = scope[settings.bindingName];
  if (!binding) return void 0;
  delete scope[settings.bindingName];
  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const { stringify } = JSON;
  const NativeProxy = Proxy;
  function createProxy(nativeFunction, trap) {
    return new NativeProxy(
      nativeFunction,
      /** @type {any} */
      { __proto__: null, apply: trap }
    );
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
      const getter = (
        /** @type {Function} */
        getOwnPropertyDescriptor(owner, name)?.get
      );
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
    }
  };
}

// daemon/browser/page/realm/response-monitor.js
var MAX_JSON_LENGTH = 64 * 1024;
var MAX_TOKEN_FIELD_COUNT = 8;
var BODY_MEMBERS_BY_CLASS = {
  Response: ["arrayBuffer", "blob", "body", "bytes", "formData", "json", "text"],
  XMLHttpRequest: ["response", "responseText", "responseXML"]
};
function reportTokens({ apply, stringify, reportEvent, installHook }) {
  const TOKEN_FIELD_PATTERN = /"[\w-]{0,32}(?:token|secret|password|jwt|key|auth|session|session_?id|csrf|access|refresh|ticket)"\s*:\s*"[^"]{8,}"/gi;
  const { exec } = RegExp.prototype;
  const { then } = Promise.prototype;
  function reportFieldsInJson(json) {
    if (typeof json !== "string" || json.length > MAX_JSON_LENGTH) return;
    let text = "";
    TOKEN_FIELD_PATTERN.lastIndex = 0;
    for (let fieldCount = 0; fieldCount < MAX_TOKEN_FIELD_COUNT; fieldCount++) {
      const match = apply(exec, TOKEN_FIELD_PATTERN, [json]);
      if (!match) break;
      text += match[0];
    }
    if (text) reportEvent({ kind: "token_fields", text: text.toWellFormed() });
  }
  function reportFieldsInValue(value) {
    try {
      reportFieldsInJson(stringify(value));
    } catch {
    }
    return value;
  }
  installHook(JSON, "parse", (nativeParse, receiver, args) => {
    reportFieldsInJson(args[0]);
    return apply(nativeParse, receiver, args);
  });
  installHook(Response.prototype, "json", (nativeJson, response, args) => {
    const promise = apply(nativeJson, response, args);
    return apply(then, promise, [reportFieldsInValue]);
  });
}
function reportSimulatedReads({ scope, settings, apply, reportEvent, captureGetter, installHook }) {
  if (settings.simulatedStatusText === null) return;
  for (const [className, memberNames] of Object.entries(BODY_MEMBERS_BY_CLASS)) {
    if (!scope[className]) continue;
    const { prototype } = scope[className];
    const getStatusText = captureGetter(prototype, "statusText");
    for (const memberName of memberNames) {
      installHook(prototype, memberName, (nativeMember, response, args) => {
        const result = apply(nativeMember, response, args);
        if (getStatusText(response) === settings.simulatedStatusText) reportEvent({ kind: "content_exposed" });
        return result;
      });
    }
  }
}

// daemon/browser/page/realm/socket-guard.js
var MAX_TEXT_LENGTH = 256 * 1024;
var MAX_BINARY_LENGTH = 64;
var READY_STATE_OPEN = 1;
var NIBBLE_LETTERS = "abcdefghijklmnop";
var LOOPBACK_HOST_PATTERN = /^(localhost|.+\.localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1\])$/;
function createOriginPredicate({ origins, includesLoopback }) {
  const NativeURL = URL;
  return (socketUrl) => {
    const { hostname, origin } = new NativeURL(socketUrl, location.href);
    if (includesLoopback && LOOPBACK_HOST_PATTERN.test(hostname)) return true;
    return origins.includes(origin.replace(/^ws/, "http"));
  };
}
function guardSocketMessages({ scope, settings, apply, reportEvent, captureGetter, installHook }) {
  if (!scope.WebSocket) return;
  const NativeBlob = Blob;
  const NativePromise = Promise;
  const NativeUint8Array = Uint8Array;
  const NativeWritableStream = WritableStream;
  const { isView } = ArrayBuffer;
  const { addEventListener } = EventTarget.prototype;
  const { get: getEntry, set: setEntry } = WeakMap.prototype;
  const { then } = Promise.prototype;
  const isWritableUrl = createOriginPredicate(settings.writableOrigins);
  const getDetail = captureGetter(CustomEvent.prototype, "detail");
  const getUrl = captureGetter(WebSocket.prototype, "url");
  const getReadyState = captureGetter(WebSocket.prototype, "readyState");
  const getByteLength = captureGetter(ArrayBuffer.prototype, "byteLength");
  const soakdAuthorizationCallbacks = (
    /** @type {any} */
    { __proto__: null }
  );
  const soakdSockets = /* @__PURE__ */ new WeakMap();
  let lastId = 0;
  function getSocketState(socket) {
    if (!apply(getEntry, soakdSockets, [socket])) {
      apply(setEntry, soakdSockets, [socket, { id: ++lastId, pendingMessageCount: 0 }]);
    }
    return apply(getEntry, soakdSockets, [socket]);
  }
  function copyData(data) {
    if (data instanceof NativeBlob) return data;
    if (isView(data)) return new NativeUint8Array(new NativeUint8Array(data.buffer, data.byteOffset, data.byteLength));
    try {
      getByteLength(data);
    } catch {
      return `${data}`;
    }
    return new NativeUint8Array(new NativeUint8Array(data));
  }
  function encodeAsText(data) {
    if (typeof data === "string") return data.length <= MAX_TEXT_LENGTH ? data.toWellFormed() : null;
    if (!(data instanceof NativeUint8Array) || data.length > MAX_BINARY_LENGTH) return null;
    let text = "binary ";
    for (let index = 0; index < data.length; index++) {
      text += NIBBLE_LETTERS[data[index] >> 4] + NIBBLE_LETTERS[data[index] & 15];
    }
    return text;
  }
  function handleAuthorization(event) {
    const { id, isAllowed, isExposed: mayDependOnResponse } = getDetail(event);
    const callback = soakdAuthorizationCallbacks[id];
    delete soakdAuthorizationCallbacks[id];
    if (mayDependOnResponse) reportEvent({ kind: "content_exposed" });
    callback?.(isAllowed);
  }
  function requestAuthorization(socket, url, data, callback) {
    apply(addEventListener, scope, [settings.verdictEventType, handleAuthorization]);
    const id = isWritableUrl(url) ? null : ++lastId;
    const message = { url, socketId: getSocketState(socket).id, text: encodeAsText(data) };
    reportEvent({ kind: "socket_message", id, message });
    if (id === null) callback(true);
    else soakdAuthorizationCallbacks[id] = callback;
  }
  installHook(WebSocket.prototype, "send", (nativeSend, socket, args) => {
    if (getReadyState(socket) !== READY_STATE_OPEN || !args.length) return apply(nativeSend, socket, args);
    const state = getSocketState(socket);
    if (state.deferredClose) return void 0;
    const data = copyData(args[0]);
    state.pendingMessageCount++;
    return requestAuthorization(socket, getUrl(socket), data, (isAllowed) => {
      if (isAllowed && getReadyState(socket) === READY_STATE_OPEN) apply(nativeSend, socket, [data]);
      state.pendingMessageCount--;
      if (state.pendingMessageCount === 0) state.deferredClose?.();
    });
  });
  installHook(WebSocket.prototype, "close", (nativeClose, socket, args) => {
    const state = getReadyState(socket) === READY_STATE_OPEN ? getSocketState(socket) : void 0;
    if (state?.pendingMessageCount) state.deferredClose ??= () => apply(nativeClose, socket, args);
    else apply(nativeClose, socket, args);
  });
  function guardWritableStream(socket, url, writable) {
    const writer = writable.getWriter();
    return new NativeWritableStream({
      start(controller) {
        apply(then, writer.closed, [void 0, (error) => controller.error(error)]);
      },
      async write(chunk) {
        const data = copyData(chunk);
        const isAllowed = await new NativePromise((resolve) => requestAuthorization(socket, url, data, resolve));
        if (isAllowed) await writer.write(data);
      },
      close: () => writer.close(),
      abort: (reason) => writer.abort(reason)
    });
  }
  if (scope.WebSocketStream) {
    const getStreamUrl = captureGetter(scope.WebSocketStream.prototype, "url");
    installHook(scope.WebSocketStream.prototype, "opened", (nativeGetter, socket) => {
      const guardOpenInfo = (openInfo) => ({
        ...openInfo,
        writable: guardWritableStream(socket, getStreamUrl(socket), openInfo.writable)
      });
      const opened = apply(nativeGetter, socket, []);
      const state = getSocketState(socket);
      state.guardedOpenedPromise ??= apply(then, opened, [guardOpenInfo]);
      return state.guardedOpenedPromise;
    });
  }
}
function guardSocketConnections({ scope, settings, reportEvent }) {
  if (!settings.connectableOrigins) return;
  const isConnectableUrl = createOriginPredicate(settings.connectableOrigins);
  const NativeURL = URL;
  const NativeError = Error;
  const { construct } = Reflect;
  for (const className of ["WebSocket", "WebSocketStream"]) {
    if (!scope[className]) continue;
    const guardedClass = new Proxy(scope[className], {
      construct(NativeClass, args, newTarget) {
        if (isConnectableUrl(args[0])) return construct(NativeClass, args, newTarget);
        reportEvent({ kind: "socket_blocked", url: new NativeURL(args[0], location.href).href });
        throw new NativeError("soakd blocked this WebSocket");
      }
    });
    scope[className].prototype.constructor = guardedClass;
    scope[className] = guardedClass;
  }
}

// daemon/browser/page/realm/main.js
function installRealm(settings) {
  const realm = captureRealm(settings);
  if (!realm || !realm.scope.Response) return;
  guardSocketMessages(realm);
  guardSocketConnections(realm);
  reportTokens(realm);
  reportSimulatedReads(realm);
  if (realm.scope.document) reportCryptoUse(realm);
  patchFunctionToString();
}
function reportCryptoUse({ scope, apply, reportEvent, installHook }) {
  let isReported = false;
  for (const methodName of ["getRandomValues", "randomUUID"]) {
    installHook(scope.Crypto?.prototype, methodName, (nativeMethod, receiver, args) => {
      if (!isReported) reportEvent({ kind: "crypto_used" });
      isReported = true;
      return apply(nativeMethod, receiver, args);
    });
  }
}
return {
  installRealm
};
})
