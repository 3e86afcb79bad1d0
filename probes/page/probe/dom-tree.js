// Traverses the page as one tree, through open shadow roots and same-origin frames.

/**
 * @param {Node} node
 * @returns {node is Element}
 */
export function isElement(node) {
  return node.nodeType === Node.ELEMENT_NODE;
}

/** @param {Element} element */
export function isHtmlOrBody({ localName }) {
  return localName === "html" || localName === "body";
}

/**
 * @param {Element} element
 * @returns {Document | null} Null unless `element` is a same-origin frame.
 */
export function getFrameDocument(element) {
  return element.localName === "iframe" ? /** @type {HTMLIFrameElement} */ (element).contentDocument : null;
}

/**
 * Returns the open shadow root or same-origin document that `element` hosts.
 * @param {Element} element
 */
export function getInnerRoot(element) {
  return element.shadowRoot ?? getFrameDocument(element);
}

/**
 * Returns the shadow host or frame element of `root`.
 * @param {Node} root
 * @returns {Element | null}
 */
export function getRootHost(root) {
  return /** @type {ShadowRoot} */ (root).host ?? /** @type {Document} */ (root).defaultView?.frameElement ?? null;
}

/** @param {Element} element */
export function getParentOrHost(element) {
  return element.parentElement ?? (element.parentNode && getRootHost(element.parentNode));
}

/**
 * Returns the parent in the flat tree, which is the slot for a slotted element.
 * @param {Element} element
 * @returns {Element | null}
 */
export function getFlatTreeParent(element) {
  return element.assignedSlot ?? getParentOrHost(element);
}

/**
 * Yields `element` and its flat tree ancestors, innermost first.
 * @param {Element | null} element
 */
export function* getInclusiveAncestors(element) {
  for (let ancestor = element; ancestor; ancestor = getFlatTreeParent(ancestor)) yield ancestor;
}

/**
 * @param {Element} element
 * @returns {Node[]} Empty unless `element` is a slot.
 */
export function getSlottedNodes(element) {
  return element.localName === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : [];
}

/**
 * Whether `element` or an ancestor matches any of `selectors`.
 * @param {Element} element
 * @param {string[]} selectors
 */
export function isWithinAny(element, selectors) {
  if (selectors.length === 0) return false;
  const selectorList = selectors.join(",");
  return getInclusiveAncestors(element).some((ancestor) => ancestor.matches(selectorList));
}

/**
 * Yields the matches in `root` before those in inner roots, so a caller that needs one match rarely searches those.
 * @param {string} selector
 * @param {Document | ShadowRoot} root
 * @returns {Generator<Element>}
 */
export function* queryAllDeep(selector, root = document) {
  yield* root.querySelectorAll(selector);
  for (const element of root.querySelectorAll("*")) {
    const innerRoot = getInnerRoot(element);
    if (innerRoot) yield* queryAllDeep(selector, innerRoot);
  }
}

export function getFocusedElement() {
  let focusedElement = document.activeElement ?? document.documentElement;
  while (true) {
    const innerElement = getInnerRoot(focusedElement)?.activeElement;
    if (!innerElement) return focusedElement;
    focusedElement = innerElement;
  }
}

/**
 * Whether `element` or its children are laid out, regardless of the `visibility` property.
 * @param {Element} element
 */
export function isRendered(element) {
  return element.checkVisibility() || getComputedStyle(element).display === "contents";
}

/** @param {Element} element */
export function isVisible(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

/** @param {Element} element */
export function isVisibleAndNotTransparent(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}
