// Stops animations, media and the caret, so that screenshots are deterministic. The virtual clock already controls
// timers and animation frame callbacks.

import { getInnerRoot, isVisible, queryAllDeep } from "./dom-tree.js";
import { getBox, intersectsViewport } from "./geometry.js";

/** @typedef {Document | ShadowRoot} Root */

/**
 * Freezes this window and its same-origin frames.
 * @param {boolean} isBeyondViewport Whether the screenshot includes content outside the viewport.
 * @returns {string[]} Descriptions of the resources that are still loading. Empty when the screenshot can be taken.
 */
export function freezePage(isBeyondViewport) {
  const loadingResources = [];
  const innerRoots = queryAllDeep("*").map(getInnerRoot).filter((root) => root !== null);
  for (const root of [document, ...innerRoots]) {
    hideCaret(root);
    freezeAnimations(root);
    for (const media of /** @type {NodeListOf<HTMLMediaElement>} */ (root.querySelectorAll("video,audio"))) {
      media.pause();
      if (media.currentTime !== 0) media.currentTime = 0;
      if (isMediaLoading(media) && isVisible(media)) loadingResources.push("a video");
    }
    if (isBeyondViewport) {
      for (const element of root.querySelectorAll("[loading=lazy]")) element.setAttribute("loading", "eager");
    }
    if (hasLoadingImage(root, isBeyondViewport)) loadingResources.push("an image");
    if (/** @type {Document} */ (root).fonts?.status === "loading") loadingResources.push("a font");
  }
  return loadingResources;
}

/**
 * Finishes finite animations, and pauses infinite ones at their start.
 * @param {Root} root
 */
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

/** @param {HTMLMediaElement} media */
function isMediaLoading(media) {
  return media.seeking || (media.networkState === media.NETWORK_LOADING && media.readyState < media.HAVE_CURRENT_DATA);
}

/**
 * @param {Root} root
 * @param {boolean} isBeyondViewport
 */
function hasLoadingImage(root, isBeyondViewport) {
  return [...root.querySelectorAll("img")].some(
    (image) => !image.complete && (isBeyondViewport || intersectsViewport(getBox(image))) && isVisible(image),
  );
}

/**
 * Uses a constructed style sheet, which no content security policy blocks.
 * @param {Root} root
 */
function hideCaret(root) {
  const view = (root.ownerDocument ?? root).defaultView;
  if (root.soakdIsCaretHidden || !view) return;
  root.soakdIsCaretHidden = true;
  const sheet = new view.CSSStyleSheet();
  sheet.replaceSync("* { caret-color: transparent !important }");
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
}
