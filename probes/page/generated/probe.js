/* Generated from probes/page/isolated-world.js by `node scripts/lint/bundle.js`. Do not edit. */
(function (injectedSafetyFilter) {
"use strict";
// probes/page/probe/dom-tree.js
function isElement(node) {
  return node.nodeType === Node.ELEMENT_NODE;
}
function isHtmlOrBody({ localName }) {
  return localName === "html" || localName === "body";
}
function getFrameDocument(element) {
  return element.localName === "iframe" ? (
    /** @type {HTMLIFrameElement} */
    element.contentDocument
  ) : null;
}
function getInnerRoot(element) {
  return element.shadowRoot ?? getFrameDocument(element);
}
function getRootHost(root) {
  return (
    /** @type {ShadowRoot} */
    root.host ?? /** @type {Document} */
    root.defaultView?.frameElement ?? null
  );
}
function getParentOrHost(element) {
  return element.parentElement ?? (element.parentNode && getRootHost(element.parentNode));
}
function getFlatTreeParent(element) {
  return element.assignedSlot ?? getParentOrHost(element);
}
function* getInclusiveAncestors(element) {
  for (let ancestor = element; ancestor; ancestor = getFlatTreeParent(ancestor)) yield ancestor;
}
function getSlottedNodes(element) {
  return element.localName === "slot" ? (
    /** @type {HTMLSlotElement} */
    element.assignedNodes()
  ) : [];
}
function isWithinAny(element, selectors) {
  if (selectors.length === 0) return false;
  const selectorList = selectors.join(",");
  return getInclusiveAncestors(element).some((ancestor) => ancestor.matches(selectorList));
}
function* queryAllDeep(selector, root = document) {
  yield* root.querySelectorAll(selector);
  for (const element of root.querySelectorAll("*")) {
    const innerRoot = getInnerRoot(element);
    if (innerRoot) yield* queryAllDeep(selector, innerRoot);
  }
}
function getFocusedElement() {
  let focusedElement = document.activeElement ?? document.documentElement;
  while (true) {
    const innerElement = getInnerRoot(focusedElement)?.activeElement;
    if (!innerElement) return focusedElement;
    focusedElement = innerElement;
  }
}
function isRendered(element) {
  return element.checkVisibility() || getComputedStyle(element).display === "contents";
}
function isVisible(element) {
  return element.checkVisibility({ visibilityProperty: true });
}
function isVisibleAndNotTransparent(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

// probes/page/probe/roles.js
var CONTROL_ROLES = /* @__PURE__ */ new Set([
  "button",
  "checkbox",
  "combobox",
  "gridcell",
  "link",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "option",
  "radio",
  "searchbox",
  "slider",
  "spinbutton",
  "switch",
  "tab",
  "textbox",
  "treeitem"
]);
var ROLES_BY_INPUT_TYPE = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  file: "button",
  color: "button",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton"
};
function getControlRole(element) {
  const explicitRole = element.getAttribute("role")?.toLowerCase();
  if (explicitRole && CONTROL_ROLES.has(explicitRole)) return explicitRole;
  switch (element.localName) {
    case "button":
    case "summary":
      return "button";
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "input":
      return ROLES_BY_INPUT_TYPE[
        /** @type {HTMLInputElement} */
        element.type
      ] ?? "textbox";
    case "select":
      return "combobox";
    case "textarea":
      return "textbox";
    default:
      return (element.getAttribute("contenteditable") ?? "false") === "false" ? "" : "textbox";
  }
}
function hasControlRole(element) {
  return getControlRole(element) !== "";
}
function getClosestControl(element) {
  return getInclusiveAncestors(element).find(hasControlRole) ?? element;
}
function isDisabled(element) {
  return element.matches(":disabled,[aria-disabled=true]");
}

// probes/page/probe/accessible-name.js
var MAX_NAME_LENGTH = 60;
var MAX_TEXT_LENGTH = 400;
var MAX_NAMED_CHILD_COUNT = 4;
var labelCache = /* @__PURE__ */ new Map();
function normalizeWhitespace(text) {
  return text.replace(/\s+/g, " ").trim();
}
function collectTexts(root, isExcluded, maxTrimmedLength = MAX_TEXT_LENGTH) {
  const texts = [];
  let remainingBudget = MAX_TEXT_LENGTH;
  let trimmedLength = 0;
  function visitNode(node) {
    if (node.nodeType === Node.TEXT_NODE) {
      const text = (node.nodeValue ?? "").replace(/\s+/g, " ").slice(0, remainingBudget);
      remainingBudget -= text.length;
      trimmedLength += text.trim().length;
      texts.push(text);
      return;
    }
    if (!isElement(node)) return;
    remainingBudget--;
    const { localName } = node;
    if (localName === "style" || localName === "script" || localName === "textarea") return;
    if (node !== root) {
      if (isExcluded?.(node)) return;
      texts.push(node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? "");
    }
    const slottedNodes = getSlottedNodes(node);
    let slottedIndex = 0;
    let child = slottedNodes[0] ?? (node.shadowRoot ?? node).firstChild;
    while (child && remainingBudget > 0 && trimmedLength <= maxTrimmedLength) {
      visitNode(child);
      child = slottedNodes.length > 0 ? slottedNodes[++slottedIndex] : child.nextSibling;
    }
  }
  visitNode(root);
  return texts;
}
function findLabelElements(element, root) {
  if (!Reflect.has(element, "labels")) return [];
  const candidates = [element.closest("label:not([for])")];
  const id = element.getAttribute("id");
  if (id && root.getElementById?.(id) === element) {
    if (!labelCache.has(root)) {
      labelCache.set(root, Map.groupBy(root.querySelectorAll("label[for]"), (label) => label.getAttribute("for")));
      queueMicrotask(() => labelCache.clear());
    }
    candidates.push(...labelCache.get(root)?.get(id) ?? []);
  }
  return (
    /** @type {HTMLLabelElement[]} */
    candidates.filter((label) => label?.control === element)
  );
}
function getExplicitNames(element) {
  const input = (
    /** @type {HTMLInputElement} */
    element
  );
  const root = (
    /** @type {Document} */
    element.getRootNode()
  );
  const labelIds = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const isInputButton = element.localName === "input" && /^(button|submit|reset)$/.test(input.type);
  const names = [
    labelIds.map((id) => root.getElementById?.(id)?.textContent ?? "").join(" "),
    element.getAttribute("aria-label"),
    ...findLabelElements(element, root).map((label) => collectTexts(label, (descendant) => descendant === element).join(" ")),
    isInputButton ? input.value || input.type : "",
    element.getAttribute("alt")
  ];
  return names.map((name) => name ? normalizeWhitespace(name) : "").filter(Boolean);
}
function getNameFromContent(element) {
  const role = getControlRole(element);
  const isValueField = /^(textbox|searchbox|combobox|spinbutton)$/.test(role);
  const isContainer = role === "" && element.childElementCount > MAX_NAMED_CHILD_COUNT;
  if (isValueField || isContainer || isHtmlOrBody(element)) return "";
  const text = normalizeWhitespace(collectTexts(element).join(" "));
  return role || text.length <= MAX_NAME_LENGTH ? text : "";
}
function getAccessibleName(element) {
  const name = getExplicitNames(element)[0] || getNameFromContent(element) || element.getAttribute("title") || element.getAttribute("placeholder");
  return normalizeWhitespace(name ?? "").slice(0, MAX_NAME_LENGTH).toWellFormed();
}

// probes/page/probe/fingerprint.js
var TEST_ID_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
var ROOT_SEPARATOR = " >>> ";
var STABLE_IDENTIFIER_PATTERN = /^[a-z][a-z_-]{0,39}$/i;
var MAX_TEST_ID_LENGTH = 200;
function getTestId(element) {
  for (const attribute of TEST_ID_ATTRIBUTES) {
    const testId = element.getAttribute(attribute);
    if (testId) return testId.slice(0, MAX_TEST_ID_LENGTH).toWellFormed();
  }
  return "";
}
function getStableId(element) {
  return STABLE_IDENTIFIER_PATTERN.test(element.id) ? element.id : "";
}
function getTypeSelector(element) {
  const firstClass = /\S+/.exec(element.getAttribute("class") ?? "")?.[0] ?? "";
  return CSS.escape(element.localName) + (STABLE_IDENTIFIER_PATTERN.test(firstClass) ? `.${firstClass}` : "");
}
function getIndexOfType(element, indexCache) {
  const cachedIndex = indexCache.get(element);
  if (cachedIndex !== void 0) return cachedIndex;
  let index = 1;
  for (let sibling = element.previousElementSibling; sibling; sibling = sibling.previousElementSibling) {
    if (sibling.localName !== element.localName) continue;
    index += indexCache.get(sibling) ?? 1;
    if (indexCache.has(sibling)) break;
  }
  indexCache.set(element, index);
  return index;
}
function getElementPath(element, indexCache = /* @__PURE__ */ new Map()) {
  const root = (
    /** @type {Document} */
    element.getRootNode()
  );
  const segments = [];
  for (let ancestor = (
    /** @type {Element | null} */
    element
  ); ancestor; ancestor = ancestor.parentElement) {
    const id = ancestor.getAttribute("id") ?? "";
    if (STABLE_IDENTIFIER_PATTERN.test(id) && root.getElementById(id) === ancestor) {
      segments.unshift(`#${id}`);
      break;
    }
    const index = getIndexOfType(ancestor, indexCache);
    const selector = ancestor === element ? getTypeSelector(ancestor) : CSS.escape(ancestor.localName);
    segments.unshift(index > 1 ? `${selector}:nth-of-type(${index})` : selector);
    if (ancestor.localName === "body") break;
  }
  const host = getRootHost(root);
  const hostPrefix = host ? getElementPath(host, indexCache) + ROOT_SEPARATOR : "";
  return hostPrefix + segments.join(">");
}
function createTargetFingerprint(element) {
  return {
    test_id: getTestId(element),
    role: getControlRole(element),
    name: getAccessibleName(element),
    path: getElementPath(element)
  };
}

// probes/page/events.js
var REQUEST_EVENT = "soakd:request";
var RESPONSE_EVENT = "soakd:response";
var CLOCK_ADVANCED_EVENT = "soakd:clock-advanced";
var POINTER_HANDLER_QUERY_EVENT = "soakd:pointer-handler-query";
var CLOSED_SHADOW_TEXT_QUERY_EVENT = "soakd:closed-shadow-text-query";

// probes/page/probe/hooks-client.js
function callHooks(name, argument, view = window) {
  return dispatchRequest(new CustomEvent(REQUEST_EVENT, { detail: { name, argument } }), view, view);
}
function dispatchRequest(request, target, view) {
  let response;
  const storeResponse = (event) => {
    response = event.detail ?? void 0;
  };
  view.addEventListener(RESPONSE_EVENT, storeResponse);
  target.dispatchEvent(request);
  view.removeEventListener(RESPONSE_EVENT, storeResponse);
  return response;
}
function getClosedShadowText(host) {
  const request = new Event(CLOSED_SHADOW_TEXT_QUERY_EVENT, { composed: true });
  return dispatchRequest(request, host, host.ownerDocument.defaultView ?? window);
}
function hasPointerHandler(element) {
  return !element.dispatchEvent(new Event(POINTER_HANDLER_QUERY_EVENT, { composed: true, cancelable: true }));
}
function isSameOrigin(view) {
  return Object.getPrototypeOf(view) !== null;
}
function listSameOriginWindows(view = window) {
  const windows = [view];
  for (let index = 0; index < view.length; index++) {
    if (isSameOrigin(view[index])) windows.push(...listSameOriginWindows(view[index]));
  }
  return windows;
}
async function advanceSameOriginClocks(request) {
  for (const view of listSameOriginWindows().values().filter(isSameOrigin)) {
    const listenerController = new AbortController();
    const { signal } = listenerController;
    await new Promise((resolve) => {
      view.addEventListener(CLOCK_ADVANCED_EVENT, resolve, { signal });
      if (view !== window) view.addEventListener("pagehide", resolve, { signal });
      if (view.closed || !callHooks("startClockAdvance", request, view)) resolve(null);
    });
    listenerController.abort();
  }
}

// probes/page/probe/settings.js
var safetyFilter = injectedSafetyFilter;
var isInCrossOriginFrame = window !== top && frameElement === null;
var confineSelector = isInCrossOriginFrame ? null : safetyFilter.confineSelector;

// probes/page/probe/input-state.js
var inputState = {
  /** Whether the safety filter is bypassed, as it is for a user's own steps. */
  bypassesSafetyFilter: false,
  /** A cross-origin frame accepts input only after the parent's probe has resolved a target inside it. */
  isInputAuthorized: !isInCrossOriginFrame,
  hasWalkStarted: false,
  /**
   * While recording, receives each guarded event before the page can stop its propagation.
   * @type {((event: Event) => void) | null}
   */
  recorderListener: null
};

// probes/page/probe/labels.js
var MAX_LABEL_LENGTH = 80;
var WITHHELD_WORD_PATTERN = buildWordPattern(safetyFilter.unsafeWords);
function buildWordPattern(words) {
  const alternatives = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/ /g, "[\\s_-]*"));
  return new RegExp(`(?<![\\p{L}\\p{N}])(${alternatives.join("|") || "(?!)"})(?![\\p{L}\\p{N}])`, "iu");
}
function containsWithheldWord(text) {
  return WITHHELD_WORD_PATTERN.test(text);
}
function findWithheldWord(text) {
  return WITHHELD_WORD_PATTERN.exec(text)?.[0];
}
function isInteractive(element) {
  return hasControlRole(element) || element.localName === "label" || hasPointerHandler(element);
}
function hasPointerCursor(element) {
  return getComputedStyle(element).cursor === "pointer";
}
function createAncestorScan() {
  return { isProse: false, interactiveCache: /* @__PURE__ */ new Map() };
}
function collectLabels(element, scan = createAncestorScan()) {
  const labels = [...getExplicitNames(element), element.getAttribute("title") ?? ""];
  const role = getControlRole(element);
  if (role !== "textbox" && role !== "searchbox") {
    const texts = role ? collectTexts(element) : collectWrapperTexts(element, scan);
    labels.push(texts.join(" "), texts.join(""));
    labels.push(getGeneratedContent(element, "::before"), getGeneratedContent(element, "::after"));
  }
  return labels.filter(Boolean).map(normalizeLabel).filter(Boolean);
}
function normalizeLabel(label) {
  return normalizeWhitespace(label.normalize("NFKC").replace(/[\u00ad\u200b]/g, ""));
}
function getGeneratedContent(element, pseudoElement) {
  return /^"(.*)"/.exec(getComputedStyle(element, pseudoElement).content)?.[1] ?? "";
}
function collectWrapperTexts(element, scan) {
  const isExcluded = (descendant) => {
    const result = scan.interactiveCache.get(descendant) ?? isInteractive(descendant);
    scan.interactiveCache.set(descendant, result);
    return result;
  };
  if (hasPointerCursor(element)) return collectTexts(element, isExcluded);
  if (scan.isProse) return [];
  const texts = collectTexts(element, isExcluded, MAX_LABEL_LENGTH);
  scan.isProse = normalizeWhitespace(texts.join("")).length > MAX_LABEL_LENGTH;
  return scan.isProse ? [] : texts;
}

// probes/page/probe/dismiss-controls.js
var CLOSABLE_NOUNS = "dialog|modal|panel|window|menu|popup|popover|overlay|drawer|sidebar|preview|details|notification";
var CLOSE_BUTTON_LABEL_PATTERN = new RegExp(
  `^[\xD7\u2715\u2716x ]*(close( (this |the )?(${CLOSABLE_NOUNS}))?)?[\xD7\u2715\u2716x ]*(\\(?esc(ape)?\\)?)?$`,
  "i"
);
var CLOSE_WORD_PATTERN = /close/i;
var initialCloseButtonPaths = /* @__PURE__ */ new Set();
function isAllowedCloseButton(element, labels) {
  return safetyFilter.allowsDismiss && inputState.hasWalkStarted && labels.every((label) => CLOSE_BUTTON_LABEL_PATTERN.test(label) || !containsWithheldWord(label)) && !getInclusiveAncestors(element).some((ancestor) => ancestor.soakdIsPreexistingCloseButton) && !initialCloseButtonPaths.has(getElementPath(element));
}
function markInitialCloseButtons() {
  const indexCache = /* @__PURE__ */ new Map();
  for (const control of findVisibleCloseButtons(queryAllDeep("*"))) {
    control.soakdIsPreexistingCloseButton = true;
    initialCloseButtonPaths.add(getElementPath(control, indexCache));
  }
}
function markTimerOpenedCloseButtons(records) {
  if (!inputState.hasWalkStarted || !callHooks("hasPreInputTimerJustRun")) return;
  const revealedNodes = records.flatMap(
    ({ attributeName, target, addedNodes }) => attributeName === "hidden" || attributeName === "open" ? [target] : [...addedNodes]
  );
  for (const element of revealedNodes.filter(isElement)) {
    if (!CLOSE_WORD_PATTERN.test(element.outerHTML)) continue;
    for (const control of findVisibleCloseButtons([element, ...element.querySelectorAll("*")])) {
      control.soakdIsPreexistingCloseButton = true;
    }
  }
}
function* findVisibleCloseButtons(elements) {
  for (const element of elements) {
    if (!mayHaveCloseLabel(element)) continue;
    if (!collectLabels(element).some((label) => CLOSE_WORD_PATTERN.test(label) && CLOSE_BUTTON_LABEL_PATTERN.test(label))) continue;
    const control = getClosestControl(element);
    if (isVisible(control)) yield control;
  }
}
function mayHaveCloseLabel(element) {
  const attributeText = `${element.getAttribute("aria-label")} ${element.getAttribute("title")} ${element.getAttribute("alt")}`;
  return [...element.childNodes].some((node) => CLOSE_WORD_PATTERN.test(node.nodeValue ?? "")) || CLOSE_WORD_PATTERN.test(attributeText) || element.matches("input,[aria-labelledby]");
}

// probes/page/probe/hash.js
var FNV_OFFSET_BASIS = 2166136261;
var FNV_PRIME = 16777619;
function hashText(text, seed = FNV_OFFSET_BASIS) {
  let hash = seed;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), FNV_PRIME);
  return hash >>> 0;
}
function mixHash(hash) {
  return Math.imul(hash ^ hash >>> 15, 739982445) ^ hash >>> 7;
}

// probes/page/probe/screen-hash.js
var EMPTY_HASHES = { structureHash: 0, screenHash: 0 };
var STRUCTURE_ATTRIBUTE_PATTERN = /^(class|open|disabled|aria-(expanded|selected|pressed|checked|hidden))$/;
var IGNORED_ATTRIBUTE_PATTERN = /^(id|for|tabindex|aria-(controls|labelledby|describedby|activedescendant)|data-(focus|hover).*)$/;
var TRANSIENT_CLASS_PATTERN = /\S*(focus|hover)\S*/gi;
var mutationCount = 0;
var hasRespondedToInput = false;
var mutationObserver = new MutationObserver((records) => {
  hasRespondedToInput ||= listSameOriginWindows().some(isDispatchingInput);
  markTimerOpenedCloseButtons(records);
  records.forEach(invalidateHashes);
});
function isDispatchingInput({ event }) {
  return !!event?.isTrusted && event.type !== "message" && "view" in event;
}
function flushMutations() {
  mutationObserver.takeRecords().forEach(invalidateHashes);
  return mutationCount;
}
function handleFieldEdit(event) {
  hasRespondedToInput ||= event.isTrusted;
  invalidateHashes({ target: (
    /** @type {Node} */
    event.composedPath()[0]
  ), type: "attributes" });
}
function handleResourceLoad(event) {
  invalidateHashes({ target: (
    /** @type {Node} */
    event.target
  ), type: "childList" });
}
function observeMutations(root) {
  if (root.soakdIsMutationObserved) return;
  root.soakdIsMutationObserved = true;
  mutationObserver.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  if (root.nodeType === Node.DOCUMENT_NODE) root.addEventListener("load", handleResourceLoad, true);
}
function invalidateHashes({ target, type, addedNodes }) {
  mutationCount++;
  const changedElement = isElement(target) ? target : target.parentElement ?? getRootHost(target);
  if (!changedElement) return;
  changedElement.soakdOwnHashes = void 0;
  if (type === "attributes") invalidateSubtree(changedElement, { includesOwnHashes: false });
  addedNodes?.forEach((node) => {
    if (node.soakdSubtreeHashes) invalidateSubtree(
      /** @type {Element} */
      node,
      { includesOwnHashes: true }
    );
  });
  changedElement.soakdSubtreeHashes = void 0;
  for (let ancestor = getParentOrHost(changedElement); ancestor?.soakdSubtreeHashes; ancestor = getParentOrHost(ancestor)) {
    ancestor.soakdSubtreeHashes = void 0;
  }
}
function invalidateSubtree(element, options) {
  element.soakdSubtreeHashes = void 0;
  if (options.includesOwnHashes) element.soakdOwnHashes = void 0;
  for (const parent of [element, element.shadowRoot]) {
    for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) {
      if (child.soakdSubtreeHashes) invalidateSubtree(child, options);
    }
  }
}
function computeOwnHashes(element) {
  let structureHash = hashText(element.localName);
  let screenHash = structureHash;
  for (const name of element.getAttributeNames()) {
    if (IGNORED_ATTRIBUTE_PATTERN.test(name)) continue;
    const rawValue = element.getAttribute(name) ?? "";
    const value2 = name === "class" ? rawValue.replace(TRANSIENT_CLASS_PATTERN, "").trim() : rawValue;
    if (value2 === "" && (name === "class" || name === "style")) continue;
    const attributeHash = mixHash(hashText(value2, hashText(name)));
    screenHash += attributeHash;
    if (STRUCTURE_ATTRIBUTE_PATTERN.test(name)) structureHash += attributeHash;
  }
  for (let node = element.firstChild; node; node = node.nextSibling) {
    if (node.nodeType === Node.TEXT_NODE) screenHash = hashText(node.nodeValue ?? "", screenHash);
  }
  const { value, checked } = (
    /** @type {HTMLInputElement} */
    element
  );
  if (typeof value === "string") screenHash = hashText(`${value}${checked}`, screenHash);
  return { structureHash: mixHash(structureHash), screenHash: mixHash(screenHash) };
}
function getSubtreeHashes(element) {
  if (element.soakdSubtreeHashes) return element.soakdSubtreeHashes;
  if (!isRendered(element)) {
    element.soakdSubtreeHashes = EMPTY_HASHES;
    return EMPTY_HASHES;
  }
  element.soakdOwnHashes ??= computeOwnHashes(element);
  let { structureHash, screenHash } = element.soakdOwnHashes;
  const innerRoot = getInnerRoot(element);
  if (innerRoot) observeMutations(innerRoot);
  for (const parent of [element, innerRoot]) {
    let previousSiblingHash = 0;
    for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) {
      const childHashes = getSubtreeHashes(child);
      if (childHashes === EMPTY_HASHES) continue;
      structureHash = structureHash + childHashes.structureHash | 0;
      screenHash = screenHash + childHashes.screenHash + mixHash(previousSiblingHash * 3 + childHashes.screenHash) | 0;
      previousSiblingHash = childHashes.screenHash;
    }
  }
  element.soakdSubtreeHashes = { structureHash, screenHash };
  return element.soakdSubtreeHashes;
}
function hashScreen(includesCanvasPixels) {
  observeMutations(document);
  flushMutations();
  const hashes = getSubtreeHashes(document.documentElement);
  const screenHash = includesCanvasPixels ? hashCanvases(hashes.screenHash) : hashes.screenHash;
  return { structureHash: hashes.structureHash >>> 0, screenHash: screenHash >>> 0 };
}
function hashCanvases(seed) {
  let hash = seed;
  for (const canvas of queryAllDeep("canvas")) {
    try {
      hash = hashText(
        /** @type {HTMLCanvasElement} */
        canvas.toDataURL(),
        hash
      );
    } catch {
    }
  }
  return hash;
}

// probes/page/probe/cross-origin-frames.js
var frameReferences = /* @__PURE__ */ new Set();
function registerFrame(frame, contextId) {
  if (!getInclusiveAncestors(frame).some((ancestor) => ancestor === document.documentElement)) return false;
  if (!frame.soakdFrameState) frameReferences.add(new WeakRef(frame));
  frame.soakdFrameState = { contextId, lastObservedStep: -1, timersSince: 0, timerSequence: 0, hashes: EMPTY_HASHES };
  frame.soakdClassification = void 0;
  return true;
}
function hasRegisteredFrames() {
  return frameReferences.size > 0;
}
function isCrossOriginFrame(element) {
  return element?.soakdFrameState !== void 0 && element.isConnected && !getFrameDocument(element);
}
function listCrossOriginFrames() {
  for (const reference of frameReferences) {
    if (!reference.deref()) frameReferences.delete(reference);
  }
  return Array.from(frameReferences, (reference) => reference.deref()).filter(isCrossOriginFrame);
}
function listVisibleCrossOriginFrames() {
  return listCrossOriginFrames().filter(isVisible);
}

// probes/page/probe/geometry.js
function getLocalContentOrigin(frame) {
  const { left, top: top2 } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return [left + frame.clientLeft + parseFloat(paddingLeft), top2 + frame.clientTop + parseFloat(paddingTop)];
}
function getDocumentOffset(element) {
  let x = 0;
  let y = 0;
  for (let frame = getRootHost(element.ownerDocument); frame; frame = getRootHost(frame.ownerDocument)) {
    const [left, top2] = getLocalContentOrigin(frame);
    x += left;
    y += top2;
  }
  return [x, y];
}
function getFrameContentOrigin(frame) {
  const [left, top2] = getLocalContentOrigin(frame);
  const [offsetX, offsetY] = getDocumentOffset(frame);
  return [Math.round(left + offsetX), Math.round(top2 + offsetY)];
}
function getBox(element) {
  const box = element.getBoundingClientRect();
  if (element.ownerDocument === document) return box;
  const [offsetX, offsetY] = getDocumentOffset(element);
  return new DOMRect(box.x + offsetX, box.y + offsetY, box.width, box.height);
}
function getViewportBox() {
  return new DOMRect(0, 0, innerWidth, innerHeight);
}
function intersectsViewport({ x, y, width, height }, viewport = { width: innerWidth, height: innerHeight }) {
  return x + width > 0 && y + height > 0 && x < viewport.width && y < viewport.height;
}
function hasLargeOverflow(element) {
  return element.scrollHeight > element.clientHeight + innerHeight / 2;
}
function getElementAtPoint(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    if (getFrameDocument(element)) {
      const [left, top2] = getLocalContentOrigin(element);
      x -= left;
      y -= top2;
    }
    const innerElement = getInnerRoot(element)?.elementFromPoint(x, y);
    if (!innerElement || innerElement === element) break;
    element = innerElement;
  }
  return element;
}
function convertPercentToPoint(box, [xPercent, yPercent]) {
  return [Math.floor(box.x + box.width * xPercent / 100), Math.floor(box.y + box.height * yPercent / 100)];
}
function convertPointToPercent(box, [x, y]) {
  const toPercent = (fraction) => Math.min(99, Math.max(1, Math.round(fraction * 100) || 0));
  return [toPercent((x - box.x) / box.width), toPercent((y - box.y) / box.height)];
}
function getVisibleCenterPercent(box) {
  const centerX = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
  const centerY = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  return convertPointToPercent(box, [centerX, centerY]);
}
function getEventPoint(event, element) {
  const [offsetX, offsetY] = getDocumentOffset(element);
  return [Math.round(event.clientX + offsetX), Math.round(event.clientY + offsetY)];
}

// probes/page/probe/relay.js
var LONE_SURROGATE_ESCAPE_PATTERN = /\\ud[89a-f][0-9a-f]{2}/g;
var pendingContinuation;
function serializeJson(value) {
  return JSON.stringify(value ?? null).replace(LONE_SURROGATE_ESCAPE_PATTERN, "\\ufffd");
}
function runWithRelay(runCommand) {
  let nextMessage = Promise.withResolvers();
  const callChildFrame = (frame, commandName, argument) => new Promise((resolve) => {
    pendingContinuation = (response) => {
      pendingContinuation = void 0;
      resolve(response);
      nextMessage = Promise.withResolvers();
      return nextMessage.promise;
    };
    const expression = `soakd.call(${serializeJson(commandName)}, ${serializeJson(argument)})`;
    nextMessage.resolve(`>${frame.soakdFrameState?.contextId} ${expression}`);
  });
  const runAndSerialize = async () => serializeJson(await runCommand(callChildFrame));
  runAndSerialize().then(
    (json) => nextMessage.resolve(json),
    (error) => nextMessage.reject(error)
  );
  return nextMessage.promise;
}
function resumeCommand(response) {
  return pendingContinuation?.(response);
}
async function callEachChildFrame(callChildFrame, commandName, argument, frames = listCrossOriginFrames()) {
  const results = [];
  for (const frame of frames) {
    const response = await callChildFrame(frame, commandName, argument);
    if (response !== null) results.push({ frame, response });
  }
  return results;
}

// probes/page/probe/capture-area.js
var MIN_SIZE_FRACTION = 0.7;
var CONTROL_SEARCH_DEPTH = 3;
async function listMatchingBoxes(selectors, callChildFrame) {
  if (selectors.length === 0) return [];
  const boxes = selectors.flatMap((selector) => queryAllDeep(selector).filter(isVisible).map(getBox).toArray());
  for (const { frame, response } of await callEachChildFrame(callChildFrame, "listMatchingBoxes", selectors, listVisibleCrossOriginFrames())) {
    const [originX, originY] = getFrameContentOrigin(frame);
    const { clientWidth, clientHeight } = frame;
    const convertX = (x) => originX + Math.min(Math.max(x, 0), clientWidth);
    const convertY = (y) => originY + Math.min(Math.max(y, 0), clientHeight);
    for (const { left, top: top2, right, bottom } of response) {
      boxes.push({ left: convertX(left), top: convertY(top2), right: convertX(right), bottom: convertY(bottom) });
    }
  }
  return boxes;
}
function convertToPageArea({ left, top: top2, right, bottom }) {
  const x = Math.floor(left + scrollX);
  const y = Math.floor(top2 + scrollY);
  return [x, y, Math.ceil(right + scrollX) - x, Math.ceil(bottom + scrollY) - y];
}
function hasNonEmptyArea(element) {
  const [, , width, height] = convertToPageArea(getBox(element));
  return width !== 0 && height !== 0;
}
function locateArea({ element: selector, fullPage }) {
  if (fullPage) {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    return [0, 0, Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)];
  }
  if (selector === null) return [scrollX, scrollY, innerWidth, innerHeight];
  const element = queryAllDeep(selector).find((match) => isVisible(match) && hasNonEmptyArea(match));
  if (!element) return null;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return convertToPageArea(getBox(element));
}
async function getCaptureArea(request, callChildFrame) {
  const area = locateArea(request);
  if (!area) return null;
  const [x, y, width, height] = area;
  return {
    area,
    isBeyondViewport: x < scrollX || y < scrollY || x + width > scrollX + innerWidth || y + height > scrollY + innerHeight,
    masks: (await listMatchingBoxes(request.masks, callChildFrame)).map(convertToPageArea)
  };
}
function describeArea([x, y, width, height]) {
  const centerX = x + width / 2;
  const centerY = y + height / 2;
  if (!intersectsViewport(new DOMRect(centerX - scrollX, centerY - scrollY, 1, 1))) {
    scrollTo({ left: centerX - innerWidth / 2, top: centerY - innerHeight / 2, behavior: "instant" });
  }
  const container = getInclusiveAncestors(getElementAtPoint(centerX - scrollX, centerY - scrollY)).find((element) => {
    const box = getBox(element);
    return box.width >= width * MIN_SIZE_FRACTION && box.height >= height * MIN_SIZE_FRACTION;
  });
  if (!container) return null;
  const target = createTargetFingerprint(getInclusiveAncestors(container).take(CONTROL_SEARCH_DEPTH).find(hasControlRole) ?? container);
  const endsWithIdOrClass = /[#.][^>]*$/.test(target.path ?? "");
  return !target.role && endsWithIdOrClass ? { ...target, name: "" } : target;
}

// probes/page/probe/node-visibility.js
function countSubtreeNodes(root) {
  let count = 1;
  for (let node = root.firstChild; node; node = node.nextSibling) count += countSubtreeNodes(node);
  const innerRoot = isElement(root) && getInnerRoot(root);
  return innerRoot ? count + countSubtreeNodes(innerRoot) : count;
}
function isInScrolledContainer(element) {
  return getInclusiveAncestors(element).some(
    (ancestor) => ancestor.parentElement && (ancestor.scrollTop > 0 || ancestor.scrollLeft > 0)
  );
}
function isHiddenFromUser(element, box, previousSiblingBox) {
  if (!isVisibleAndNotTransparent(element)) return getComputedStyle(element).display !== "contents";
  const { x, y, width, height } = box;
  if (width <= 1 || height <= 1) {
    const canOverflow = element.firstElementChild !== null && getComputedStyle(element).overflow === "visible";
    if (!canOverflow) return element.localName !== "br";
  } else if (previousSiblingBox?.x === x && previousSiblingBox.y === y && previousSiblingBox.height === height) {
    return true;
  }
  const isBeforePageOrigin = x + width < 0 && x + width + scrollX < 0 || y + height < 0 && y + height + scrollY < 0;
  if (isBeforePageOrigin && /absolute|fixed/.test(getComputedStyle(element).position) && !isInScrolledContainer(element)) return true;
  const { offsetParent } = (
    /** @type {HTMLElement} */
    element
  );
  return !offsetParent && !intersectsViewport(box) && getComputedStyle(element).position === "fixed";
}
function measureAttachedNodes() {
  const totals = { visibleCount: 0, hiddenCount: 0, maxElementHeight: 0, canvasArea: 0 };
  function visitChildren(parent) {
    let previousSiblingBox;
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (!isElement(node)) {
        if (node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim()) totals.visibleCount++;
        else totals.hiddenCount++;
        continue;
      }
      const box = node.getBoundingClientRect();
      if (node.localName === "select" && box.width > 0) {
        totals.visibleCount += countSubtreeNodes(node);
      } else if (node.parentElement && node.localName !== "body" && isHiddenFromUser(node, box, previousSiblingBox)) {
        totals.hiddenCount += countSubtreeNodes(node);
      } else {
        totals.visibleCount++;
        totals.maxElementHeight = Math.max(totals.maxElementHeight, Math.round(box.height));
        if (node.localName === "canvas") totals.canvasArea += box.width * box.height;
        visitChildren(node);
        const innerRoot = getInnerRoot(node);
        if (innerRoot) visitChildren(innerRoot);
      }
      if (box.width > 0) previousSiblingBox = box;
    }
  }
  visitChildren(document);
  return totals;
}

// probes/page/probe/count-resources.js
var CANVAS_PAGE_AREA_FRACTION = 1 / 4;
async function countResources(callChildFrame) {
  const nodeTotals = measureAttachedNodes();
  let { maxElementHeight, canvasArea } = nodeTotals;
  const counts = { shown: nodeTotals.visibleCount, hidden: nodeTotals.hiddenCount };
  for (const view of listSameOriginWindows()) addCounts(counts, callHooks("countResources", void 0, view) ?? {});
  for (const { frame, response } of await callEachChildFrame(callChildFrame, "countResources", null)) {
    if (isHiddenFromUser(frame, getBox(frame))) {
      addCounts(counts, { ...response.counts, shown: 0, hidden: response.counts.shown + response.counts.hidden });
    } else {
      addCounts(counts, response.counts);
      maxElementHeight = Math.max(maxElementHeight, response.maxElementHeight);
      canvasArea += response.canvasArea;
    }
  }
  const isCanvasPage = canvasArea > innerWidth * innerHeight * CANVAS_PAGE_AREA_FRACTION;
  return { counts, maxElementHeight, canvasArea, isCanvasPage };
}
function addCounts(totals, counts) {
  for (const [metric, count] of Object.entries(counts)) totals[metric] = (totals[metric] ?? 0) + count;
}

// probes/page/probe/freeze.js
function freezePage(isBeyondViewport) {
  const loadingResources = [];
  const innerRoots = queryAllDeep("*").map(getInnerRoot).filter((root) => root !== null);
  for (const root of [document, ...innerRoots]) {
    hideCaret(root);
    freezeAnimations(root);
    for (
      const media of
      /** @type {NodeListOf<HTMLMediaElement>} */
      root.querySelectorAll("video,audio")
    ) {
      media.pause();
      if (media.currentTime !== 0) media.currentTime = 0;
      if (isMediaLoading(media) && isVisible(media)) loadingResources.push("a video");
    }
    if (isBeyondViewport) {
      for (const element of root.querySelectorAll("[loading=lazy]")) element.setAttribute("loading", "eager");
    }
    if (hasLoadingImage(root, isBeyondViewport)) loadingResources.push("an image");
    if (
      /** @type {Document} */
      root.fonts?.status === "loading"
    ) loadingResources.push("a font");
  }
  return loadingResources;
}
function freezeAnimations(root) {
  for (const animation of root.getAnimations()) {
    const isTimeDriven = !animation.timeline || typeof animation.timeline.currentTime === "number";
    if (!isTimeDriven) continue;
    if (!Number.isFinite(animation.effect?.getComputedTiming().endTime)) {
      animation.pause();
      animation.currentTime = 0;
    } else if (animation.playState === "running" && animation.playbackRate !== 0) {
      animation.finish();
    }
  }
  for (const svg of root.querySelectorAll("svg")) {
    svg.pauseAnimations();
    svg.setCurrentTime(0);
  }
  for (const marquee of root.querySelectorAll("marquee")) marquee.stop();
}
function isMediaLoading(media) {
  return media.seeking || media.networkState === media.NETWORK_LOADING && media.readyState < media.HAVE_CURRENT_DATA;
}
function hasLoadingImage(root, isBeyondViewport) {
  return [...root.querySelectorAll("img")].some(
    (image) => !image.complete && (isBeyondViewport || intersectsViewport(getBox(image))) && isVisible(image)
  );
}
function hideCaret(root) {
  const view = (root.ownerDocument ?? root).defaultView;
  if (root.soakdIsCaretHidden || !view) return;
  root.soakdIsCaretHidden = true;
  const sheet = new view.CSSStyleSheet();
  sheet.replaceSync("* { caret-color: transparent !important }");
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
}

// probes/page/probe/fields.js
var TEXT_INPUT_TYPE_PATTERN = /^(text|search|url|tel|password|email|number|date|time|datetime-local|month|week)$/;
var PICKER_TYPE_PATTERN = /^(select|date|time|month|week|color|range)/;
function describeTextField(element) {
  const input = (
    /** @type {HTMLInputElement} */
    element
  );
  if (input.readOnly) return void 0;
  if (element.localName === "textarea" || input.isContentEditable) return { kind: "text" };
  if (element.localName !== "input" || !TEXT_INPUT_TYPE_PATTERN.test(input.type)) return void 0;
  const kind = /^(numeric|decimal)$/.test(input.inputMode) ? "number" : input.type;
  if (kind !== "number") return { kind };
  return { kind, min: parseFiniteNumber(input.min), max: parseFiniteNumber(input.max), step: parseFiniteNumber(input.step) };
}
function parseFiniteNumber(text) {
  const number = parseFloat(text);
  return Number.isFinite(number) ? number : void 0;
}
function isTextField(element) {
  return describeTextField(element) !== void 0;
}
function isSelectionField(element) {
  return PICKER_TYPE_PATTERN.test(
    /** @type {HTMLInputElement} */
    element.type
  );
}
function hasNativePicker(element) {
  const isMultipleSelect = element.localName === "select" && /** @type {HTMLSelectElement} */
  element.multiple;
  return isSelectionField(element) && !isMultipleSelect;
}

// probes/page/probe/safety.js
var ALLOWED_LINK_PROTOCOL_PATTERN = /^(https?|javascript|blob|data):$/;
function findWithheldLabel(pressedElement) {
  if (isWithinAny(pressedElement, safetyFilter.safeSelectors)) return void 0;
  if (isWithinAny(pressedElement, safetyFilter.unsafeSelectors)) {
    return getAccessibleName(pressedElement) || getTypeSelector(pressedElement);
  }
  const closedShadowWord = hasControlRole(pressedElement) ? void 0 : findWithheldWord(getClosedShadowText(pressedElement) ?? "");
  return closedShadowWord || findWithheldAncestorLabel(pressedElement);
}
function findWithheldAncestorLabel(pressedElement) {
  const scan = createAncestorScan();
  let hasFoundLabel = false;
  for (const element of getInclusiveAncestors(pressedElement)) {
    if (isHtmlOrBody(element)) {
      hasFoundLabel = true;
      continue;
    }
    const isWrapper = !hasControlRole(element) && element.localName !== "label";
    if (hasFoundLabel && isWrapper && !(hasPointerCursor(element) && hasPointerHandler(element))) {
      scan.isProse &&= !hasPointerHandler(element);
      continue;
    }
    const labels = collectLabels(element, scan);
    const withheldLabel = labels.find(containsWithheldWord);
    if (withheldLabel && !isAllowedCloseButton(element, labels)) return withheldLabel.slice(0, MAX_NAME_LENGTH).toWellFormed();
    if (isInteractive(element)) {
      hasFoundLabel = true;
      scan.isProse = false;
    } else {
      hasFoundLabel ||= labels.length > 0 && !hasPointerCursor(element);
    }
  }
  return void 0;
}
function findWithheldActivationLabel(focusedElement) {
  const form = focusedElement.localName === "input" ? (
    /** @type {HTMLInputElement} */
    focusedElement.form
  ) : null;
  const submitButton = form?.querySelector("button:not([type]),[type=submit],[type=image]");
  return findWithheldLabel(focusedElement) ?? (submitButton ? findWithheldLabel(submitButton) : void 0);
}
function isOutsideConfinement(element) {
  return !!confineSelector && !isWithinAny(element, [confineSelector]);
}
function isOutsideAllowedScope(element) {
  if (isOutsideConfinement(element)) return true;
  const link = getInclusiveAncestors(element).find((ancestor) => ancestor.matches("a[href],area[href]"));
  if (!link) return false;
  const protocol = (
    /** @type {HTMLAnchorElement} */
    link.protocol ?? "http:"
  );
  return !safetyFilter.allowsLinks || !ALLOWED_LINK_PROTOCOL_PATTERN.test(protocol);
}

// probes/page/probe/secret-fields.js
var SECRET_AUTOCOMPLETE_PATTERN = /\b(\w+-password|one-time-code|cc-(number|csc|exp))\b/i;
var SECRET_LABEL_PATTERN = /\b(pass(word|wd|code|phrase)?|pwd?|pin|t?otp|2fa|mfa|cv[vc]2?|csc|ccn|secret|token|(card|cc) ?(number|num|no)|(api|private|access) ?key|(security|verification|recovery|backup|one time|authentication|sms) code)\b/i;
var knownSecretFields = /* @__PURE__ */ new WeakSet();
var passwordFieldPaths = /* @__PURE__ */ new Set();
function isKnownSecretField(element) {
  return knownSecretFields.has(element);
}
function isSecretField(element) {
  if (knownSecretFields.has(element)) return true;
  const input = (
    /** @type {HTMLInputElement} */
    element
  );
  const isPassword = input.type === "password";
  if (!isTextField(element) && !hasNativePicker(element) && !isPassword) return false;
  const isSingleCharacterField = input.maxLength === 1;
  const isSecret = isPassword || SECRET_AUTOCOMPLETE_PATTERN.test(element.getAttribute("autocomplete") ?? "") || !hasNativePicker(element) && (hasSecretLabel(input) || isSingleCharacterField || passwordFieldPaths.has(getElementPath(element))) || getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";
  if (isSecret) knownSecretFields.add(element);
  if (isPassword) passwordFieldPaths.add(getElementPath(element));
  return isSecret;
}
function hasSecretLabel(field) {
  const labels = [field.getAttribute("name"), field.id, field.placeholder, ...getExplicitNames(field)];
  const words = labels.join(" / ").replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
  return SECRET_LABEL_PATTERN.test(words);
}

// probes/page/probe/input-guard.js
var PRESS_EVENT_TYPES = ["pointerdown", "mousedown", "click", "dblclick", "auxclick", "contextmenu", "drop"];
var RELEASE_EVENT_TYPES = ["pointerup", "mouseup"];
var KEY_EVENT_TYPES = ["keydown", "keypress", "keyup"];
var MAX_WITHHELD_LABEL_COUNT = 100;
var withheldLabels = /* @__PURE__ */ new Set();
var lastPress;
function addInputGuardListeners(view) {
  for (const type of [...PRESS_EVENT_TYPES, ...RELEASE_EVENT_TYPES, ...KEY_EVENT_TYPES]) {
    view.addEventListener(type, guardInput, true);
  }
  for (const type of ["touchstart", "touchend"]) view.addEventListener(type, guardInput, { capture: true, passive: false });
  for (const type of ["input", "change"]) view.addEventListener(type, handleFieldEdit, true);
  view.navigation?.addEventListener("navigate", guardNavigation);
}
function guardInput(event) {
  const { bypassesSafetyFilter, recorderListener } = inputState;
  recorderListener?.(event);
  if (bypassesSafetyFilter && !recorderListener && event.type === "pointerdown") queryAllDeep("input[type=password]").forEach(isSecretField);
  const target = (
    /** @type {Node} */
    event.composedPath()[0]
  );
  if (bypassesSafetyFilter || !event.isTrusted || !isElement(target)) return;
  if (checkInputAndRecordWithheld(event, target)) {
    event.stopImmediatePropagation();
    event.preventDefault();
  }
}
function checkInputAndRecordWithheld(event, element) {
  const { key } = (
    /** @type {KeyboardEvent} */
    event
  );
  if (!inputState.isInputAuthorized) return key !== "Tab" && !RELEASE_EVENT_TYPES.includes(event.type);
  if (KEY_EVENT_TYPES.includes(event.type)) return recordWithheldLabel(findWithheldKeyLabel(key, element));
  return checkPointerEventAndRecordWithheld(event.type, element);
}
function findWithheldKeyLabel(key, element) {
  if (key === "Enter") return findWithheldActivationLabel(element);
  const canActivate = element.localName === "select" ? key !== "Tab" : key === " " && !isTextField(element);
  return canActivate ? findWithheldLabel(element) : void 0;
}
function checkPointerEventAndRecordWithheld(eventType, element) {
  if (lastPress?.element.deref() === element && lastPress.mutationCount === flushMutations()) return lastPress.isCancelled;
  const isRelease = RELEASE_EVENT_TYPES.includes(eventType);
  const isCancelled = recordWithheldLabel(findWithheldLabel(element)) || !isRelease && isOutsideAllowedScope(element);
  if (eventType === "pointerdown" || eventType === "mousedown") {
    lastPress = { element: new WeakRef(element), isCancelled, mutationCount: flushMutations() };
  }
  return isCancelled;
}
function recordWithheldLabel(label) {
  if (label === void 0) return false;
  if (withheldLabels.size < MAX_WITHHELD_LABEL_COUNT) withheldLabels.add(label);
  return true;
}
function guardNavigation(event) {
  inputState.recorderListener?.(event);
  const { sameDocument, url } = event.destination;
  const isTopWindow = window === top && event.currentTarget === window.navigation;
  const isCausedByWalk = !inputState.bypassesSafetyFilter && (isTopWindow ? inputState.hasWalkStarted : event.userInitiated);
  const mayBeIntercepted = isTopWindow && event.canIntercept && url.startsWith("http") && callHooks("hasNavigateListener");
  const isDownload = event.downloadRequest !== null;
  if (isDownload || !sameDocument && isCausedByWalk && !mayBeIntercepted) event.preventDefault();
}

// probes/page/probe/login.js
var SIGN_IN_LABEL_PATTERN = /\b(log|sign)[ -]?(in|on)\b|^(continue|next|enter|submit|unlock)$/i;
var MAX_INSPECTED_ELEMENT_COUNT = 10;
var MAX_LOGIN_FIELD_COUNT = 3;
var MAX_LOGIN_BUTTON_COUNT = 6;
function listFirstVisible(selector) {
  return queryAllDeep(selector).filter(isVisible).take(MAX_INSPECTED_ELEMENT_COUNT).toArray();
}
async function countFormElements(callChildFrame) {
  const fields = listFirstVisible("input:not([type=hidden],[type=checkbox],[type=submit]),select,textarea");
  const buttons = listFirstVisible("button,[type=submit],[role=button]");
  const counts = {
    fieldCount: fields.length,
    passwordFieldCount: fields.filter((field) => field.matches("[type=password]:not([autocomplete=new-password])")).length,
    buttonCount: buttons.length,
    signInButtonCount: buttons.filter((button) => SIGN_IN_LABEL_PATTERN.test(getAccessibleName(button))).length
  };
  for (const { response } of await callEachChildFrame(callChildFrame, "countFormElements", null, listVisibleCrossOriginFrames())) {
    counts.fieldCount += response.fieldCount;
    counts.passwordFieldCount += response.passwordFieldCount;
    counts.buttonCount += response.buttonCount;
    counts.signInButtonCount += response.signInButtonCount;
  }
  return counts;
}
async function hasLoginForm(callChildFrame) {
  const { fieldCount, passwordFieldCount, buttonCount, signInButtonCount } = await countFormElements(callChildFrame);
  return passwordFieldCount === 1 && signInButtonCount > 0 && fieldCount <= MAX_LOGIN_FIELD_COUNT && buttonCount <= MAX_LOGIN_BUTTON_COUNT;
}

// probes/page/probe/find-target.js
var REDACTION_MARKER = "[secret]";
var CONTROL_SELECTOR = "a,area,button,input,select,summary,textarea,[role],[contenteditable]";
var MAX_TEST_ID_MATCH_COUNT = 200;
function findElementByPath(path) {
  if (path.includes(REDACTION_MARKER)) return null;
  let element = null;
  for (const localPath of path.split(ROOT_SEPARATOR)) {
    const root = element ? getInnerRoot(element) : document;
    element = root && findElementInRoot(root, localPath);
    if (!element) return null;
  }
  return element;
}
function findElementInRoot(root, localPath) {
  const segments = localPath.split(">").map((segment) => segment.trim().replace(/(?<=^[\w-]+)\.[\w-]+(?=:nth-of-type|$)/, ""));
  const selector = segments.map((segment) => /^[\w-]+$/.test(segment) ? `${segment}:first-of-type` : segment).join(">");
  const startsAtId = segments[0].startsWith("#");
  return [...root.querySelectorAll(selector)].find((match) => startsAtId || isAnchoredAtRoot(match, segments.length)) ?? null;
}
function isAnchoredAtRoot(match, segmentCount) {
  let outermostElement = match;
  for (let index = 1; index < segmentCount; index++) outermostElement = outermostElement.parentElement ?? outermostElement;
  return !outermostElement.parentElement || outermostElement.localName === "body";
}
function matchesName(element, name) {
  const redactionIndex = name.indexOf(REDACTION_MARKER);
  const actualName = getAccessibleName(element);
  return redactionIndex < 0 ? actualName === name : actualName.startsWith(name.slice(0, redactionIndex));
}
function removeDigits(text) {
  return text.replace(/\d+/g, "");
}
function findHandWrittenTarget({ test_id: testId = "", role = "", name = "", selector = "" }) {
  const candidates = queryAllDeep(selector || ":not(html,body)").filter((element) => !testId || getTestId(element) === testId).filter((element) => !role || getControlRole(element) === role).filter(isVisible).toArray();
  if (!name) return candidates[0] ?? null;
  const matches = candidates.filter((element) => getAccessibleName(element) === name);
  return matches.find(hasControlRole) ?? matches.findLast((element) => matches[0].contains(element)) ?? null;
}
function findTarget(target) {
  const { test_id: testId = "", role = "", name = "", path = "" } = target;
  if (!path) return findHandWrittenTarget(target);
  const matchesRoleAndName = (element) => getControlRole(element) === role && matchesName(element, name);
  let pathMatch = findElementByPath(path);
  if (pathMatch && !isVisible(pathMatch) && pathMatch !== getFocusedElement()) pathMatch = null;
  if (pathMatch && getTestId(pathMatch) === testId && matchesRoleAndName(pathMatch)) return pathMatch;
  if (testId) {
    const selector = TEST_ID_ATTRIBUTES.map((attribute) => `[${attribute}="${CSS.escape(testId)}"]`).join(",");
    const matches = queryAllDeep(selector).filter(isVisible).take(MAX_TEST_ID_MATCH_COUNT).toArray();
    if (matches.length > 0) return matches.find(matchesRoleAndName) ?? matches.find((match) => match === pathMatch) ?? matches[0];
  }
  const lastSegment = path.split(">").at(-1)?.trim().replace(/:nth-of-type.*/, "") ?? "";
  const pathAndRoleMatch = pathMatch && getControlRole(pathMatch) === role ? pathMatch : null;
  if (pathAndRoleMatch && lastSegment.startsWith("#")) return pathAndRoleMatch;
  if (name || lastSegment.includes(".")) {
    const typeSelector = lastSegment && !lastSegment.includes(REDACTION_MARKER) ? lastSegment : "*";
    const selector = role && name ? CONTROL_SELECTOR : typeSelector;
    const nameMatch = queryAllDeep(selector).find((element) => isVisible(element) && matchesRoleAndName(element));
    if (nameMatch) return nameMatch;
  }
  if (!pathAndRoleMatch) return null;
  return !role || removeDigits(getAccessibleName(pathAndRoleMatch)) === removeDigits(name) ? pathAndRoleMatch : null;
}

// probes/page/probe/classify-control.js
var DRAG_CURSOR_PATTERN = /grab|move|resize|crosshair|all-scroll/;
var INTERACTIVE_ATTRIBUTE_SELECTOR = "[tabindex]:not([tabindex^='-']),[draggable=true],label[for]";
function isOpaqueSurface(element) {
  return /^(canvas|iframe)$/.test(element.localName) && !getFrameDocument(element) && !element.soakdFrameState;
}
function hasOwnInteractiveCursor(element, cursor) {
  if (cursor !== "pointer" && !DRAG_CURSOR_PATTERN.test(cursor)) return false;
  const parent = getFlatTreeParent(element);
  return !parent || getComputedStyle(parent).cursor !== cursor;
}
function classifyControl(element, groupKey) {
  const role = getControlRole(element);
  const { cursor } = getComputedStyle(element);
  const isSurface = isOpaqueSurface(element);
  const isControl = role !== "" || isSurface || hasOwnInteractiveCursor(element, cursor) || element.matches(INTERACTIVE_ATTRIBUTE_SELECTOR) || hasPointerHandler(element);
  if (!isControl || isDisabled(element) || isHtmlOrBody(element) || isOutsideAllowedScope(element)) return null;
  const name = getAccessibleName(element);
  const id = getTestId(element) || getStableId(element);
  const isWithheld = containsWithheldWord(name) && findWithheldLabel(element) !== void 0;
  const isDraggable = DRAG_CURSOR_PATTERN.test(cursor) || role === "slider" || isSurface || element.matches("[draggable=true]");
  return {
    key: hashText(id || removeDigits(name), groupKey),
    groupKey,
    label: name || id || getTypeSelector(element),
    isUnsafe: isWithheld || void 0,
    isDraggable: isDraggable || void 0,
    field: role ? describeTextField(element) : void 0
  };
}

// probes/page/probe/hit-test.js
var CENTER_PERCENT = [50, 50];
var FALLBACK_POSITIONS_PERCENT = [CENTER_PERCENT, [20, 50], [80, 50], [50, 15], [50, 85], [5, 5], [95, 95]];
function isControlOrItsLabel(candidate, control) {
  return candidate === control || /** @type {HTMLLabelElement} */
  candidate.control === control;
}
function activatesControl(eventTarget, control) {
  return getInclusiveAncestors(eventTarget).some((ancestor) => isControlOrItsLabel(ancestor, control));
}
function findHit(element, preferredPercent) {
  const box = getBox(element);
  const positions = [preferredPercent ?? CENTER_PERCENT, getVisibleCenterPercent(box), ...FALLBACK_POSITIONS_PERCENT];
  const testedPoints = /* @__PURE__ */ new Set();
  let nestedControlHit;
  for (const positionPercent of positions) {
    const point = convertPercentToPoint(box, positionPercent);
    if (testedPoints.has(point.join())) continue;
    testedPoints.add(point.join());
    const eventTarget = getElementAtPoint(...point);
    const ancestors = getInclusiveAncestors(eventTarget).toArray();
    const elementIndex = ancestors.findIndex((ancestor) => isControlOrItsLabel(ancestor, element));
    if (!eventTarget || elementIndex < 0) continue;
    const nestedControl = ancestors.slice(0, elementIndex).find(hasControlRole);
    if (!nestedControl) return { control: element, eventTarget, point, positionPercent };
    nestedControlHit ??= {
      control: nestedControl,
      eventTarget,
      point,
      positionPercent: convertPointToPercent(getBox(nestedControl), point)
    };
  }
  return nestedControlHit;
}

// probes/page/probe/occlusion.js
var MAX_OVERLAY_COUNT = 4;
var MAX_MOVEMENT_PX = 16;
var LARGE_CONTROL_AREA = 200 * 100;
var overlayReferences = [];
function containsPoint(box, [x, y]) {
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}
function getCoveredBox(overlay) {
  return overlay.matches(":modal") ? getViewportBox() : getBox(overlay);
}
function getVisibleCenter(box) {
  return convertPercentToPoint(box, getVisibleCenterPercent(box));
}
function recordFailedHitTest(element) {
  const point = getVisibleCenter(getBox(element));
  const ownAncestors = new Set(getInclusiveAncestors(element));
  const overlay = getInclusiveAncestors(getElementAtPoint(...point)).filter((candidate) => !ownAncestors.has(candidate) && containsPoint(getCoveredBox(candidate), point)).toArray().at(-1);
  if (overlay) {
    const otherReferences = overlayReferences.filter((reference) => reference.deref() !== overlay);
    overlayReferences = [new WeakRef(overlay), ...otherReferences].slice(0, MAX_OVERLAY_COUNT);
  } else if (element.soakdClassification) {
    element.soakdClassification.lastHitTest = { point, subtreeHashes: element.soakdSubtreeHashes, isHit: false };
  }
}
function listVisibleOverlays() {
  return overlayReferences.flatMap((reference) => {
    const element = reference.deref();
    return element && isVisible(element) ? [{ reference, element, box: getCoveredBox(element) }] : [];
  });
}
function hasObstructionDisappeared({ obstruction }) {
  if (!obstruction) return false;
  const element = obstruction.deref();
  return !element || !isVisible(element);
}
function isCovered(control, box, overlays) {
  const { soakdClassification: classification, soakdSubtreeHashes: subtreeHashes } = control;
  if (!classification) return false;
  const { lastHitTest } = classification;
  if (overlays.length === 0 && !lastHitTest) return false;
  const point = getVisibleCenter(box);
  const overlay = overlays.find((candidate) => containsPoint(candidate.box, point) && !candidate.element.contains(control))?.reference;
  const isCacheValid = lastHitTest && Math.hypot(point[0] - lastHitTest.point[0], point[1] - lastHitTest.point[1]) < MAX_MOVEMENT_PX && lastHitTest.subtreeHashes === subtreeHashes && lastHitTest.overlay === overlay && !hasObstructionDisappeared(lastHitTest);
  if (isCacheValid) return !lastHitTest.isHit;
  if (!overlay) {
    classification.lastHitTest = void 0;
    return false;
  }
  const eventTarget = getElementAtPoint(...point);
  const isLarge = box.width * box.height >= LARGE_CONTROL_AREA;
  const isHit = !eventTarget || activatesControl(eventTarget, control) || isLarge && findHit(control, null) !== void 0;
  const obstruction = isHit ? void 0 : new WeakRef(eventTarget);
  classification.lastHitTest = { overlay, obstruction, point, subtreeHashes, isHit };
  return !isHit;
}

// probes/page/probe/sample-children.js
var MAX_CHILD_COUNT = 24;
function sampleChildren(parent, step) {
  const firstChildren = [];
  for (let child = parent.firstElementChild; child && firstChildren.length <= MAX_CHILD_COUNT; child = child.nextElementSibling) {
    firstChildren.push(child);
  }
  if (firstChildren.length <= MAX_CHILD_COUNT) return firstChildren;
  const { children } = parent;
  const childCount = children.length;
  const indices = /* @__PURE__ */ new Set([0, 1, 2, 3, childCount - 2, childCount - 1]);
  const addSamples = (startIndex, endIndex, sampleCount) => {
    const stride = Math.ceil((endIndex - startIndex) / sampleCount);
    for (let index = startIndex + hashText(`${step}`) % stride; index < endIndex; index += stride) indices.add(index);
  };
  const viewportStartIndex = findPartitionPoint(children, (box) => box.bottom > 0);
  const viewportEndIndex = findPartitionPoint(children, (box) => box.top >= innerHeight);
  addSamples(viewportStartIndex, viewportEndIndex, MAX_CHILD_COUNT / 2);
  addSamples(0, childCount, MAX_CHILD_COUNT / 4);
  return Array.from(indices, (index) => children[index]);
}
function findPartitionPoint(elements, predicate) {
  let lowIndex = 0;
  let highIndex = elements.length;
  while (lowIndex < highIndex) {
    const middleIndex = lowIndex + highIndex >> 1;
    if (predicate(getBox(elements[middleIndex]))) highIndex = middleIndex;
    else lowIndex = middleIndex + 1;
  }
  return lowIndex;
}

// probes/page/probe/list-controls.js
var MAX_VISIT_COUNT = 1200;
var MAX_CONTROL_COUNT = 120;
var CLASSIFICATION_TTL_STEPS = 48;
var MAX_ICON_AREA = 32 * 32;
var listedElements = [];
var wasLastListTruncated = false;
function getTypeHash(element) {
  const ownHashes = element.soakdOwnHashes;
  if (!ownHashes) return hashText(getTypeSelector(element));
  ownHashes.typeHash ??= hashText(getTypeSelector(element));
  return ownHashes.typeHash;
}
function getCachedClassification({ soakdClassification: classification, soakdSubtreeHashes: subtreeHashes }, step) {
  if (!classification || classification.screenHash !== subtreeHashes?.screenHash) return void 0;
  return step - classification.step < CLASSIFICATION_TTL_STEPS ? classification : void 0;
}
function updateClassification(element, box, parentTypeHash, step) {
  const groupKey = getTypeHash(element) + Math.imul(parentTypeHash, 31) >>> 0;
  const control = classifyControl(element, groupKey);
  const isButton = control !== null && element.localName === "button";
  const isIcon = element.localName === "svg" && box.width * box.height <= MAX_ICON_AREA;
  element.soakdClassification = { step, screenHash: element.soakdSubtreeHashes?.screenHash, control, isAtomic: isButton || isIcon };
  return element.soakdClassification;
}
function listControls(step) {
  const controls = [];
  const viewport = { width: innerWidth, height: innerHeight };
  const overlays = listVisibleOverlays();
  let visitCount = 0;
  listedElements.length = 0;
  const hasReachedLimit = () => visitCount > MAX_VISIT_COUNT || controls.length >= MAX_CONTROL_COUNT;
  function addIfControl(element, parentTypeHash) {
    const cachedClassification = getCachedClassification(element, step);
    if (cachedClassification && !cachedClassification.control) return !cachedClassification.isAtomic;
    const box = getBox(element);
    const { x, y, width, height } = box;
    if (width === 0 || height === 0) return isRendered(element);
    if (!intersectsViewport({ x, y, width, height }, viewport)) return isHtmlOrBody(element) || hasLargeOverflow(element);
    const { control, isAtomic } = cachedClassification ?? updateClassification(element, box, parentTypeHash, step);
    if (control && isVisible(element)) {
      controls.push({
        ...control,
        isCovered: isCovered(element, box, overlays) || void 0,
        bounds: [Math.round(x), Math.round(y), Math.round(width), Math.round(height)]
      });
      listedElements.push({ element: new WeakRef(element) });
    }
    return !isAtomic;
  }
  function visitElement(element, parentTypeHash) {
    visitCount++;
    if (hasReachedLimit() || !addIfControl(element, parentTypeHash)) return;
    const innerRoot = getInnerRoot(element);
    if (innerRoot?.nodeType === Node.DOCUMENT_NODE) addInputGuardListeners(
      /** @type {Document} */
      innerRoot.defaultView ?? window
    );
    if (innerRoot) visitChildren(innerRoot, element);
    visitChildren(element, element);
  }
  function visitChildren(parent, owner) {
    if (!parent.firstElementChild) return;
    const children = sampleChildren(parent, step);
    const typeHash = getTypeHash(owner);
    const startIndex = wasLastListTruncated ? hashText(`${step}`, typeHash) % children.length : 0;
    for (let offset = 0; offset < children.length; offset++) {
      visitElement(children[(startIndex + offset) % children.length], typeHash);
    }
  }
  const roots = confineSelector ? queryAllDeep(confineSelector).take(1) : [document.documentElement];
  for (const root of roots) visitElement(root, 0);
  wasLastListTruncated = hasReachedLimit();
  return controls;
}

// probes/page/probe/observe-frames.js
async function mergeChildFrameObservations(observation, request, callChildFrame) {
  for (const frame of listVisibleCrossOriginFrames()) {
    const frameState = frame.soakdFrameState;
    if (frameState.lastObservedStep !== request.step) {
      frameState.lastObservedStep = request.step;
      frameState.timersSince = frameState.timerSequence;
    }
    const box = getBox(frame);
    const isInViewport = intersectsViewport(box) && box.width > 1 && box.height > 1;
    const frameRequest = { ...request, timersSince: frameState.timersSince, skipIfFramePending: false, ruleInputs: null };
    const frameObservation = isInViewport ? await callChildFrame(frame, "observe", frameRequest) : null;
    if (frameObservation) {
      frameState.timerSequence = frameObservation.pending?.timerSequence ?? 0;
      frameState.hashes = { structureHash: frameObservation.structureHash, screenHash: frameObservation.screenHash };
      if (!isOutsideAllowedScope(frame)) mergeControls(observation, frameObservation, frame);
      mergeActivity(observation, frameObservation);
      if (frame === getFocusedElement()) observation.focusedField = frameObservation.focusedField;
    }
    observation.structureHash = observation.structureHash + frameState.hashes.structureHash >>> 0;
    observation.screenHash = observation.screenHash + frameState.hashes.screenHash >>> 0;
  }
}
function mergeControls(observation, frameObservation, frame) {
  const [originX, originY] = getFrameContentOrigin(frame);
  const frameKey = `${getTypeSelector(frame)}#${getStableId(frame)}`;
  for (const [indexInFrame, control] of frameObservation.controls.entries()) {
    const [localX, localY, width, height] = control.bounds;
    const x = localX + originX;
    const y = localY + originY;
    if (!intersectsViewport({ x, y, width, height })) continue;
    observation.controls.push({
      ...control,
      key: hashText(frameKey, control.key),
      groupKey: hashText(frameKey, control.groupKey),
      bounds: [x, y, width, height]
    });
    listedElements.push({ element: new WeakRef(frame), indexInFrame });
  }
}
function mergeActivity(observation, { hasRespondedToInput: hasRespondedToInput2, blockedLabels, recurringTimers, pending }) {
  observation.hasRespondedToInput ||= hasRespondedToInput2;
  observation.blockedLabels.push(...blockedLabels);
  observation.recurringTimers?.push(...recurringTimers ?? []);
  if (!observation.pending || !pending) return;
  observation.pending.timers.push(...pending.timers);
  observation.pending.isFramePending ||= pending.isFramePending;
  observation.pending.maxTimerDelayMs = Math.max(observation.pending.maxTimerDelayMs, pending.maxTimerDelayMs);
}

// probes/page/probe/observe.js
async function observePage(request, callChildFrame) {
  const pendingWork = callHooks("getPendingWork", request.timersSince);
  if (request.skipIfFramePending && pendingWork?.isFramePending) return { pending: pendingWork };
  const focusedElement = request.includeControls ? getFocusedElement() : null;
  const observation = {
    // The hashes are computed first, because `listControls` uses them to validate its cache.
    ...request.includeScreen ? hashScreen(request.includePixels) : EMPTY_HASHES,
    hasRespondedToInput,
    blockedLabels: [...withheldLabels],
    controls: request.includeControls ? listControls(request.step) : [],
    focusedField: focusedElement && describeTextField(focusedElement),
    pending: pendingWork,
    recurringTimers: request.includeRecurringTimers ? callHooks("countRecurringTimers") : [],
    ruleResults: request.ruleInputs && callHooks("evaluateRules", request.ruleInputs)
  };
  withheldLabels.clear();
  await mergeChildFrameObservations(observation, request, callChildFrame);
  return observation;
}

// probes/page/probe/residual-state.js
var CONTROL_SELECTOR2 = "a[href],button,input,select,textarea,summary,[role=button],[role=link],[role=tab],[role=menuitem]";
var MAX_CONTROL_COUNT2 = 300;
var MIN_BACKDROP_FRACTION = 0.8;
var savedState;
function saveUiState() {
  savedState = readUiState();
}
function diffUiState() {
  if (!savedState) return [];
  const previousState = savedState;
  const currentState = readUiState();
  const commonPaths = [...previousState.obstructionsByPath.keys()].filter((path) => currentState.obstructionsByPath.has(path));
  const hasNewUsableControl = currentState.obstructionsByPath.entries().some(([path, obstruction]) => !obstruction && previousState.obstructionsByPath.get(path) !== null);
  if (hasNewUsableControl || commonPaths.length * 2 < previousState.obstructionsByPath.size) return [];
  const previouslyUsablePaths = commonPaths.filter((path) => !previousState.obstructionsByPath.get(path));
  const newObstructions = previouslyUsablePaths.flatMap((path) => currentState.obstructionsByPath.get(path) ?? []);
  const [, newBackdrop] = currentState.backdropsByPath.entries().find(([path]) => !previousState.backdropsByPath.has(path)) ?? [];
  const defects = [];
  if (newObstructions.length * 2 > previouslyUsablePaths.length) {
    const [obstruction] = newObstructions;
    defects.push(isHtmlOrBody(obstruction) ? "its controls receive no input" : `\`${getTypeSelector(obstruction)}\` covers its controls`);
  } else if (newBackdrop) {
    defects.push(`\`${newBackdrop}\` covers it`);
  }
  if (currentState.isScrollLocked && !previousState.isScrollLocked) defects.push("scrolling is locked");
  return defects;
}
function readUiState() {
  const controls = queryAllDeep(CONTROL_SELECTOR2).filter((control) => isVisible(control) && intersectsViewport(getBox(control))).take(MAX_CONTROL_COUNT2);
  const backdrops = queryAllDeep("*").filter(isBackdrop);
  return {
    obstructionsByPath: new Map(controls.map((control) => [getElementPath(control), findObstruction(control)])),
    backdropsByPath: new Map(backdrops.map((backdrop) => [getElementPath(backdrop), getTypeSelector(backdrop)])),
    isScrollLocked: [document.documentElement, document.body].some(preventsScrolling)
  };
}
function preventsScrolling(element) {
  if (!element) return false;
  const { overflowY, position } = getComputedStyle(element);
  return /hidden|clip/.test(overflowY) || position === "fixed";
}
function findObstruction(control) {
  const eventTarget = getElementAtPoint(...convertPercentToPoint(getBox(control), CENTER_PERCENT)) ?? document.documentElement;
  return activatesControl(eventTarget, control) ? null : eventTarget;
}
function isBackdrop(element) {
  const { position, backgroundColor, backdropFilter } = getComputedStyle(element);
  if (position !== "fixed" || !isVisibleAndNotTransparent(element)) return false;
  const { left, top: top2, right, bottom } = getBox(element);
  const coveredWidth = Math.min(right, innerWidth) - Math.max(left, 0);
  const coveredHeight = Math.min(bottom, innerHeight) - Math.max(top2, 0);
  const isPainted = !/^rgba\(.*, 0\)$/.test(backgroundColor) || backdropFilter !== "none";
  return isPainted && coveredWidth > innerWidth * MIN_BACKDROP_FRACTION && coveredHeight > innerHeight * MIN_BACKDROP_FRACTION;
}

// probes/page/probe/resolution-failures.js
var TARGET_ABSENT = { reason: "is not on the page", isAbsent: true };
var TARGET_UNREACHABLE = { reason: "is covered or cannot receive pointer events" };
var TARGET_DISABLED = { reason: "is disabled" };
var TARGET_NOT_EDITABLE = { reason: "is not a text field" };
var TARGET_NOT_FOCUSABLE = { reason: "cannot be focused" };
var SECRET_IN_CROSS_ORIGIN_FRAME = { reason: "is in a cross-origin frame, where secrets are never typed" };
function checkRegion(element, blockedSelectors) {
  if (isOutsideConfinement(element)) return { reason: "is outside the state's `confine`" };
  if (isWithinAny(element, blockedSelectors)) return { reason: "is blocked by the `when` condition of a `menu` entry" };
  return void 0;
}
function checkLabel(withheldLabel) {
  return withheldLabel === void 0 ? void 0 : { label: withheldLabel };
}
function checkLink(element) {
  return isOutsideAllowedScope(element) ? { reason: "is a link that is not followed" } : void 0;
}
function isTargetAbsent(resolution) {
  return "isAbsent" in resolution && resolution.isAbsent === true;
}

// probes/page/probe/resolve-target.js
var MAX_REPLACED_TEXT_LENGTH = 200;
var MAX_VIEWPORT_CANDIDATE_COUNT = 4;
function resolveSameOriginTarget(request) {
  const usesPointer = request.interaction === "point" || request.interaction === "press";
  let resolution = TARGET_ABSENT;
  for (const element of listCandidates(request.targetSpec)) {
    resolution = usesPointer ? resolvePointerTarget(element, request) : resolveKeyboardTarget(element, request);
    if ("target" in resolution) break;
  }
  return resolution;
}
function allowsScrolling(spec) {
  return spec !== "focus" && ("target" in spec || "selector" in spec);
}
function isTextEntry(interaction) {
  return interaction === "type" || interaction === "fill";
}
function listCandidates(spec) {
  if (spec === "focus") return [getFocusedElement()];
  if ("control" in spec) {
    const element = listedElements[spec.control]?.element.deref();
    return element?.isConnected ? [element] : [];
  }
  if ("target" in spec) {
    const element = findTarget(spec.target);
    return element ? [element] : [];
  }
  if ("point" in spec) {
    const element = getElementAtPoint(...spec.point);
    return element ? [getClosestControl(element)] : [];
  }
  return listSelectorCandidates(...spec.selector);
}
function listSelectorCandidates(selector, randomOffset) {
  const documentMatches = [...document.querySelectorAll(selector)];
  const matches = documentMatches.length > 0 ? documentMatches : queryAllDeep(selector).toArray();
  const rotatedMatches = matches.map((_match, index) => matches[(randomOffset + index) % matches.length]);
  const viewportMatches = rotatedMatches.values().filter((element) => isVisible(element) && intersectsViewport(getBox(element)));
  return [...viewportMatches.take(MAX_VIEWPORT_CANDIDATE_COUNT), ...rotatedMatches.values().filter(isVisible).take(1)];
}
function resolvePointerTarget(element, { targetSpec, positionPercent, interaction, dragOffset, blockedSelectors }) {
  const isPointSpec = targetSpec !== "focus" && "point" in targetSpec;
  const preferredPercent = isPointSpec ? convertPointToPercent(getBox(element), targetSpec.point) : positionPercent;
  let hit = findHit(element, preferredPercent);
  if (!hit && allowsScrolling(targetSpec)) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    hit = findHit(element, preferredPercent);
  }
  if (!hit) {
    recordFailedHitTest(element);
    return TARGET_UNREACHABLE;
  }
  const isPress = interaction === "press";
  if (isPress && isDisabled(element) && !isPointSpec) return TARGET_DISABLED;
  if (!inputState.bypassesSafetyFilter) {
    const failure = checkRegion(hit.eventTarget, blockedSelectors) ?? (isPress ? checkPress(hit, dragOffset) : void 0);
    if (failure) return failure;
  }
  return { target: { ...createTargetFingerprint(hit.control), at: hit.positionPercent, point: hit.point } };
}
function checkPress({ eventTarget, point }, dragOffset) {
  const dropTarget = dragOffset && getElementAtPoint(point[0] + dragOffset[0], point[1] + dragOffset[1]);
  const withheldLabel = findWithheldLabel(eventTarget) ?? (dropTarget ? findWithheldLabel(dropTarget) : void 0);
  return checkLabel(withheldLabel) ?? checkLink(eventTarget);
}
function resolveKeyboardTarget(candidate, request) {
  const { targetSpec, interaction } = request;
  let element = candidate;
  if (!inputState.bypassesSafetyFilter) {
    if (targetSpec === "focus" && isOutsideConfinement(element)) element = findFocusableInConfinement() ?? element;
    const failure = checkKeyboardInput(element, request);
    if (failure) return failure;
  }
  const field = describeTextField(element);
  const isFill = interaction === "fill";
  const isEditable = field !== void 0 || isFill && (element.localName === "input" || element.localName === "select");
  if (isTextEntry(interaction) && !isEditable) return TARGET_NOT_EDITABLE;
  moveFocusTo(element);
  if (isTextEntry(interaction)) {
    if (element !== getFocusedElement()) return TARGET_NOT_FOCUSABLE;
    if (!isFill) selectContent(element, MAX_REPLACED_TEXT_LENGTH);
    else if (!isSelectionField(element)) selectContent(element, Infinity);
  }
  return { target: createTargetFingerprint(element), field };
}
function findFocusableInConfinement() {
  const [element] = queryAllDeep(`:is(${confineSelector}):is([tabindex]), :is(${confineSelector}) :is([tabindex],button,input)`);
  return element;
}
function checkKeyboardInput(element, { interaction, blockedSelectors }) {
  const regionFailure = checkRegion(element, blockedSelectors);
  if (regionFailure || interaction === "key") return regionFailure;
  if (interaction === "activate") return checkLabel(findWithheldActivationLabel(element)) ?? checkLink(element);
  return checkLabel(findWithheldLabel(element));
}
function moveFocusTo(element) {
  const focusedElement = getFocusedElement();
  if (element === focusedElement) return;
  if (element.localName === "body") focusedElement.blur?.();
  else element.focus?.();
}
function selectContent(field, maxLength) {
  const input = (
    /** @type {HTMLInputElement} */
    field
  );
  if ((input.value ?? field.textContent).length > maxLength) return;
  if (/date|time|month|week/.test(input.type)) {
    input.blur();
    input.focus();
  } else if (input.select) {
    input.select();
  } else {
    field.ownerDocument.getSelection()?.selectAllChildren(field);
  }
}

// probes/page/probe/resolve-frame-target.js
async function resolveTarget(request, callChildFrame) {
  const { targetSpec, interaction, isExempt: bypassesSafetyFilter } = request;
  const isWalkInputToFrame = isInCrossOriginFrame && !bypassesSafetyFilter;
  inputState.bypassesSafetyFilter = bypassesSafetyFilter;
  inputState.isInputAuthorized = true;
  inputState.hasWalkStarted ||= isWalkInputToFrame;
  const frameTarget = hasRegisteredFrames() ? findFrameTarget(targetSpec) : void 0;
  if (frameTarget) return resolveInFrame(frameTarget, request, callChildFrame);
  const resolution = resolveSameOriginTarget(request);
  if (isWalkInputToFrame && isTextEntry(interaction) && "target" in resolution && isSecretField(getFocusedElement())) {
    return SECRET_IN_CROSS_ORIGIN_FRAME;
  }
  if (isTargetAbsent(resolution) && canMatchInAnyFrame(targetSpec)) {
    for (const frame of listVisibleCrossOriginFrames().filter((candidate) => !checkFrame(candidate, request))) {
      const frameResolution = await resolveInFrame({ frame, targetSpec }, request, callChildFrame);
      if (!isTargetAbsent(frameResolution)) return frameResolution;
    }
  }
  return resolution;
}
function canMatchInAnyFrame(spec) {
  return spec !== "focus" && ("selector" in spec || "target" in spec && !spec.target.path);
}
function findFrameTarget(spec) {
  if (spec === "focus") {
    const frame = getFocusedElement();
    return isCrossOriginFrame(frame) ? { frame, targetSpec: spec } : void 0;
  }
  if ("control" in spec) {
    const { element, indexInFrame } = listedElements[spec.control] ?? {};
    const frame = element?.deref();
    return indexInFrame !== void 0 && isCrossOriginFrame(frame) ? { frame, targetSpec: { control: indexInFrame } } : void 0;
  }
  if ("point" in spec) {
    const [x, y] = spec.point;
    const frame = getElementAtPoint(x, y);
    if (!isCrossOriginFrame(frame)) return void 0;
    const [originX, originY] = getFrameContentOrigin(frame);
    return { frame, targetSpec: { point: [x - originX, y - originY] } };
  }
  return "target" in spec ? findFrameTargetByPath(spec.target) : void 0;
}
function findFrameTargetByPath(target) {
  const localPaths = target.path?.split(ROOT_SEPARATOR) ?? [];
  for (let prefixLength = 1; prefixLength < localPaths.length; prefixLength++) {
    const frame = findElementByPath(localPaths.slice(0, prefixLength).join(ROOT_SEPARATOR));
    if (!isCrossOriginFrame(frame)) continue;
    const path = localPaths.slice(prefixLength).join(ROOT_SEPARATOR);
    return { frame, targetSpec: { target: { ...target, path } } };
  }
  return void 0;
}
function checkFrame(frame, { isSecret, blockedSelectors }) {
  if (isSecret) return SECRET_IN_CROSS_ORIGIN_FRAME;
  if (inputState.bypassesSafetyFilter) return void 0;
  return checkRegion(frame, blockedSelectors) ?? checkLabel(findWithheldLabel(frame));
}
async function resolveInFrame({ frame, targetSpec }, request, callChildFrame) {
  const failure = checkFrame(frame, request);
  if (failure) return failure;
  const resolution = await callChildFrame(frame, "resolveTarget", { ...request, targetSpec }) ?? TARGET_ABSENT;
  if (!("target" in resolution)) return resolution;
  const { target } = resolution;
  target.path = getElementPath(frame) + ROOT_SEPARATOR + target.path;
  const pointInFrame = target.point;
  if (!pointInFrame) return resolution;
  target.point = convertReachablePoint(frame, pointInFrame);
  if (!target.point && allowsScrolling(targetSpec)) {
    frame.scrollIntoView({ block: pointInFrame[1] < frame.clientHeight / 2 ? "start" : "end", behavior: "instant" });
    target.point = convertReachablePoint(frame, pointInFrame);
  }
  return target.point ? resolution : TARGET_UNREACHABLE;
}
function convertReachablePoint(frame, [x, y]) {
  const [originX, originY] = getFrameContentOrigin(frame);
  const point = [x + originX, y + originY];
  return getElementAtPoint(...point) === frame ? point : void 0;
}

// probes/page/probe/routes.js
var ROUTE_SELECTOR = "a[href]:not([download]),button,[role=link],[role=tab],[role=menuitem]";
var NAVIGATION_SELECTORS = ["nav", "header", "[role=navigation]"];
var MAX_ROUTE_COUNT = 200;
var IN_PAGE_ANCHOR_PATTERN = /^#(?![/!])/;
function listRoutes() {
  return queryAllDeep(ROUTE_SELECTOR).filter((element) => element.matches("a[href],[role=link]") || isInNavigation(element) && isVisible(element)).take(MAX_ROUTE_COUNT).filter((element) => findWithheldLabel(element) === void 0).toArray().sort((first, second) => Number(isInNavigation(second)) - Number(isInNavigation(first))).map((element) => ({ target: createTargetFingerprint(element), href: getFollowableHref(element) }));
}
function isInNavigation(element) {
  return isWithinAny(element, NAVIGATION_SELECTORS);
}
function getFollowableHref(element) {
  const { href } = (
    /** @type {HTMLAnchorElement} */
    element
  );
  if (href === void 0) return null;
  const isInPageAnchor = IN_PAGE_ANCHOR_PATTERN.test(element.getAttribute("href") ?? "");
  return typeof href === "string" && !isInPageAnchor && !containsWithheldWord(href) ? href : "";
}

// probes/page/probe/select-option.js
function listEnabledOptions(select) {
  return [.../** @type {HTMLSelectElement} */
  select.options].filter((option) => !option.disabled);
}
function listAllowedOptions(select) {
  return listEnabledOptions(select).filter((option) => !containsWithheldWord(option.label));
}
function canFillFocusedField(text) {
  const field = getFocusedElement();
  return field.localName !== "select" || listAllowedOptions(field).some(({ label, value }) => label === text || value === text);
}
function setPickerValue(text) {
  const field = (
    /** @type {HTMLSelectElement} */
    getFocusedElement()
  );
  if (!isSelectionField(field)) return "requires_typing";
  if (field.localName === "select") {
    const options = listEnabledOptions(field);
    const option = options.find(({ label }) => label === text) ?? options.find(({ value }) => value === text);
    if (!option || !inputState.bypassesSafetyFilter && containsWithheldWord(option.label)) return "missing";
    field.selectedIndex = option.index;
  } else {
    field.value = text;
  }
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return "selected";
}

// probes/page/probe/ui-nodes.js
var MAX_LINE_LENGTH = 200;
var MAX_OPTION_COUNT = 20;
var GROUP_ROLE_PATTERN = /^(dialog|alertdialog|alert|status|navigation|form|menu|tablist|toolbar|listbox|grid|tree|row|heading)$/;
var GROUP_ROLES_BY_TAG = {
  dialog: "dialog",
  form: "form",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
  iframe: "frame",
  nav: "navigation",
  tr: "row"
};
var ROW_SELECTOR = "li,tr,article,[role=row],[role=listitem]";
var lastSerial = 0;
function createUiNode(element, depth) {
  return createControlNode(element, depth) ?? createGroupNode(element, depth);
}
function isLabelOfVisibleControl(element) {
  const { control } = (
    /** @type {HTMLLabelElement} */
    element
  );
  return element.localName === "label" && !!control && isVisible(control);
}
function createControlNode(element, depth) {
  const role = getControlRole(element);
  const control = isLabelOfVisibleControl(element) ? null : classifyControl(element, 0);
  const isScrollable = isScrollableRegion(element);
  if (!role && !control && !isScrollable) return void 0;
  const target = createTargetFingerprint(element);
  const wrapsControls = !role && element.querySelector("a,button,input,select,[role]") !== null;
  const name = wrapsControls ? getExplicitNames(element)[0] : target.name;
  const id = getStableId(element);
  const row = element.closest(ROW_SELECTOR);
  element.soakdUiTreeSerial ??= ++lastSerial;
  return {
    depth,
    role: role || getFallbackRole(element, control !== null),
    name: name || target.test_id || id && `#${id}`,
    value: getDisplayedValue(element),
    flags: listFlags(element, { isDraggable: !!control?.isDraggable, isScrollable }),
    options: element.localName === "select" ? listOptionLabels(element) : [],
    handle: { serial: element.soakdUiTreeSerial, target, rowHash: row ? hashText(collectTexts(row).join("")) : 0 }
  };
}
function getFallbackRole(element, isControl) {
  if (element.localName === "canvas") return "canvas";
  return isControl ? "element" : "region";
}
function listFlags(element, { isDraggable, isScrollable }) {
  const input = (
    /** @type {HTMLInputElement} */
    element
  );
  const hasAriaState = (state) => element.getAttribute(`aria-${state}`) === "true";
  const isSecret = isSecretField(element);
  const flags = {
    withheld: findWithheldLabel(element) !== void 0,
    disabled: isDisabled(element),
    "out of bounds": isOutsideAllowedScope(element),
    editable: hasControlRole(element) && isTextField(element),
    secret: isSecret,
    filled: isSecret && input.value !== "",
    checked: input.checked === true || hasAriaState("checked"),
    pressed: hasAriaState("pressed"),
    selected: hasAriaState("selected"),
    expanded: hasAriaState("expanded"),
    focused: element === getFocusedElement(),
    draggable: isDraggable,
    scrollable: isScrollable,
    "off screen": !intersectsViewport(getBox(element))
  };
  return Object.entries(flags).flatMap(([flag, isSet]) => isSet ? [flag] : []);
}
function listOptionLabels(select) {
  const labels = listAllowedOptions(select).map((option) => option.label);
  return labels.filter((label) => label.length <= MAX_LINE_LENGTH).slice(0, MAX_OPTION_COUNT);
}
function isScrollableRegion(element) {
  const hasOverflow = element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
  return hasOverflow && /auto|scroll/.test(getComputedStyle(element).overflow) && !isHtmlOrBody(element);
}
function getDisplayedValue(element) {
  if (isSecretField(element)) return void 0;
  if (element.localName === "select") return (
    /** @type {HTMLSelectElement} */
    element.selectedOptions[0]?.label
  );
  const hasValue = /^(input|textarea)$/.test(element.localName) && !/^(button|checkbox|radio)$/.test(getControlRole(element));
  if (!hasValue) return element.getAttribute("aria-valuenow") ?? void 0;
  return (
    /** @type {HTMLInputElement} */
    element.value.slice(0, MAX_LINE_LENGTH)
  );
}
function createGroupNode(element, depth) {
  const explicitRole = element.getAttribute("role") ?? "";
  if (element.localName === "img" || explicitRole === "img") {
    const [name2] = getExplicitNames(element);
    return name2 ? { depth, role: "image", name: name2.slice(0, MAX_LINE_LENGTH) } : void 0;
  }
  const role = GROUP_ROLE_PATTERN.test(explicitRole) ? explicitRole : GROUP_ROLES_BY_TAG[element.localName];
  if (!role) return void 0;
  const name = role === "heading" ? getAccessibleName(element) : (getExplicitNames(element)[0] ?? "").slice(0, MAX_NAME_LENGTH);
  return { depth, role, name };
}

// probes/page/probe/ui-tree.js
var MAX_VISIT_COUNT2 = 2e4;
var WHEEL_X_PERCENTS = [50, 25, 10, 3];
var WHEEL_Y_PERCENTS = [50, 40, 25, 10];
var MAX_WHEEL_TARGET_VIEWPORTS = 20;
function readUiTree(maxNodeCount) {
  const pageTree = buildUiTree(maxNodeCount, { isViewportOnly: false });
  const tree = pageTree.isComplete ? pageTree : buildUiTree(maxNodeCount, { isViewportOnly: true });
  return { ...tree, wheelPoint: findWheelPoint() };
}
function getRenderedChildren(element) {
  if (/^(select|textarea)$/.test(element.localName) || hasControlRole(element) && isSecretField(element)) return [];
  const slottedNodes = getSlottedNodes(element);
  return slottedNodes.length > 0 ? slottedNodes : (getInnerRoot(element) ?? element).childNodes;
}
function getChildDepth(parent) {
  return parent ? parent.depth + 1 : 0;
}
function buildUiTree(maxNodeCount, { isViewportOnly }) {
  const nodes = [];
  let visitCount = 0;
  let pendingText = "";
  const hasReachedLimit = () => nodes.length > maxNodeCount || visitCount > MAX_VISIT_COUNT2;
  function flushText(parent) {
    const name = normalizeWhitespace(pendingText).slice(0, MAX_LINE_LENGTH);
    if (name && !parent?.name.includes(name)) nodes.push({ depth: getChildDepth(parent), role: "text", name });
    pendingText = "";
  }
  function visitElement(element, parent, isInsideLabel) {
    if (!isRendered(element)) return;
    const box = getBox(element);
    const hasArea = box.width > 0 && box.height > 0;
    if (isViewportOnly && hasArea && !intersectsViewport(box) && !isHtmlOrBody(element) && !hasLargeOverflow(element)) return;
    visitCount++;
    const { display, visibility } = getComputedStyle(element);
    const isStyleVisible = visibility === "visible";
    const node = isStyleVisible && hasArea ? createUiNode(element, getChildDepth(parent)) : void 0;
    const breaksLine = node !== void 0 || !/^(inline|contents|table-cell)/.test(display);
    if (breaksLine) flushText(parent);
    else if (display !== "inline" || element.localName === "br") pendingText += " ";
    if (node) nodes.push(node);
    const isLabelContent = isInsideLabel || isLabelOfVisibleControl(element);
    for (const child of getRenderedChildren(element)) {
      if (hasReachedLimit()) break;
      if (isElement(child)) {
        visitElement(child, node ?? parent, isLabelContent);
      } else if (child.nodeType === Node.TEXT_NODE && isStyleVisible && !isLabelContent && pendingText.length < MAX_TEXT_LENGTH) {
        pendingText += child.nodeValue?.replace(/\s+/g, " ");
      }
    }
    if (breaksLine) flushText(node ?? parent);
  }
  visitElement(document.documentElement, void 0, false);
  return {
    title: document.title.slice(0, MAX_LINE_LENGTH),
    isComplete: !hasReachedLimit() && !isViewportOnly,
    nodes: nodes.slice(0, maxNodeCount)
  };
}
function findWheelPoint() {
  const viewportBox = getViewportBox();
  const points = WHEEL_X_PERCENTS.flatMap((x) => WHEEL_Y_PERCENTS.map((y) => convertPercentToPoint(viewportBox, [x, y])));
  const pointOnShortElement = points.find((point) => {
    const element = getElementAtPoint(...point);
    return element && getBox(element).height < innerHeight * MAX_WHEEL_TARGET_VIEWPORTS;
  });
  return pointOnShortElement ?? points[0];
}

// probes/page/probe/commands.js
function createFocusCommand(commandName, runLocally) {
  return async (argument, callChildFrame) => {
    const focusedElement = getFocusedElement();
    const frameResponse = isCrossOriginFrame(focusedElement) ? await callChildFrame(focusedElement, commandName, argument) : null;
    return frameResponse ?? runLocally(argument);
  };
}
var PROBE_COMMANDS = {
  diffUiState,
  getCaptureArea,
  listMatchingBoxes,
  listRoutes,
  observe: observePage,
  readUiTree,
  resolveTarget,
  saveUiState,
  canFill: createFocusCommand("canFill", canFillFocusedField),
  isFocusSecret: createFocusCommand("isFocusSecret", () => isSecretField(getFocusedElement())),
  selectOption: createFocusCommand("selectOption", setPickerValue),
  countFormElements: (_argument, callChildFrame) => countFormElements(callChildFrame),
  countResources: (_argument, callChildFrame) => countResources(callChildFrame),
  describeAreas: (areas) => areas.map(describeArea),
  detectDevelopmentBuild: () => callHooks("listDevelopmentTools") ?? [],
  async advanceClock(request, callChildFrame) {
    await callEachChildFrame(callChildFrame, "advanceClock", request);
    await advanceSameOriginClocks(request);
  },
  async beginInput(bypassesSafetyFilter, callChildFrame) {
    addInputGuardListeners(window);
    inputState.bypassesSafetyFilter = bypassesSafetyFilter;
    if (!bypassesSafetyFilter) {
      markInitialCloseButtons();
      inputState.hasWalkStarted = true;
    }
    await callEachChildFrame(callChildFrame, "beginInput", bypassesSafetyFilter);
    return location.href;
  },
  checkReady() {
    const isParsed = document.readyState !== "loading" && document.documentElement !== null;
    if (!isParsed) return { isReady: false };
    return callHooks("evaluateReadiness") ?? { isReady: true };
  },
  async freezeAnimations(isBeyondViewport, callChildFrame) {
    const loadingResources = freezePage(isBeyondViewport);
    for (const { response } of await callEachChildFrame(callChildFrame, "freezeAnimations", isBeyondViewport)) {
      loadingResources.push(...response);
    }
    return [...new Set(loadingResources)];
  },
  async getPageLocation(_argument, callChildFrame) {
    return { url: location.href, hasLoginForm: await hasLoginForm(callChildFrame) };
  },
  async listLiveAllocations(_argument, callChildFrame) {
    const allocations = listSameOriginWindows().flatMap((view) => callHooks("takeLiveAllocations", void 0, view) ?? []);
    const frameResults = await callEachChildFrame(callChildFrame, "listLiveAllocations", null);
    return [...allocations, ...frameResults.flatMap(({ response }) => response)];
  },
  async setAllocationTracing(isEnabled, callChildFrame) {
    for (const view of listSameOriginWindows()) callHooks("setTracing", isEnabled, view);
    await callEachChildFrame(callChildFrame, "setAllocationTracing", isEnabled);
  },
  async suspendTimers(_argument, callChildFrame) {
    for (const view of listSameOriginWindows()) callHooks("suspendTimers", void 0, view);
    await callEachChildFrame(callChildFrame, "suspendTimers", null);
  }
};

// probes/page/probe/dispatcher.js
function createDispatcher(commands) {
  let resolveAnimationFrameWait = () => {
  };
  const call = (name, argument) => runWithRelay((callChildFrame) => commands[name](argument, callChildFrame));
  return {
    call,
    async callAfterFrame(name, argument) {
      const { promise, resolve } = Promise.withResolvers();
      resolveAnimationFrameWait = () => resolve(null);
      requestAnimationFrame(() => scheduler.postTask(() => resolve(null), { priority: "background" }));
      await promise;
      return call(name, argument);
    },
    endFrameWait() {
      resolveAnimationFrameWait();
    }
  };
}

// probes/page/probe/global-api.js
function setGlobalApi(api) {
  Object.assign(window, { soakd: api });
}
function getGlobalApi() {
  return (
    /** @type {any} */
    window.soakd
  );
}
function getParentGlobalApi() {
  return (
    /** @type {any} */
    frameElement?.ownerDocument.defaultView?.soakd
  );
}

// probes/page/probe/native-popups.js
function installNativePopupSuppression() {
  for (const type of ["contextmenu", "mousedown", "click"]) {
    const moveListenerLast = () => {
      removeEventListener(type, suppressNativePopup);
      addEventListener(type, suppressNativePopup);
    };
    addEventListener(type, moveListenerLast, true);
    addEventListener(type, suppressNativePopup);
  }
}
function suppressNativePopup(event) {
  if (inputState.recorderListener) return;
  const element = (
    /** @type {HTMLInputElement} */
    event.composedPath()[0]
  );
  const opensSelectList = event.type === "mousedown" && element.localName === "select" && element.size <= 1;
  const opensColorPicker = event.type === "click" && element.type === "color";
  if (event.type === "contextmenu" || opensSelectList || opensColorPicker) event.preventDefault();
  if (opensSelectList) element.focus();
}

// probes/page/recorder/report.js
var elementIds = /* @__PURE__ */ new WeakMap();
var lastElementId = Math.floor(Math.random() * 2 ** 48);
function reportEvent(type, fields = {}) {
  window.soakdReport(JSON.stringify({ type, ...fields }));
}
function reportUnsupported(description) {
  reportEvent("unsupported", { description });
}
function hasElementId(element) {
  return elementIds.has(element);
}
function getElementId(element) {
  const id = elementIds.get(element) ?? ++lastElementId;
  elementIds.set(element, id);
  return id;
}
function describeElement(element, point) {
  const target = { ...createTargetFingerprint(element), at: point && convertPointToPercent(getBox(element), point) };
  const { role, name } = target;
  const isDuplicate = (other) => other !== element && getControlRole(other) === role && getAccessibleName(other) === name;
  const isUnique = !!role && !!name && !queryAllDeep(`${CSS.escape(element.localName)},a,button,input,[role]`).some(isDuplicate);
  return { id: getElementId(element), target, isUnique };
}

// probes/page/recorder/hover-tracking.js
var REVEAL_TIMEOUT_MS = 1e3;
var CONTROL_SEARCH_DEPTH2 = 3;
var visibleElements = /* @__PURE__ */ new WeakSet();
var triggersByElement = /* @__PURE__ */ new Map();
var currentHover = null;
function setHoveredElement(element) {
  currentHover = { element, startTime: performance.now() };
}
function resetHoverTracking() {
  triggersByElement.clear();
  currentHover = null;
}
function updateVisibleElements(elements, scanTime) {
  const trigger = currentHover && scanTime - currentHover.startTime < REVEAL_TIMEOUT_MS ? currentHover.element : null;
  const nextVisibleElements = /* @__PURE__ */ new WeakSet();
  for (const element of elements) {
    if (!isVisible(element)) continue;
    nextVisibleElements.add(element);
    if (trigger && !visibleElements.has(element) && isPlausibleTrigger(trigger, element)) triggersByElement.set(element, trigger);
  }
  visibleElements = nextVisibleElements;
}
function isPlausibleTrigger(hoveredElement, revealedElement) {
  if (hoveredElement === revealedElement || !visibleElements.has(hoveredElement) || isHtmlOrBody(hoveredElement)) return false;
  const hoveredParent = getFlatTreeParent(hoveredElement);
  const isNearby = getInclusiveAncestors(revealedElement).some(
    (ancestor) => ancestor === hoveredElement || ancestor === hoveredParent && ancestor.localName !== "body"
  );
  if (isNearby) return true;
  return getInclusiveAncestors(hoveredElement).take(CONTROL_SEARCH_DEPTH2).some((ancestor) => hasControlRole(ancestor) || ancestor.hasAttribute("aria-haspopup"));
}
function reportRevealingHovers(element) {
  const triggers = [];
  let trigger = triggersByElement.get(element);
  while (trigger?.isConnected && isVisible(trigger) && !triggers.includes(trigger)) {
    triggers.unshift(trigger);
    trigger = triggersByElement.get(trigger);
  }
  for (const hoveredElement of triggers) reportEvent("hover", { element: describeElement(getClosestControl(hoveredElement)) });
}
function reportActiveHovers() {
  const revealedElement = [...triggersByElement.keys()].findLast((element) => element.isConnected && isVisible(element));
  if (revealedElement) reportRevealingHovers(revealedElement);
}

// probes/page/recorder/modifiers.js
var MODIFIER_NAMES = [
  ["ctrlKey", "Control"],
  ["altKey", "Alt"],
  ["metaKey", "Meta"],
  ["shiftKey", "Shift"]
];
function listModifiers(event) {
  return MODIFIER_NAMES.filter(([property]) => event[property]).map(([, name]) => name);
}

// probes/page/recorder/scroll-events.js
var scrollbarDrag = null;
function isScroller(element) {
  if (!/auto|scroll/.test(getComputedStyle(element).overflow)) return false;
  return element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
}
function getScrollPosition(element) {
  return [element.scrollLeft, element.scrollTop];
}
function isOnScrollbar(event, element) {
  if (element.localName === "html") return event.clientX >= element.clientWidth || event.clientY >= element.clientHeight;
  return isScroller(element) && (event.offsetX >= element.clientWidth || event.offsetY >= element.clientHeight);
}
function startScrollbarDrag(scroller) {
  scrollbarDrag = { scroller, recordedElement: describeElement(scroller), scrollPosition: getScrollPosition(scroller) };
}
function endScrollbarDrag() {
  scrollbarDrag = null;
}
function handleScroll() {
  if (!scrollbarDrag) return;
  const { scroller, recordedElement, scrollPosition: previousPosition } = scrollbarDrag;
  scrollbarDrag.scrollPosition = getScrollPosition(scroller);
  const delta = scrollbarDrag.scrollPosition.map((offset, axis) => Math.round(offset - previousPosition[axis]));
  reportEvent("wheel", { element: recordedElement, scrollerId: getElementId(scroller), delta });
}
function handleWheel(event, element) {
  endScrollbarDrag();
  if (event.ctrlKey) {
    reportUnsupported("zooming with the wheel");
    return;
  }
  const scrollerId = getElementId(getInclusiveAncestors(element).find(isScroller) ?? document.documentElement);
  const delta = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
  reportEvent("wheel", { element: describeElement(element, getEventPoint(event, element)), scrollerId, delta: delta.map(Math.round) });
}

// probes/page/recorder/keyboard-events.js
var EVENT_TYPES_BY_HOTKEY = { F8: "checkpoint", F9: "loop" };
var IGNORED_KEY_PATTERN = /^(Control|Alt|AltGraph|Meta|Shift|CapsLock|NumLock|Dead|Process|Compose|Unidentified)$/;
var CARET_KEY_PATTERN = /^((Control|Alt|Meta|Shift)\+)*(ArrowLeft|ArrowRight|Home|End)$|^(Control|Meta)\+[ac]$/;
var FIELD_EXIT_KEY_PATTERN = /^((Control|Meta|Shift)\+)*(Tab|Enter|Escape)$/;
var PLAIN_TEXT_INPUT_TYPE_PATTERN = /^(insertText|insertCompositionText|insertFromPaste|delete)/;
var MAX_VALUE_LENGTH = 1e5;
var lastValues = /* @__PURE__ */ new WeakMap();
var reportedKeyTarget = null;
var pendingEdit = null;
function handleKeyDown(event, element) {
  reportedKeyTarget = null;
  endScrollbarDrag();
  if (event.isComposing || IGNORED_KEY_PATTERN.test(event.key)) return;
  const hotkeyEventType = EVENT_TYPES_BY_HOTKEY[event.key];
  if (hotkeyEventType) {
    event.stopImmediatePropagation();
    event.preventDefault();
    if (event.repeat) return;
    if (hotkeyEventType === "checkpoint") reportActiveHovers();
    reportEvent(hotkeyEventType);
    return;
  }
  resetHoverTracking();
  const key = [...listModifiers(event), event.key === " " ? "Space" : event.key].join("+");
  if (isEditingKey(element, key)) return;
  reportedKeyTarget = element;
  reportEvent("key", { element: element.localName === "body" ? null : describeElement(element), key });
}
function handleKeyUp() {
  reportedKeyTarget = null;
}
function handleBeforeInput({ inputType }, field) {
  if (canRecordAsFill(field, inputType)) {
    pendingEdit = { field, wasCleared: !getFieldContent(field) && !!lastValues.get(field) };
    return;
  }
  pendingEdit = null;
  if (!reportedKeyTarget || inputType === "insertFromPaste") reportUnsupported("pasting or composing in rich text");
}
function handleInput({ inputType }, field) {
  const isBrowserEdit = !inputType || inputType === "insertReplacementText";
  const isNativeField = hasNativePicker(field) || field.localName === "input" && isTextField(field);
  const isUserEdit = pendingEdit?.field === field || isBrowserEdit && isNativeField;
  const wasCleared = pendingEdit?.wasCleared ?? false;
  pendingEdit = null;
  if (!isUserEdit) return;
  const value = field.localName === "select" ? (
    /** @type {HTMLSelectElement} */
    field.selectedOptions[0].label
  ) : getFieldContent(field);
  if (value.length > MAX_VALUE_LENGTH) {
    reportUnsupported(`text of more than ${MAX_VALUE_LENGTH} characters`);
    return;
  }
  lastValues.set(field, value);
  reportEvent("edit", {
    element: describeElement(field),
    value: value.toWellFormed(),
    isSecret: isSecretField(field),
    isFromKey: reportedKeyTarget === field,
    wasCleared
  });
  reportedKeyTarget = null;
}
function getFieldContent(field) {
  return field.isContentEditable ? field.innerText.replace(/\n$/, "") : field.value;
}
function isEditingKey(element, key) {
  if (isSecretField(element)) return !FIELD_EXIT_KEY_PATTERN.test(key);
  if (hasNativePicker(element)) return element.localName === "select" ? !key.endsWith("Tab") : !FIELD_EXIT_KEY_PATTERN.test(key);
  return element.matches("input,textarea") && isTextField(element) && CARET_KEY_PATTERN.test(key);
}
function canRecordAsFill(field, inputType) {
  if (!/** @type {HTMLElement} */
  field.isContentEditable || isSecretField(field)) return true;
  const content = getFieldContent(field);
  return PLAIN_TEXT_INPUT_TYPE_PATTERN.test(inputType) && (!content.trim() || content === lastValues.get(field));
}

// probes/page/recorder/navigation-events.js
var APP_TRAVERSAL_KEY = "soakd:app-traversal";
function handleNavigate(event) {
  if (event.currentTarget !== window.navigation) return;
  const { navigationType, destination } = event;
  const isUserTraversal = navigationType === "traverse" && event.userInitiated;
  if (isUserTraversal) {
    if (!destination.sameDocument) return;
    const historyDelta = destination.index - (window.navigation.currentEntry?.index ?? 0);
    reportEvent("navigation_finished", { navigationType, path: "", historyDelta });
    return;
  }
  if (destination.sameDocument || !destination.url.startsWith(origin) || event.downloadRequest !== null) return;
  if (navigationType === "traverse") sessionStorage.setItem(APP_TRAVERSAL_KEY, navigationType);
  else reportEvent("navigation_started", { navigationType });
}
function reportDocumentNavigation() {
  const { navigationType = "push", from, entry } = window.navigation.activation ?? {};
  if (navigationType === "traverse") {
    if (sessionStorage.getItem(APP_TRAVERSAL_KEY)) reportEvent("navigation_started", { navigationType });
    sessionStorage.removeItem(APP_TRAVERSAL_KEY);
  }
  const historyDelta = from && entry ? entry.index - from.index : 0;
  reportEvent("navigation_finished", { navigationType, path: location.href.slice(location.origin.length), historyDelta });
}

// probes/page/recorder/page-scan.js
var MIN_SCAN_INTERVAL_MS = 100;
var SCAN_INTERVAL_FACTOR = 10;
var FRAME_DURATION_MS = 16;
var lastScanDurationMs = 0;
function scanPage() {
  const startTime = performance.now();
  const elements = queryAllDeep("*").toArray();
  elements.forEach(detectNewPasswordField);
  updateVisibleElements(elements, startTime);
  lastScanDurationMs = performance.now() - startTime;
}
function scanPageIfCheap() {
  if (lastScanDurationMs < FRAME_DURATION_MS) scanPage();
}
function scanPagePeriodically() {
  scanPage();
  setTimeout(scanPagePeriodically, Math.max(MIN_SCAN_INTERVAL_MS, lastScanDurationMs * SCAN_INTERVAL_FACTOR));
}
function detectNewPasswordField(element) {
  if (
    /** @type {HTMLInputElement} */
    element.type !== "password" || isKnownSecretField(element)
  ) return;
  if (isSecretField(element) && hasElementId(element)) reportEvent("secret", { id: getElementId(element) });
}

// probes/page/recorder/pointer-events.js
var MIDDLE_BUTTON = 1;
var RIGHT_BUTTON = 2;
var lastPressState = "unreported";
function handlePointerOver(_event, element) {
  setHoveredElement(element);
  scanPageIfCheap();
}
function handlePointerDown(event, element) {
  lastPressState = "unreported";
  scanPage();
  reportRevealingHovers(element);
  resetHoverTracking();
  if (isOnScrollbar(event, element)) {
    startScrollbarDrag(element);
    return;
  }
  endScrollbarDrag();
  const control = getClosestControl(element);
  if (hasNativePicker(control) || event.button > RIGHT_BUTTON) return;
  if (event.button === MIDDLE_BUTTON) {
    reportUnsupported("the middle button");
    return;
  }
  lastPressState = "down";
  const point = getEventPoint(event, element);
  const clickKind = event.button === RIGHT_BUTTON ? "right" : listModifiers(event)[0]?.toLowerCase() ?? "single";
  reportEvent("pointer_down", { element: describeElement(control, point), clickKind, point });
}
function handlePointerRelease(event, element) {
  if (lastPressState !== "down") return;
  lastPressState = "up";
  reportEvent("pointer_up", { point: getEventPoint(event, element) });
}
function handleDoubleClick() {
  if (lastPressState !== "unreported") reportEvent("double_click");
}
function handleClick(_event, element) {
  if (element.matches("input[type=file]")) reportUnsupported("choosing a file");
}

// probes/page/recorder/toast.js
var TOAST_DURATION_MS = 2500;
var TOAST_STYLE = `all: initial; position: fixed; inset: auto auto 16px 16px; padding: 8px 14px; border-radius: 6px;
  background: #1c2430; color: #fff; outline: 1px solid #fff; font: 14px system-ui, sans-serif; pointer-events: none`;
var currentToast;
function showToast(text) {
  currentToast?.remove();
  const toast = document.createElement("soakd-notice");
  currentToast = toast;
  toast.attachShadow({ mode: "closed" }).append(text);
  toast.popover = "manual";
  toast.style.cssText = TOAST_STYLE;
  document.documentElement.append(toast);
  toast.showPopover();
  setTimeout(() => toast.remove(), TOAST_DURATION_MS);
}

// probes/page/recorder/commands.js
var DIRECT_EVENT_TYPES = ["pointerover", "dragend", "wheel", "scroll", "resize", "beforeinput", "input"];
var ELEMENT_EVENT_HANDLERS = {
  beforeinput: handleBeforeInput,
  click: handleClick,
  dblclick: handleDoubleClick,
  dragend: handlePointerRelease,
  drop: handlePointerRelease,
  input: handleInput,
  keydown: handleKeyDown,
  keyup: handleKeyUp,
  pointerdown: handlePointerDown,
  pointerover: handlePointerOver,
  pointerup: handlePointerRelease,
  wheel: handleWheel
};
var WINDOW_EVENT_HANDLERS = { navigate: handleNavigate, resize: handleResize, scroll: handleScroll };
var RECORDER_COMMANDS = { maskField: maskFocusedField, showToast, startRecording };
function startRecording() {
  inputState.bypassesSafetyFilter = true;
  inputState.recorderListener = recordEvent;
  const addListeners = getParentGlobalApi()?.addRecorderListeners ?? addRecorderListeners;
  getGlobalApi().addRecorderListeners = addListeners;
  addListeners(window);
  if (window !== top) return;
  const isNewDocument = !document.documentElement;
  if (isNewDocument) reportDocumentNavigation();
  scanPagePeriodically();
}
function maskFocusedField() {
  getFocusedElement().style.setProperty("-webkit-text-security", "disc", "important");
}
function addRecorderListeners(view) {
  for (const type of DIRECT_EVENT_TYPES) view.addEventListener(type, recordEvent, { capture: true, passive: true });
}
function recordEvent(event) {
  if (!event.isTrusted) return;
  if (window !== top) {
    if (event.type === "pointerdown") reportUnsupported("a frame of another origin");
    return;
  }
  WINDOW_EVENT_HANDLERS[event.type]?.(event);
  const target = (
    /** @type {Node} */
    event.composedPath()[0]
  );
  if (isElement(target)) ELEMENT_EVENT_HANDLERS[event.type]?.(event, target);
}
function handleResize(event) {
  if (event.target === window) reportEvent("resize", { width: innerWidth, height: innerHeight });
}

// probes/page/isolated-world.js
var addOutermostInputGuardListeners = getParentGlobalApi()?.addInputGuardListeners ?? addInputGuardListeners;
addOutermostInputGuardListeners(window);
installNativePopupSuppression();
setGlobalApi({
  ...createDispatcher({ ...PROBE_COMMANDS, ...RECORDER_COMMANDS }),
  addInputGuardListeners: addOutermostInputGuardListeners,
  registerFrame,
  resume: resumeCommand
});
})
