/**
 * @typedef {object} BurstInput A key press, or a click, hover or wheel event on `target`.
 * @property {string} [key]
 * @property {Locator} [target]
 * @property {number[]} [at] The position in `target`, in percent of its size.
 * @property {number} [clicks]
 * @property {"right"} [button]
 * @property {number[]} [wheel] The horizontal and vertical delta in pixels.
 */

/**
 * Sends `inputs` with no delay between them.
 * @param {Page} page
 * @param {BurstInput[]} inputs
 */
async function sendBurst(page, inputs) {
  // All targets are resolved first, since that takes time.
  const points = [];
  for (const { key, target, at } of inputs) {
    if (target && key) await target.focus();
    points.push(target && !key ? await movePointerTo(target, at) : undefined);
  }

  const session = await page.context().newCDPSession(page);
  const pendingCommands = [];
  for (const [index, { key, clicks = 0, button = "left", wheel }] of inputs.entries()) {
    if (key) {
      await Promise.all(pendingCommands);
      await page.keyboard.press(key);
    }
    const point = points[index];
    if (!point) continue;
    /** @type {object[]} */
    const events = [{ type: "mouseMoved" }];
    for (let clickCount = 1; clickCount <= clicks; clickCount++) {
      events.push({ type: "mousePressed", button, clickCount }, { type: "mouseReleased", button, clickCount });
    }
    if (wheel) events.push({ type: "mouseWheel", deltaX: wheel[0], deltaY: wheel[1] });
    for (const event of events) {
      pendingCommands.push(session.send("Input.dispatchMouseEvent", /** @type {any} */ ({ ...point, ...event })));
    }
  }
  await Promise.all(pendingCommands);
  await session.detach();
}
