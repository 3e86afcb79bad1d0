/**
 * Drags from the position `at` (percent) in `target` by the offset `by` (pixels).
 * @param {Locator} target
 * @param {{ at?: number[], by: number[], interrupt?: () => Promise<unknown> }} options
 * `interrupt` is called after the first pointer move.
 */
async function dragElement(target, { at, by, interrupt }) {
  const MOVE_COUNT = 3;
  const { mouse } = target.page();
  const { x, y } = await movePointerTo(target, at);
  await mouse.down();
  for (let move = 1; move <= MOVE_COUNT; move++) {
    await mouse.move(x + Math.trunc((by[0] * move) / MOVE_COUNT), y + Math.trunc((by[1] * move) / MOVE_COUNT));
    if (move === 1) await interrupt?.();
  }
  await mouse.up();
}
