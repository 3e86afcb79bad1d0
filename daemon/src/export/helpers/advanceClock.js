/**
 * Advances the page's clock by `durationMs`, in `incrementCount` increments. A timer fires at most once per increment.
 * @param {App} app
 * @param {number} durationMs
 */
async function advanceClock(app, durationMs, incrementCount = Math.min(60, Math.ceil(durationMs / 1000))) {
  for (let increment = 0; increment < incrementCount; increment++) {
    await app.waitForRequests();
    await app.page.clock.fastForward(Math.ceil(durationMs / incrementCount));
  }
}
