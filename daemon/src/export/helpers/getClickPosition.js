/**
 * Converts a position in percent of the size of `target` to the `position` option of `click` and `hover`.
 * @param {Locator} target
 * @param {number[]} at
 */
async function getClickPosition(target, [xPercent, yPercent]) {
  const { width, height } = await target.evaluate((element) => element.getBoundingClientRect().toJSON());
  return { position: { x: (width * xPercent) / 100, y: (height * yPercent) / 100 } };
}
