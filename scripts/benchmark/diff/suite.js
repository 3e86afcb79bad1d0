// Compares `soakd diff` with odiff. Each is timed as a whole process.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { createWorkDirectory } from "../support/directories.js";
import { getSoakdPath } from "../support/executables.js";
import { formatMedianAndRange, formatTable } from "../support/markdown.js";
import { computeMedian } from "../support/statistics.js";
import { createPackageRequire, getPackageVersion, installPackage } from "../support/third-party.js";
import { captureScreenshotPair } from "./screenshots.js";

const IMAGE_SIZES = [
  [1280, 800],
  [1920, 10000],
];
const DIFFERENCE_EXIT_CODES = { soakd: 1, odiff: 22 };

/** @param {import("../options.js").Options} options */
export async function runDiffSuite({ roundCount = 15 }) {
  installPackage("odiff");
  // The native executable, because odiff's npm command would add the startup time of Node.js.
  const odiffPath = createPackageRequire("odiff")(`@odiff/${process.platform}-${process.arch}`);
  const soakdPath = getSoakdPath();

  const rows = [];
  for (const [width, height] of IMAGE_SIZES) {
    console.error(`diff: ${width}x${height}`);
    const directory = createWorkDirectory(`diff-${width}x${height}`);
    const imagePaths = await captureScreenshotPair(directory, width, height);
    for (const writesDiffImage of [false, true]) {
      const soakdArgs = ["diff", ...imagePaths, ...(writesDiffImage ? ["--output", join(directory, "soakd.png")] : [])];
      const odiffArgs = [...imagePaths, ...(writesDiffImage ? [join(directory, "odiff.png")] : []), "--antialiasing"];
      const measureRound = () => ({
        soakdMs: measureProcessMs(soakdPath, soakdArgs, DIFFERENCE_EXIT_CODES.soakd),
        odiffMs: measureProcessMs(odiffPath, odiffArgs, DIFFERENCE_EXIT_CODES.odiff),
      });
      measureRound(); // Loads the executables and the images into the file cache.
      const rounds = Array.from({ length: roundCount }, measureRound);
      const soakdDurations = rounds.map((round) => round.soakdMs);
      const odiffDurations = rounds.map((round) => round.odiffMs);
      rows.push([
        `${width}x${height}`,
        writesDiffImage ? "Yes" : "No",
        formatMedianAndRange(soakdDurations, 1),
        formatMedianAndRange(odiffDurations, 1),
        (computeMedian(odiffDurations) / computeMedian(soakdDurations)).toFixed(2),
      ]);
    }
  }
  const header = ["Size", "Writes a diff image", "soakd, ms", `odiff ${getPackageVersion("odiff")}, ms`, "Times as fast"];
  return [
    `Two screenshots that differ in a few regions. Median and range of ${roundCount} runs of the whole process.`,
    formatTable(header, rows),
  ].join("\n\n");
}

/**
 * @param {string} executable
 * @param {string[]} args
 * @param {number} expectedExitCode
 */
function measureProcessMs(executable, args, expectedExitCode) {
  const startTime = performance.now();
  const { status, error, stderr } = spawnSync(executable, args, { timeout: 60_000 });
  const elapsedMs = performance.now() - startTime;
  if (status !== expectedExitCode) {
    throw new Error(`expected ${executable} to exit with ${expectedExitCode}, but got ${status}: ${error ?? stderr}`);
  }
  return elapsedMs;
}
