/**
 * Also matches search boxes, date inputs and editable content, which have no `textbox` role.
 * @param {Page} page
 * @param {string} name The accessible name, label or placeholder.
 */
function findTextField(page, name) {
  const labelledElements = page.getByLabel(name, { exact: true }).or(page.getByPlaceholder(name, { exact: true }));
  const labelledFields = labelledElements.and(page.locator("input, textarea, [contenteditable]"));
  return page.getByRole("textbox", { name, exact: true }).or(labelledFields);
}
