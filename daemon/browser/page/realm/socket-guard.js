// The DevTools protocol cannot intercept WebSocket messages, so each one is queued here until soakd allows or blocks it.

/** @import { OriginSet, Realm } from "./realm.js" */

/** @typedef {string | Blob | Uint8Array} MessageData */
/** @typedef {(isAllowed: boolean) => void} AuthorizationCallback */

/**
 * @typedef {object} SocketState
 * @property {number} id
 * @property {number} pendingMessageCount The number of messages that are waiting for authorization.
 * @property {() => void} [deferredClose] The page's `close()` call, which waits for the pending messages.
 * @property {Promise<unknown>} [guardedOpenedPromise] The replacement of a `WebSocketStream`'s `opened` promise.
 */

const MAX_TEXT_LENGTH = 256 * 1024;
const MAX_BINARY_LENGTH = 64;
const READY_STATE_OPEN = 1;
/** Encodes bytes without digits, because the heartbeat detection treats a word with digits as a variable. */
const NIBBLE_LETTERS = "abcdefghijklmnop";
const LOOPBACK_HOST_PATTERN = /^(localhost|.+\.localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1\])$/;

/**
 * @param {OriginSet} originSet
 * @returns {(socketUrl: string) => boolean}
 */
function createOriginPredicate({ origins, includesLoopback }) {
  const NativeURL = URL;
  return (socketUrl) => {
    const { hostname, origin } = new NativeURL(socketUrl, location.href);
    if (includesLoopback && LOOPBACK_HOST_PATTERN.test(hostname)) return true;
    return origins.includes(origin.replace(/^ws/, "http"));
  };
}

/** @param {Realm} realm */
export function guardSocketMessages({ scope, settings, apply, reportEvent, captureGetter, installHook }) {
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

  // Heap analysis ignores the objects that a variable with the prefix `soakd` retains.
  /** @type {Record<number, AuthorizationCallback>} The callbacks, by message id. */
  const soakdAuthorizationCallbacks = /** @type {any} */ ({ __proto__: null });
  /** @type {WeakMap<object, SocketState>} */
  const soakdSockets = new WeakMap();
  let lastId = 0;

  /**
   * @param {object} socket
   * @returns {SocketState}
   */
  function getSocketState(socket) {
    if (!apply(getEntry, soakdSockets, [socket])) {
      apply(setEntry, soakdSockets, [socket, { id: ++lastId, pendingMessageCount: 0 }]);
    }
    return apply(getEntry, soakdSockets, [socket]);
  }

  /**
   * The page may reuse its buffer as soon as `send` returns.
   * @param {any} data
   * @returns {MessageData}
   */
  function copyData(data) {
    if (data instanceof NativeBlob) return data;
    if (isView(data)) return new NativeUint8Array(new NativeUint8Array(data.buffer, data.byteOffset, data.byteLength));
    try {
      // Throws unless `data` is an ArrayBuffer, of any realm.
      getByteLength(data);
    } catch {
      return `${data}`;
    }
    return new NativeUint8Array(new NativeUint8Array(data));
  }

  /**
   * Returns null for a Blob, and for data that is too large to classify.
   * @param {MessageData} data
   */
  function encodeAsText(data) {
    if (typeof data === "string") return data.length <= MAX_TEXT_LENGTH ? data.toWellFormed() : null;
    if (!(data instanceof NativeUint8Array) || data.length > MAX_BINARY_LENGTH) return null;
    let text = "binary ";
    for (let index = 0; index < data.length; index++) {
      text += NIBBLE_LETTERS[data[index] >> 4] + NIBBLE_LETTERS[data[index] & 15];
    }
    return text;
  }

  /** @param {Event} event */
  function handleAuthorization(event) {
    const { id, isAllowed, isExposed: mayDependOnResponse } = getDetail(event);
    const callback = soakdAuthorizationCallbacks[id];
    delete soakdAuthorizationCallbacks[id];
    // The exposure is reported only here, so that an error in the task that sent the message is not attributed to it.
    if (mayDependOnResponse) reportEvent({ kind: "content_exposed" });
    callback?.(isAllowed);
  }

  /**
   * Asks soakd whether `data` may be sent. The callbacks are called in the order of the requests.
   * @param {object} socket
   * @param {string} url
   * @param {MessageData} data
   * @param {AuthorizationCallback} callback
   */
  function requestAuthorization(socket, url, data, callback) {
    // Added for each message, because `document.open()` removes listeners.
    apply(addEventListener, scope, [settings.verdictEventType, handleAuthorization]);
    const id = isWritableUrl(url) ? null : ++lastId;
    const message = { url, socketId: getSocketState(socket).id, text: encodeAsText(data) };
    reportEvent({ kind: "socket_message", id, message });
    if (id === null) callback(true);
    else soakdAuthorizationCallbacks[id] = callback;
  }

  installHook(WebSocket.prototype, "send", (nativeSend, socket, args) => {
    // In any other state, the native method throws or discards the data.
    if (getReadyState(socket) !== READY_STATE_OPEN || !args.length) return apply(nativeSend, socket, args);
    const state = getSocketState(socket);
    if (state.deferredClose) return undefined;
    const data = copyData(args[0]);
    state.pendingMessageCount++;
    return requestAuthorization(socket, getUrl(socket), data, (isAllowed) => {
      if (isAllowed && getReadyState(socket) === READY_STATE_OPEN) apply(nativeSend, socket, [data]);
      state.pendingMessageCount--;
      if (state.pendingMessageCount === 0) state.deferredClose?.();
    });
  });

  installHook(WebSocket.prototype, "close", (nativeClose, socket, args) => {
    const state = getReadyState(socket) === READY_STATE_OPEN ? getSocketState(socket) : undefined;
    if (state?.pendingMessageCount) state.deferredClose ??= () => apply(nativeClose, socket, args);
    else apply(nativeClose, socket, args);
  });

  /**
   * Returns a stream that forwards only the allowed chunks to `writable`.
   * @param {object} socket
   * @param {string} url
   * @param {WritableStream} writable
   */
  function guardWritableStream(socket, url, writable) {
    const writer = writable.getWriter();
    return new NativeWritableStream({
      start(controller) {
        apply(then, writer.closed, [undefined, (/** @type {unknown} */ error) => controller.error(error)]);
      },
      async write(chunk) {
        const data = copyData(chunk);
        const isAllowed = await new NativePromise((resolve) => requestAuthorization(socket, url, data, resolve));
        if (isAllowed) await writer.write(data);
      },
      close: () => writer.close(),
      abort: (reason) => writer.abort(reason),
    });
  }

  if (scope.WebSocketStream) {
    const getStreamUrl = captureGetter(scope.WebSocketStream.prototype, "url");
    installHook(scope.WebSocketStream.prototype, "opened", (nativeGetter, socket) => {
      const guardOpenInfo = (/** @type {any} */ openInfo) => ({
        ...openInfo,
        writable: guardWritableStream(socket, getStreamUrl(socket), openInfo.writable),
      });
      const opened = apply(nativeGetter, socket, []);
      const state = getSocketState(socket);
      state.guardedOpenedPromise ??= apply(then, opened, [guardOpenInfo]);
      return state.guardedOpenedPromise;
    });
  }
}

/**
 * Blocks WebSocket connections to external origins, if the state forbids external requests.
 * @param {Realm} realm
 */
export function guardSocketConnections({ scope, settings, reportEvent }) {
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
      },
    });
    scope[className].prototype.constructor = guardedClass;
    scope[className] = guardedClass;
  }
}
