/**
 * Replaces the content of `field` with `text` key by key, or selects `text` as its value.
 * @param {Locator} field
 * @param {string} text
 */
async function fillField(field, text) {
  const inputType = await field.evaluate((element) => /** @type {HTMLInputElement} */ (element).type ?? "");
  if (inputType.startsWith("select")) {
    await field.selectOption(text);
    return;
  }
  if (/date|time|month|week|color|range/.test(inputType) || !text) {
    await field.fill(text);
    return;
  }
  await field.selectText();
  for (const [index, line] of text.split("\n").entries()) {
    if (index > 0) await field.page().keyboard.press("Shift+Enter");
    await field.page().keyboard.type(line);
  }
}
