/**
 * Replaces the content of `field` with `text`, then presses Enter.
 * @param {Locator} field
 * @param {string} text
 */
async function typeAndSubmit(field, text) {
  await field.selectText();
  await field.page().keyboard.type(`${text}\n`);
}
