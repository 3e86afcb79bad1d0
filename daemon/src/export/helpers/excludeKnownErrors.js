/**
 * Removes the errors that belong to other findings. Messages are compared without their numbers.
 * @param {string[]} errors
 * @param {string[]} knownErrors The messages of the other findings.
 * @param {string} testedError The message of this test's finding, which is never removed.
 */
function excludeKnownErrors(errors, knownErrors, testedError) {
  const MAX_COMPARED_WORDS = 24;
  /** @param {string} message */
  function normalizeMessage(message) {
    const words = message.split("\n")[0].match(/\b[a-z]+\b/gi);
    return words?.slice(0, MAX_COMPARED_WORDS).join(" ") ?? message;
  }
  const excludedMessages = new Set(knownErrors.map(normalizeMessage));
  excludedMessages.delete(normalizeMessage(testedError));
  return errors.filter((error) => !excludedMessages.has(normalizeMessage(error)));
}
