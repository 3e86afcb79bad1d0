// Measures the time that twenty rules, and the values that they read, add to a step.

import { readFileSync } from "node:fs";
import { createWorkDirectory } from "../support/directories.js";
import { formatMedianAndRange, formatTable, formatTargetStatus } from "../support/markdown.js";
import { WALK_PAGE_PATH, runClickWalk } from "../support/soakd.js";
import { computeMedian } from "../support/statistics.js";

const MAX_OVERHEAD_PERCENT = 10;
const MAX_STEP_SECONDS = 0.2;
const TIMEOUT_MARGIN_SECONDS = 180;

/** @typedef {{ stateToml: string, stepTimesMs: number[] }} Variant */

/**
 * @param {import("../options.js").Options} options
 * @param {string} origin
 */
export async function runRulesSuite({ roundCount = 7, stepCount }, origin) {
  /** @type {Variant} */
  const withoutRules = { stateToml: "", stepTimesMs: [] };
  /** @type {Variant} */
  const withRules = { stateToml: readFileSync(new URL("twenty-rules.toml", import.meta.url), "utf8"), stepTimesMs: [] };
  const timeoutSeconds = stepCount * MAX_STEP_SECONDS + TIMEOUT_MARGIN_SECONDS;
  for (let round = 1; round <= roundCount; round++) {
    console.error(`rules: round ${round} of ${roundCount}`);
    // Alternating the order cancels drift in the machine's speed.
    const variants = round % 2 === 1 ? [withoutRules, withRules] : [withRules, withoutRules];
    for (const { stateToml, stepTimesMs } of variants) {
      const processOptions = { directory: createWorkDirectory("rules"), timeoutSeconds };
      const args = ["--steps", `${stepCount}`, "--seed", `${round}`];
      const result = await runClickWalk(origin, args, processOptions, stateToml);
      stepTimesMs.push((1000 * result.walk_seconds) / result.steps);
    }
  }

  const overheadPercents = withRules.stepTimesMs.map((ms, index) => 100 * (ms / withoutRules.stepTimesMs[index] - 1));
  const targetStatus = formatTargetStatus(computeMedian(overheadPercents) < MAX_OVERHEAD_PERCENT);
  return [
    `Clicks only, on ${WALK_PAGE_PATH}. Median and range of ${roundCount} × ${stepCount} steps; ` +
      "both walks of a round use the same seed.",
    formatTable(
      ["", "Measured", "Target", ""],
      [
        ["Step time without rules, in ms", formatMedianAndRange(withoutRules.stepTimesMs, 2), "", ""],
        ["Step time with twenty rules and their values, in ms", formatMedianAndRange(withRules.stepTimesMs, 2), "", ""],
        [
          "What twenty rules add to a step, in %",
          formatMedianAndRange(overheadPercents, 1),
          `under ${MAX_OVERHEAD_PERCENT}`,
          targetStatus,
        ],
      ],
    ),
  ].join("\n\n");
}
