/**
 * Moves the pointer to the position `at` in `target`, in percent of its size. Returns the viewport coordinates.
 * @param {Locator} target
 */
async function movePointerTo(target, at = [50, 50]) {
  await target.waitFor();
  async function getPoint() {
    const box = await target.boundingBox();
    if (!box) throw new Error(`${target} is not visible`);
    return { x: Math.floor(box.x + (box.width * at[0]) / 100), y: Math.floor(box.y + (box.height * at[1]) / 100) };
  }
  // `hover` also scrolls an element that is partly visible, so it is used only if the point is outside the viewport.
  const { width = 0, height = 0 } = target.page().viewportSize() ?? {};
  let point = await getPoint();
  if (point.x < 0 || point.y < 0 || point.x >= width || point.y >= height) {
    await target.hover(await getClickPosition(target, at));
    point = await getPoint();
  }
  await target.page().mouse.move(point.x, point.y);
  return point;
}
