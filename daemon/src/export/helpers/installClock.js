/**
 * Installs Playwright's clock, which keeps running, and restores the native performance entries that it replaces.
 * @param {Page} page
 * @param {string} [time] The initial date and time.
 */
async function installClock(page, time) {
  await page.addInitScript(() => {
    Object.assign(window, { soakdPerformance: performance });
  });
  await page.clock.install({ time });
  await page.addInitScript(() => {
    const nativePerformance = /** @type {any} */ (window).soakdPerformance;
    for (const name in nativePerformance) {
      if (name === "now" || name === "timeOrigin") continue;
      const member = nativePerformance[name];
      const value = typeof member === "function" ? member.bind(nativePerformance) : member;
      Object.defineProperty(performance, name, { value, writable: true, configurable: true });
    }
  });
}
