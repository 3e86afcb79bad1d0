/**
 * Matches `testId` in any of the common test id attributes.
 * @param {Page} page
 * @param {string} testId
 */
function findByTestId(page, testId) {
  const attributes = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
  return page.locator(attributes.map((attribute) => `[${attribute}=${JSON.stringify(testId)}]`).join());
}
