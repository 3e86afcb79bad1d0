// Parses the command line.

import { parseArgs } from "node:util";
import { LEAK_DETECTORS } from "./leaks/detectors.js";

const SUITE_NAMES = /** @type {const} */ ([
  "walk",
  "rules",
  "leaks",
  "diff",
  "screenshots",
  "determinism",
  "features",
  "real",
]);
const INPUT_NAMES = /** @type {const} */ (["states", "runs", "steps", "nodes"]);
const TOOL_NAMES = LEAK_DETECTORS.map((detector) => detector.name);

export const USAGE = `Usage: scripts/bench [${SUITE_NAMES.join("|")}]... [OPTIONS]

Runs the named suites, or all of them.

  --rounds N       walk, rules, diff, screenshots, real: measurements per median [default: 3, 7, 15, 5, 5]
  --captures N     determinism: number of screenshots to capture [default: 1000]
  --seconds N      walk, real: duration of each tool's walk in a round [default: 20, 60]
  --steps N        rules: steps per walk [default: 1500]
  --sizes N        features: number of sizes of each input, starting from the smallest [default: all]
  --inputs A,B     features: inputs to scale, from ${INPUT_NAMES.join(", ")} [default: all]
  --tools A,B      leaks: tools to run, from ${TOOL_NAMES.join(", ")} [default: all]
  --pages REGEX    leaks: pages of daemon/tests/pages/leaks.tsv to run [default: all]
  --limit N        leaks: timeout per tool and page, in seconds [default: 360]
  --fresh          leaks: delete the cached results of the selected tools and pages

SOAKD, BASELINE_BENCHMARK and MONTH name executables to use instead of release builds of soakd and its two examples.
SOAKD_CHROME names the browser that all tools use. Other tools are installed from npm into target/bench.`;

/** @typedef {ReturnType<typeof parseOptions>} Options */

/** @param {string[]} args */
export function parseOptions(args) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      rounds: { type: "string" },
      captures: { type: "string" },
      seconds: { type: "string" },
      steps: { type: "string" },
      sizes: { type: "string" },
      inputs: { type: "string" },
      tools: { type: "string" },
      pages: { type: "string" },
      limit: { type: "string" },
      fresh: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  return {
    suiteNames: positionals.length > 0 ? positionals.map((text) => parseChoice(SUITE_NAMES, text)) : SUITE_NAMES,
    roundCount: parsePositiveInteger("rounds", values.rounds),
    captureCount: parsePositiveInteger("captures", values.captures) ?? 1000,
    walkSeconds: parsePositiveInteger("seconds", values.seconds),
    stepCount: parsePositiveInteger("steps", values.steps) ?? 1500,
    sizeCount: parsePositiveInteger("sizes", values.sizes),
    inputNames: values.inputs?.split(",").map((text) => parseChoice(INPUT_NAMES, text)) ?? INPUT_NAMES,
    toolNames: values.tools?.split(",").map((text) => parseChoice(TOOL_NAMES, text)) ?? TOOL_NAMES,
    pagePattern: new RegExp(values.pages ?? ""),
    timeoutSeconds: parsePositiveInteger("limit", values.limit) ?? 360,
    clearsCache: values.fresh ?? false,
    showsHelp: values.help ?? false,
  };
}

/**
 * @template {string} Choice
 * @param {readonly Choice[]} choices
 * @param {string} text
 */
function parseChoice(choices, text) {
  const choice = choices.find((candidate) => candidate === text);
  if (!choice) throw new Error(`"${text}" is not one of ${choices.join(", ")}`);
  return choice;
}

/**
 * @param {string} optionName
 * @param {string | undefined} text
 */
function parsePositiveInteger(optionName, text) {
  if (text === undefined) return undefined;
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${optionName} must be a positive integer (got "${text}")`);
  return Number(text);
}
