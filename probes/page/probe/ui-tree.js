// Summarizes the page for an MCP client or a model: its controls, headings and text, in reading order.

/** @import { UiNode } from "../protocol.js" */

import { MAX_TEXT_LENGTH, normalizeWhitespace } from "./accessible-name.js";
import { getInnerRoot, getSlottedNodes, isElement, isHtmlOrBody, isRendered } from "./dom-tree.js";
import { convertPercentToPoint, getBox, getElementAtPoint, getViewportBox, hasLargeOverflow, intersectsViewport } from "./geometry.js";
import { hasControlRole } from "./roles.js";
import { isSecretField } from "./secret-fields.js";
import { MAX_LINE_LENGTH, createUiNode, isLabelOfVisibleControl } from "./ui-nodes.js";

const MAX_VISIT_COUNT = 20_000;
const WHEEL_X_PERCENTS = [50, 25, 10, 3];
const WHEEL_Y_PERCENTS = [50, 40, 25, 10];
/** A step stores its position in percent, which is too coarse for an element taller than this many viewports. */
const MAX_WHEEL_TARGET_VIEWPORTS = 20;

/**
 * Returns the whole page if it has at most `maxNodeCount` nodes, and otherwise only the content of the viewport.
 * @param {number} maxNodeCount
 */
export function readUiTree(maxNodeCount) {
  const pageTree = buildUiTree(maxNodeCount, { isViewportOnly: false });
  const tree = pageTree.isComplete ? pageTree : buildUiTree(maxNodeCount, { isViewportOnly: true });
  return { ...tree, wheelPoint: findWheelPoint() };
}

/**
 * Omits the children of a field, which would repeat its value or reveal a secret.
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function getRenderedChildren(element) {
  if (/^(select|textarea)$/.test(element.localName) || (hasControlRole(element) && isSecretField(element))) return [];
  const slottedNodes = getSlottedNodes(element);
  return slottedNodes.length > 0 ? slottedNodes : (getInnerRoot(element) ?? element).childNodes;
}

/** @param {UiNode | undefined} parent */
function getChildDepth(parent) {
  return parent ? parent.depth + 1 : 0;
}

/**
 * @param {number} maxNodeCount
 * @param {{ isViewportOnly: boolean }} options
 */
function buildUiTree(maxNodeCount, { isViewportOnly }) {
  /** @type {UiNode[]} */
  const nodes = [];
  let visitCount = 0;
  let pendingText = "";

  const hasReachedLimit = () => nodes.length > maxNodeCount || visitCount > MAX_VISIT_COUNT;

  /** @param {UiNode | undefined} parent */
  function flushText(parent) {
    const name = normalizeWhitespace(pendingText).slice(0, MAX_LINE_LENGTH);
    if (name && !parent?.name.includes(name)) nodes.push({ depth: getChildDepth(parent), role: "text", name });
    pendingText = "";
  }

  /**
   * @param {Element} element
   * @param {UiNode | undefined} parent
   * @param {boolean} isInsideLabel Whether an ancestor is the label of a visible control.
   */
  function visitElement(element, parent, isInsideLabel) {
    if (!isRendered(element)) return;
    const box = getBox(element);
    const hasArea = box.width > 0 && box.height > 0;
    if (isViewportOnly && hasArea && !intersectsViewport(box) && !isHtmlOrBody(element) && !hasLargeOverflow(element)) return;
    visitCount++;
    const { display, visibility } = getComputedStyle(element);
    const isStyleVisible = visibility === "visible";
    const node = isStyleVisible && hasArea ? createUiNode(element, getChildDepth(parent)) : undefined;
    const breaksLine = node !== undefined || !/^(inline|contents|table-cell)/.test(display);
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

  visitElement(document.documentElement, undefined, false);
  return {
    title: document.title.slice(0, MAX_LINE_LENGTH),
    isComplete: !hasReachedLimit() && !isViewportOnly,
    nodes: nodes.slice(0, maxNodeCount),
  };
}

/** Returns the point at which to dispatch a wheel event that scrolls the page. */
function findWheelPoint() {
  const viewportBox = getViewportBox();
  const points = WHEEL_X_PERCENTS.flatMap((x) => WHEEL_Y_PERCENTS.map((y) => convertPercentToPoint(viewportBox, [x, y])));
  const pointOnShortElement = points.find((point) => {
    const element = getElementAtPoint(...point);
    return element && getBox(element).height < innerHeight * MAX_WHEEL_TARGET_VIEWPORTS;
  });
  return pointOnShortElement ?? points[0];
}
