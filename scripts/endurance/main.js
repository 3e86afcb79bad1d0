// Runs the selected suites, prints one line for each check, and exits 1 if any check fails.

import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildWorkspace } from "./build.js";
import { injectFaults } from "./suites/fault-injection.js";
import { killDaemonRepeatedly } from "./suites/kills.js";
import { renderMonth } from "./suites/month.js";
import { measureSteadyState } from "./suites/steady.js";
import { TempProject } from "./temp-project.js";

/** @import { Options, ReportCheck, Suite } from "./suite.js" */

const USAGE = `Usage: [SOAKD=path/to/soakd] scripts/endurance/run [SUITE]... [OPTION]...

Suites, all of them by default:
  kills             Kills soakd at random times
  fault-injection   Kills Chrome's processes and the app's server, and simulates a full disk
  steady            Watches the bug-free demo and measures soakd's resource use
  month             Renders the pages of a month of history

Options:
  --kills N     The number of kills in each of the first two suites [50]
  --minutes N   The duration of the steady suite [60]
  --runs N      The number of runs in the month [40000]
  --short       Small numbers, a debug build and concurrent suites, as in CI

Builds soakd unless SOAKD is set. Requires Linux, ps and prlimit.`;

/** @type {Record<string, Suite>} */
const SUITES = {
  kills: killDaemonRepeatedly,
  "fault-injection": injectFaults,
  steady: measureSteadyState,
  month: renderMonth,
};
/** Measures rendering times, so it never runs concurrently with another suite. */
const EXCLUSIVE_SUITE = "month";
/** @type {Options} */
const FULL_OPTIONS = { kills: 50, minutes: 60, runs: 40_000, isShort: false };
/** @type {Options} */
const SHORT_OPTIONS = { kills: 3, minutes: 0.1, runs: 500, isShort: true };

function parseCommandLine() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      kills: { type: "string" },
      minutes: { type: "string" },
      runs: { type: "string" },
      short: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  const options = { ...(values.short ? SHORT_OPTIONS : FULL_OPTIONS) };
  for (const name of /** @type {const} */ (["kills", "minutes", "runs"])) {
    options[name] = Number(values[name] ?? options[name]);
    if (!(options[name] > 0)) throw new Error(`--${name} must be a number greater than 0 (got "${values[name]}")`);
  }
  const unknownName = positionals.find((name) => !Object.hasOwn(SUITES, name));
  if (unknownName) throw new Error(`unknown suite "${unknownName}"`);
  const suiteNames = positionals.length > 0 ? positionals : Object.keys(SUITES);
  return { options, suiteNames, isHelpRequested: values.help };
}

/** @param {unknown} error */
const getErrorMessage = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {string} name
 * @param {string} soakdPath
 * @param {Options} options
 */
async function runSuite(name, soakdPath, options) {
  const project = new TempProject(soakdPath);
  const startTime = performance.now();
  let hasFailed = false;
  /** @type {ReportCheck} */
  const reportCheck = (hasPassed, description) => {
    console.log(`${hasPassed ? "passed" : "FAILED"}  ${name}: ${description}`);
    hasFailed ||= !hasPassed;
  };
  try {
    await SUITES[name](project, options, reportCheck);
  } catch (error) {
    reportCheck(false, getErrorMessage(error));
  }
  await project.close({ keepsFiles: hasFailed });
  console.log(`${name} took ${((performance.now() - startTime) / 1000).toFixed(0)} s`);
  if (hasFailed) process.exitCode = 1;
}

let commandLine;
try {
  commandLine = parseCommandLine();
} catch (error) {
  console.error(`endurance: ${getErrorMessage(error)}\n\n${USAGE}`);
  process.exit(2);
}
const { options, suiteNames, isHelpRequested } = commandLine;
if (isHelpRequested) {
  console.log(USAGE);
  process.exit(0);
}

const soakdPath = process.env.SOAKD ? resolve(process.env.SOAKD) : join(buildWorkspace(options.isShort), "soakd");
// A short suite spends most of its time waiting for the daemon.
const concurrentNames = suiteNames.filter((name) => options.isShort && name !== EXCLUSIVE_SUITE);
await Promise.all(concurrentNames.map((name) => runSuite(name, soakdPath, options)));
for (const name of suiteNames.filter((name) => !concurrentNames.includes(name))) {
  await runSuite(name, soakdPath, options);
}
