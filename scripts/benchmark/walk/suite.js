// Compares soakd's step rate with Bombadil's and the baseline's, and measures the walk's memory and disk usage.

import { statSync } from "node:fs";
import { join } from "node:path";
import { createWorkDirectory } from "../support/directories.js";
import { getBaselineBenchmarkPath } from "../support/executables.js";
import { formatMedianAndRange, formatTable, formatTargetStatus } from "../support/markdown.js";
import { runProcess } from "../support/process.js";
import { WALK_PAGE_PATH, runClickWalk } from "../support/soakd.js";
import { computeMedian } from "../support/statistics.js";
import { getPackageVersion, installPackage } from "../support/third-party.js";
import { measureBombadilRate } from "./bombadil.js";
import { PeakMemorySampler, measureDirectoryBytes } from "./resource-usage.js";

const MIN_SPEEDUP = 10;
const MAX_MEMORY_MEGABYTES = 60;
const MAX_DISK_BYTES_PER_STEP = 1000;
const SHORT_WALK_STEP_COUNT = 50;
/** Covers startup, screenshots and the leak search. */
const TIMEOUT_MARGIN_SECONDS = 180;

/** @typedef {Awaited<ReturnType<typeof measureSoakdWalk>>} WalkMeasurement */

/**
 * @param {import("../options.js").Options} options
 * @param {string} origin
 */
export async function runWalkSuite({ roundCount = 3, walkSeconds = 20 }, origin) {
  installPackage("bombadil");
  const url = `${origin}/${WALK_PAGE_PATH}`;
  const shortWalk = await measureSoakdWalk(origin, ["--steps", `${SHORT_WALK_STEP_COUNT}`, "--seed", "1"], walkSeconds);
  const walks = [];
  const bombadilRates = [];
  const baselineRates = [];
  for (let round = 1; round <= roundCount; round++) {
    console.error(`walk: round ${round} of ${roundCount}`);
    baselineRates.push(await measureBaselineRate(url, walkSeconds));
    walks.push(await measureSoakdWalk(origin, ["--for", `${walkSeconds}s`, "--seed", `${round}`], walkSeconds));
    bombadilRates.push(await measureBombadilRate(url, walkSeconds));
  }

  const soakdRates = walks.map((walk) => walk.stepsPerSecond);
  const speedup = computeMedian(soakdRates) / computeMedian(bombadilRates);
  return [
    `Clicks only, on ${WALK_PAGE_PATH}. Median and range of ${roundCount} × ${walkSeconds} s.`,
    formatTable(
      ["", "Steps per second"],
      [
        ["soakd", formatMedianAndRange(soakdRates, 1)],
        [`Bombadil ${getPackageVersion("bombadil")}, clicks only`, formatMedianAndRange(bombadilRates, 1)],
        ["The baseline: a click and a frame, with nothing observed", formatMedianAndRange(baselineRates, 1)],
      ],
    ),
    formatTable(
      ["While walking", "Measured", "Target", ""],
      [formatSpeedupRow(speedup), formatMemoryRow(walks), formatDiskRow(shortWalk, walks)],
    ),
  ].join("\n\n");
}

/**
 * @param {string} origin
 * @param {string[]} args
 * @param {number} walkSeconds
 */
async function measureSoakdWalk(origin, args, walkSeconds) {
  const directory = createWorkDirectory("walk");
  const memorySampler = new PeakMemorySampler();
  const result = await runClickWalk(origin, args, {
    directory,
    timeoutSeconds: walkSeconds + TIMEOUT_MARGIN_SECONDS,
    onSpawn: (pid) => memorySampler.startSampling(pid),
  });
  return {
    stepCount: result.steps,
    stepsPerSecond: result.steps / result.walk_seconds,
    // The trail's modification time is the end of the walk.
    peakMemoryBytes: memorySampler.getPeakBytesUntil(statSync(result.trail).mtimeMs),
    diskBytes: measureDirectoryBytes(join(directory, ".soakd")),
  };
}

/**
 * Returns steps per second.
 * @param {string} url
 * @param {number} walkSeconds
 */
async function measureBaselineRate(url, walkSeconds) {
  const options = { directory: createWorkDirectory("baseline"), timeoutSeconds: walkSeconds + TIMEOUT_MARGIN_SECONDS };
  const baseline = JSON.parse(await runProcess(getBaselineBenchmarkPath(), [url, `${walkSeconds}`], options));
  return baseline.steps / baseline.seconds;
}

/** @param {number} speedup */
function formatSpeedupRow(speedup) {
  const targetStatus = formatTargetStatus(speedup >= MIN_SPEEDUP);
  return ["Times Bombadil's rate", speedup.toFixed(1), `at least ${MIN_SPEEDUP}`, targetStatus];
}

/** @param {WalkMeasurement[]} walks */
function formatMemoryRow(walks) {
  const label = "soakd's peak memory, without Chrome";
  const target = `under ${MAX_MEMORY_MEGABYTES} MB`;
  const megabytes = Math.max(...walks.map((walk) => walk.peakMemoryBytes ?? NaN)) / 1e6;
  if (Number.isNaN(megabytes)) return [label, "measured on Linux only", target, ""];
  return [label, `${megabytes.toFixed(1)} MB`, target, formatTargetStatus(megabytes < MAX_MEMORY_MEGABYTES)];
}

/**
 * Subtracting `shortWalk` excludes the fixed cost of a run: screenshots, the database schema and the report's layout.
 * @param {WalkMeasurement} shortWalk
 * @param {WalkMeasurement[]} walks
 */
function formatDiskRow(shortWalk, walks) {
  const label = "Disk for each further step";
  const target = `under ${MAX_DISK_BYTES_PER_STEP} bytes`;
  if (walks.some((walk) => walk.stepCount <= shortWalk.stepCount)) return [label, "needs more --seconds", target, ""];
  const bytesPerStep = computeMedian(
    walks.map((walk) => (walk.diskBytes - shortWalk.diskBytes) / (walk.stepCount - shortWalk.stepCount)),
  );
  return [label, `${bytesPerStep.toFixed(0)} bytes`, target, formatTargetStatus(bytesPerStep < MAX_DISK_BYTES_PER_STEP)];
}
