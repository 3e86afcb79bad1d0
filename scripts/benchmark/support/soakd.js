// Runs soakd and parses its JSON output.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getSoakdPath } from "./executables.js";
import { runProcess } from "./process.js";

/** @import { ProcessOptions } from "./process.js" */

export const WALK_PAGE_PATH = "clean/churn.html";
/** Pass, fail and inconclusive. */
const VERDICT_EXIT_CODES = [0, 1, 3];

/**
 * The fields of `soakd run --json` that the benchmark reads.
 * @typedef {object} RunResult
 * @property {"pass" | "fail" | "inconclusive"} verdict
 * @property {number} steps
 * @property {number} seconds
 * @property {number} walk_seconds
 * @property {number} sampling_seconds
 * @property {string} trail
 * @property {{ kind: string, summary: string, trail_steps: number }[]} findings
 * @property {{ status: string }[]} pictures
 */

/**
 * @param {string[]} args
 * @param {ProcessOptions} options
 */
export const runSoakd = (args, options) => runProcess(getSoakdPath(), args, options);

/**
 * Runs `soakd run`, and returns the result of each state.
 * @param {string[]} args
 * @param {ProcessOptions} options
 * @returns {Promise<RunResult[]>}
 */
export async function runStates(args, options) {
  const output = await runSoakd(["run", "--json", ...args], { ...options, allowedExitCodes: VERDICT_EXIT_CODES });
  return JSON.parse(output).runs;
}

/**
 * @param {string[]} args
 * @param {ProcessOptions} options
 */
export async function runSingleState(args, options) {
  const [result] = await runStates(args, options);
  if (!result) throw new Error(`soakd reported no run; see ${options.directory}`);
  return result;
}

/**
 * Walks `WALK_PAGE_PATH` with clicks only. Throws unless the run passes, because a finding may end the walk early.
 * @param {string} origin
 * @param {string[]} args
 * @param {ProcessOptions} options
 * @param {string} extraStateToml
 */
export async function runClickWalk(origin, args, options, extraStateToml = "") {
  const stateToml = `[states.clicks]\npath = "/${WALK_PAGE_PATH}"\nmix = { click = 1 }\n${extraStateToml}`;
  writeFileSync(join(options.directory, "soakd.toml"), `[app]\nurl = "${origin}"\n\n${stateToml}`);
  const result = await runSingleState(args, options);
  if (result.verdict !== "pass") {
    throw new Error(`expected the verdict "pass", but got "${result.verdict}"; see ${options.directory}`);
  }
  return result;
}
