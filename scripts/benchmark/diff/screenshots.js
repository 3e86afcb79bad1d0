// Captures a generated page in Chrome. Like an app, the page has text, gradients and curves.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { SANDBOX_FLAGS, findChrome } from "../support/machine.js";
import { runProcess } from "../support/process.js";

const CARD_COUNT = 800;
const CHANGED_CARD_INTERVAL = 25;
const STYLE = `
  body { margin: 16px; font: 14px sans-serif; display: grid; gap: 16px; grid-template-columns: repeat(auto-fill, 220px) }
  article { height: 110px; padding: 12px; border-radius: 10px; box-shadow: 0 1px 4px #0005 }
  h3, p { margin: 0 0 6px }
  div { height: 12px; border-radius: 6px }`;

/**
 * @param {number} index
 * @param {boolean} isNewVersion In the new version, a few cards have a different total and bar.
 */
function renderCard(index, isNewVersion) {
  const isChanged = isNewVersion && index % CHANGED_CARD_INTERVAL === 3;
  const total = ((index * 7919) % 900) + (isChanged ? 99 : 0);
  const barStyle = `width: ${10 + total / 12}%; background: linear-gradient(90deg, hsl(${index * 37} 70% 45%), #ddd)`;
  return `<article><h3>Order ${1000 + index}</h3>
    <p>${(index % 9) + 2} parcels left warehouse ${index % 13}, for a total of $${total}.</p>
    <div style="${barStyle}"></div></article>`;
}

/**
 * @param {string} directory
 * @param {number} width
 * @param {number} height
 * @returns {Promise<string[]>} The paths of the old and the new screenshot.
 */
export async function captureScreenshotPair(directory, width, height) {
  const screenshotPaths = [];
  for (const version of ["old", "new"]) {
    const pagePath = join(directory, `${version}.html`);
    const screenshotPath = join(directory, `${version}.png`);
    const cards = Array.from({ length: CARD_COUNT }, (_, index) => renderCard(index, version === "new"));
    writeFileSync(pagePath, `<!doctype html><meta charset="utf-8"><style>${STYLE}</style>${cards.join("")}`);
    const flags = [
      "--headless",
      ...SANDBOX_FLAGS,
      "--hide-scrollbars",
      `--user-data-dir=${join(directory, "profile")}`,
      `--window-size=${width},${height}`,
      `--screenshot=${screenshotPath}`,
    ];
    await runProcess(findChrome(), [...flags, pathToFileURL(pagePath).href], { directory, timeoutSeconds: 120 });
    screenshotPaths.push(screenshotPath);
  }
  return screenshotPaths;
}
