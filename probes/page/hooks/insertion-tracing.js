// Traces the elements that are inserted into the document.

import { captureAllocationSite, createLivenessCheck, describeEventTarget, isTracing, soakdTraces } from "./allocation-tracing.js";
import { SafeWeakRef, apply, execRegExp, isAttached, isConnected } from "./builtins.js";
import { hookMethod } from "./interception.js";

/** @typedef {(receiver: any, args: any[]) => any} InsertedNodeGetter */

const { ELEMENT_NODE, DOCUMENT_FRAGMENT_NODE } = Node;

let areInsertionHooksInstalled = false;

/** DOM insertion is a hot path in any app, so call this only when tracing starts. Later calls do nothing. */
export function installInsertionHooks() {
  if (areInsertionHooksInstalled) return;
  areInsertionHooksInstalled = true;
  hookInsertionMethod(Node.prototype, "appendChild", getFirstArgument);
  hookInsertionMethod(Node.prototype, "insertBefore", getFirstArgument);
  hookInsertionMethod(Element.prototype, "append", getFirstArgument);
  hookInsertionMethod(Element.prototype, "prepend", getFirstArgument);
  hookInsertionMethod(Element.prototype, "before", getFirstArgument);
  hookInsertionMethod(Element.prototype, "after", getFirstArgument);
  hookInsertionMethod(Element.prototype, "insertAdjacentElement", (_receiver, args) => args[1]);
  hookInsertionMethod(Element.prototype, "insertAdjacentHTML", getAdjacentElement);
}

/** @type {InsertedNodeGetter} */
const getFirstArgument = (_receiver, args) => args[0];

/** @type {InsertedNodeGetter} */
const getAdjacentElement = (element, args) => {
  const position = args[0];
  if (execRegExp(/^beforebegin/i, position)) return element.previousElementSibling;
  if (execRegExp(/^afterend/i, position)) return element.nextElementSibling;
  return execRegExp(/^afterbegin/i, position) ? element.firstElementChild : element.lastElementChild;
};

/**
 * @param {object} prototype
 * @param {string} methodName
 * @param {InsertedNodeGetter} getInsertedNode
 */
function hookInsertionMethod(prototype, methodName, getInsertedNode) {
  hookMethod(prototype, methodName, (native, receiver, args) => {
    let node = isTracing ? getInsertedNode(receiver, args) : undefined;
    // A fragment is empty after the call, and parsed HTML exists only after it.
    if (node?.nodeType === DOCUMENT_FRAGMENT_NODE) node = node.firstElementChild;
    const result = apply(native, receiver, args);
    if (isTracing && methodName === "insertAdjacentHTML") node = getInsertedNode(receiver, args);
    if (node?.nodeType === ELEMENT_NODE && isConnected(node)) traceInsertion(node);
    return result;
  });
}

/** @param {Element} element */
function traceInsertion(element) {
  const label = `\`${describeEventTarget(element)}\` in \`${describeEventTarget(element.parentNode)}\``;
  const site = captureAllocationSite("element", label);
  const getLiveness = createLivenessCheck(new SafeWeakRef(element), (node) => (isAttached(node) ? "rooted" : "released"));
  soakdTraces.add({ site, getLiveness });
}
