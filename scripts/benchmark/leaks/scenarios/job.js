// Passes data between the benchmark and a scenario, which runs in another tool's process.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{ url: string, loopSteps: string[], directory: string }} Job */

/** @param {Job} job */
export const createJobEnvironment = (job) => ({ BENCH_JOB: JSON.stringify(job) });

/** @returns {Job} */
export function readJob() {
  if (!process.env.BENCH_JOB) throw new Error("BENCH_JOB is not set; run this scenario through scripts/bench");
  return JSON.parse(process.env.BENCH_JOB);
}

/** @param {Job} job */
const getVerdictPath = (job) => join(job.directory, "verdict.json");

/**
 * @param {Job} job
 * @param {boolean} hasLeak
 */
export const writeVerdict = (job, hasLeak) => writeFileSync(getVerdictPath(job), JSON.stringify({ hasLeak }));

/**
 * @param {Job} job
 * @returns {boolean} Whether the tool reported a leak.
 */
export const readVerdict = (job) => JSON.parse(readFileSync(getVerdictPath(job), "utf8")).hasLeak;
