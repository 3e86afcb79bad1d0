// Runs `soakd run --no-walk`, and counts the screenshots that match their baselines.

import { runStates } from "../support/soakd.js";

/**
 * @param {string} directory
 * @param {string[]} args
 */
export async function checkScreenshots(directory, args = []) {
  const results = await runStates(["--no-walk", ...args], { directory, timeoutSeconds: 600 });
  const screenshots = results.flatMap((result) => result.pictures);
  return {
    screenshotCount: screenshots.length,
    matchCount: screenshots.filter(({ status }) => status === "matches").length,
  };
}
