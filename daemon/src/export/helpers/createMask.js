/**
 * Adds an invisible element for the `mask` option of a screenshot.
 * @param {Page} page
 * @param {number[]} rectangle Left, top, width and height in pixels.
 */
async function createMask(page, rectangle) {
  const id = `soakd-mask-${rectangle.join("-")}`;
  const [left, top, width, height] = rectangle;
  const style = `position: absolute; pointer-events: none; left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
  await page.evaluate(
    (properties) => {
      const mask = document.getElementById(properties.id) ?? Object.assign(document.createElement("div"), properties);
      document.documentElement.append(mask);
    },
    { id, style },
  );
  return page.locator(`#${id}`);
}
