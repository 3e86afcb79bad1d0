/**
 * Sends a wheel event with the delta `by` (pixels) at the position `at` (percent) in `target`.
 * @param {Locator} target
 * @param {{ at?: number[], by: number[] }} options
 */
async function scrollElement(target, { at, by }) {
  await movePointerTo(target, at);
  await target.page().mouse.wheel(by[0], by[1]);
}
