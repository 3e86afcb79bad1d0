// Advances CSS animations and Web Animations together with the virtual clock.

import { isAttached, uncurryThis } from "./builtins.js";
import { soakdShadowRoots } from "./shadow-roots.js";

const getDocumentAnimations = uncurryThis(Document.prototype.getAnimations);
const getShadowRootAnimations = uncurryThis(ShadowRoot.prototype.getAnimations);

/** @param {number} durationMs */
export function advanceAllAnimations(durationMs) {
  advanceAnimations(getDocumentAnimations(document), durationMs);
  soakdShadowRoots.forEach((reference) => {
    const root = reference.deref();
    if (!root) soakdShadowRoots.delete(reference);
    else if (isAttached(root)) advanceAnimations(getShadowRootAnimations(root), durationMs);
  });
}

/**
 * @param {Animation[]} animations
 * @param {number} durationMs
 */
function advanceAnimations(animations, durationMs) {
  for (let index = 0; index < animations.length; index++) {
    const { playState, currentTime, playbackRate } = animations[index];
    if (playState === "running" && typeof currentTime === "number") {
      animations[index].currentTime = currentTime + durationMs * playbackRate;
    }
  }
}
