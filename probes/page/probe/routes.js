// Lists the links and navigation controls from which `soakd init` discovers an app's states.

import { isVisible, isWithinAny, queryAllDeep } from "./dom-tree.js";
import { createTargetFingerprint } from "./fingerprint.js";
import { containsWithheldWord } from "./labels.js";
import { findWithheldLabel } from "./safety.js";

const ROUTE_SELECTOR = "a[href]:not([download]),button,[role=link],[role=tab],[role=menuitem]";
const NAVIGATION_SELECTORS = ["nav", "header", "[role=navigation]"];
const MAX_ROUTE_COUNT = 200;
/** Matches a link to an anchor in the page, but not a hash route such as `#/settings` or `#!/settings`. */
const IN_PAGE_ANCHOR_PATTERN = /^#(?![/!])/;

/** The routes in navigation regions come first. */
export function listRoutes() {
  return queryAllDeep(ROUTE_SELECTOR)
    .filter((element) => element.matches("a[href],[role=link]") || (isInNavigation(element) && isVisible(element)))
    .take(MAX_ROUTE_COUNT)
    .filter((element) => findWithheldLabel(element) === undefined)
    .toArray()
    .sort((first, second) => Number(isInNavigation(second)) - Number(isInNavigation(first)))
    .map((element) => ({ target: createTargetFingerprint(element), href: getFollowableHref(element) }));
}

/** @param {Element} element */
function isInNavigation(element) {
  return isWithinAny(element, NAVIGATION_SELECTORS);
}

/**
 * @param {Element} element
 * @returns {string | null} Null if `element` has no URL and must be clicked. Empty if the URL must not be followed.
 */
function getFollowableHref(element) {
  const { href } = /** @type {HTMLAnchorElement} */ (element);
  if (href === undefined) return null;
  const isInPageAnchor = IN_PAGE_ANCHOR_PATTERN.test(element.getAttribute("href") ?? "");
  // A URL can contain a withheld word even if the link's text does not.
  return typeof href === "string" && !isInPageAnchor && !containsWithheldWord(href) ? href : "";
}
