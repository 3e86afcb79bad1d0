/**
 * Overrides Playwright's `launchOptions` fixture, because optimized code would be measured as heap growth.
 * @param {{ launchOptions: { args?: string[] } }} fixtures
 * @param {(options: object) => Promise<void>} use
 */
async function disableOptimizingCompilers({ launchOptions }, use) {
  const flags = "--js-flags=--no-opt --no-maglev --always-sparkplug --no-lazy-feedback-allocation --no-flush-bytecode";
  await use({ ...launchOptions, args: [...(launchOptions.args ?? []), flags] });
}
