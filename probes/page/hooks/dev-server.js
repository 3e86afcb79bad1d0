// Detects development builds, and blocks hot reloads so that the app's code does not change during a walk.

import { addListener, construct, convertToString, execRegExp, hasReceivedInput, uncurryThis } from "./builtins.js";
import { hookClass } from "./interception.js";

const HOT_RELOAD_URL_PATTERN =
  /\/(_next\/(webpack-)?hmr|__webpack_hmr|sockjs-node|ng-cli-ws|livereload|rsbuild-hmr|__parcel_hmr)\b/;
const WEBPACK_MESSAGE_PATTERN = /^\{"type":"(hash|invalid|ok|still-ok|errors|warnings|static-changed|content-changed)"/;
const MAX_REACT_ELEMENT_COUNT = 50;

const stopImmediatePropagation = uncurryThis(Event.prototype.stopImmediatePropagation);

/**
 * Each function returns a truthy value if the page has a development build of that tool.
 * @type {Record<string, (globals: any) => unknown>}
 */
const DETECTORS_BY_TOOL = {
  Vite: () => document.querySelector("script[src*='/@vite/client']"),
  webpack: hasWebpackHotUpdates,
  React: () => [...document.querySelectorAll("body > * > *")].slice(0, MAX_REACT_ELEMENT_COUNT).some(hasReactDebugFiber),
  Vue: (globals) => globals.__VUE_HMR_RUNTIME__,
  Angular: (globals) => globals.ngDevMode,
  Lit: (globals) => globals.litIssuedWarnings,
};

export function installHotReloadBlocker() {
  for (const className of ["WebSocket", "EventSource"]) {
    hookClass(className, {
      construct(NativeClass, args, newTarget) {
        const socket = construct(NativeClass, args, newTarget);
        if (args[1] === "vite-hmr" || execRegExp(HOT_RELOAD_URL_PATTERN, socket.url)) {
          addListener(socket, "message", blockReloadMessage);
        } else if (execRegExp(/\/ws$/, socket.url) && hasWebpackHotUpdates()) {
          addListener(socket, "message", blockWebpackMessage);
        }
        return socket;
      },
    });
  }
}

export function listDevelopmentTools() {
  try {
    return Object.keys(DETECTORS_BY_TOOL).filter((tool) => DETECTORS_BY_TOOL[tool](window));
  } catch {
    // The page has replaced a built-in.
    return [];
  }
}

function hasWebpackHotUpdates() {
  return Object.keys(window).some((name) => /^(webpack|rspack)HotUpdate/.test(name));
}

/** @param {any} element */
function hasReactDebugFiber(element) {
  return Object.keys(element).some((key) => key.startsWith("__reactFiber") && "_debugOwner" in element[key]);
}

/**
 * Messages pass until the first input, because the server may need a reload to finish starting.
 * @param {Event} event
 */
function blockReloadMessage(event) {
  if (hasReceivedInput()) stopImmediatePropagation(event);
}

/**
 * Many apps also use webpack's socket path, `/ws`, so the message's content is checked.
 * @param {MessageEvent} event
 */
function blockWebpackMessage(event) {
  if (execRegExp(WEBPACK_MESSAGE_PATTERN, convertToString(event.data)) && hasWebpackHotUpdates()) blockReloadMessage(event);
}
