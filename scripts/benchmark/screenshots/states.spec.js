// One test per state and viewport, as in a typical Playwright project.

import { createPackageRequire } from "../support/third-party.js";

const { test, expect } = createPackageRequire("playwright")("@playwright/test");
/** @type {{ statePaths: string[], viewports: string[], readyExpression: string }} */
const { statePaths, viewports, readyExpression } = JSON.parse(process.env.BENCH_JOB ?? "{}");

for (const viewport of viewports) {
  test.describe(viewport, () => {
    const [width, height] = viewport.split("x").map(Number);
    test.use({ viewport: { width, height } });
    for (const [index, path] of statePaths.entries()) {
      test(`state ${index}`, async (/** @type {any} */ { page }) => {
        await page.goto(path);
        await page.waitForFunction(readyExpression);
        await expect(page).toHaveScreenshot(`${index}-${viewport}.png`);
      });
    }
  });
}
