/**
 * Returns the element of `matches` that is at the recorded `path`, or else the first visible one.
 * @param {Locator} matches
 * @param {string} path A CSS selector.
 */
function findClosestMatch(matches, path) {
  const page = matches.page();
  const matchAtPath = matches.and(page.locator(path));
  const fallbackMatches = page.locator(":root", { hasNot: matchAtPath }).locator(matches);
  return matchAtPath.or(fallbackMatches).filter({ visible: true }).first();
}
