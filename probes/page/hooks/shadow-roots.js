// Tracks shadow roots, including closed ones: the virtual clock advances their animations, and the safety filter reads
// their text.

import { CLOSED_SHADOW_TEXT_QUERY_EVENT, RESPONSE_EVENT } from "../events.js";
import { sendToProbe } from "./bridge.js";
import { SafeSet, SafeWeakRef, addListener, apply, getComposedPath, uncurryThis } from "./builtins.js";
import { hookAccessor, hookMethod } from "./interception.js";
import { PrivateFieldInstaller } from "./private-fields.js";
import { isPinnedClock, isVirtualClock } from "./settings.js";

const MAX_TEXT_ELEMENT_COUNT = 500;

const queryFragment = uncurryThis(DocumentFragment.prototype.querySelectorAll);

/**
 * The shadow roots whose animations the virtual clock advances. The set is empty on the real clock.
 * @type {Set<WeakRef<ShadowRoot>>}
 */
export const soakdShadowRoots = new SafeSet();

/** Stores a closed shadow root on its host. */
class ClosedShadowHost extends PrivateFieldInstaller {
  #root;

  /**
   * @param {object} host
   * @param {ShadowRoot} root
   */
  constructor(host, root) {
    super(host);
    this.#root = root;
  }

  /** @param {object} host */
  static getRoot(host) {
    return #root in host ? host.#root : undefined;
  }
}

export function installShadowRootHooks() {
  hookMethod(Element.prototype, "attachShadow", (native, host, args) => {
    // For a screenshot, the probe needs access to freeze animations. `host.shadowRoot` is still null for the page.
    const isForcedOpen = isPinnedClock && args[0]?.mode === "closed";
    const root = apply(native, host, isForcedOpen ? [{ ...args[0], mode: "open" }] : args);
    if (isVirtualClock) soakdShadowRoots.add(new SafeWeakRef(root));
    if ((isForcedOpen || root.mode === "closed") && !ClosedShadowHost.getRoot(host)) new ClosedShadowHost(host, root);
    return root;
  });

  if (isPinnedClock) {
    hookAccessor(Element.prototype, "shadowRoot", "get", (native, host) =>
      ClosedShadowHost.getRoot(host) ? null : apply(native, host, []),
    );
  }

  addListener(window, CLOSED_SHADOW_TEXT_QUERY_EVENT, handleClosedShadowTextQuery, true);
}

/** @param {Event} event */
function handleClosedShadowTextQuery(event) {
  const root = ClosedShadowHost.getRoot(getComposedPath(event)[0]);
  if (root) sendToProbe(RESPONSE_EVENT, collectShadowText(root));
}

/**
 * Concatenates the text, `aria-label` and `title` of the elements in `root` and in its nested shadow roots.
 * @param {ShadowRoot} root
 * @returns {string}
 */
function collectShadowText(root) {
  const elements = queryFragment(root, ":not(style,script)");
  let text = "";
  for (let index = 0; index < elements.length && index < MAX_TEXT_ELEMENT_COUNT; index++) {
    const element = elements[index];
    const ownText = element.firstElementChild ? element.firstChild.nodeValue : element.textContent;
    text += ` ${ownText ?? ""} ${element.ariaLabel ?? ""} ${element.title ?? ""}`;
    const nestedRoot = element.shadowRoot ?? ClosedShadowHost.getRoot(element);
    if (nestedRoot) text += collectShadowText(nestedRoot);
  }
  return text;
}
