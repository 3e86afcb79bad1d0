// Measures the dashboard and `soakd report` on a simulated month with a given number of runs.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getMonthExamplePath } from "../support/executables.js";
import { runProcess } from "../support/process.js";
import { runSoakd } from "../support/soakd.js";
import { measureMedianMs } from "../support/statistics.js";
import { startIdleDaemon } from "./idle-daemon.js";

const REPORT_ROUND_COUNT = 3;
const PAGE_ROUND_COUNT = 9;

/** @type {import("./series.js").MeasureSeries} */
export async function* measureByRunCount(runCount, options) {
  // Exit code 1 means that a page is slow, which the measurements below also show.
  await runProcess(getMonthExamplePath(), [".soakd", `${runCount}`], { ...options, allowedExitCodes: [0, 1] });
  yield ["`soakd report`", await measureMedianMs(REPORT_ROUND_COUNT, () => runSoakd(["report"], options))];

  /** @param {string} path */
  const readSitePage = (path) => readFileSync(join(options.directory, ".soakd/site", path), "utf8");
  const stateLinks = readSitePage("index.html").matchAll(/<th scope="row"><a [^>]*>([^<]+)/g);
  const stateNames = Array.from(stateLinks, ([, name]) => name);
  const [leakPagePath] = readSitePage("states/mixer.html").match(/findings\/leak-\w+\.html/) ?? [];
  if (!leakPagePath || stateNames.length === 0) {
    throw new Error(`the simulated history has no states or no leak; see ${options.directory}`);
  }
  const pagePaths = {
    "the overview": "index.html",
    "the findings": "findings.html",
    "a leak": leakPagePath,
    "a state": "states/mixer.html",
    "the last run": `runs/${runCount}.html`,
    "`/api/status`": "/api/status",
    "`/metrics`": "/metrics",
  };

  const daemon = await startIdleDaemon(stateNames, options);
  try {
    for (const [label, path] of Object.entries(pagePaths)) {
      yield [`Dashboard: ${label}`, await measureMedianMs(PAGE_ROUND_COUNT, () => daemon.fetchPage(path))];
    }
  } finally {
    await daemon.stop();
  }
}
