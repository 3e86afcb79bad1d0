// Captures animated pages repeatedly while one core is busy, and counts the screenshots that differ from their baselines.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { DEMO_DIRECTORY, PAGES_DIRECTORY, createWorkDirectory } from "../support/directories.js";
import { formatTable, formatTargetStatus } from "../support/markdown.js";
import { startStaticServer } from "../support/server.js";
import { runSoakd } from "../support/soakd.js";
import { checkScreenshots } from "./check.js";

const ANIMATED_PAGE_PATH = "visual/animated.html";
const ANIMATED_STATE_COUNT = 12;

/** @param {import("../options.js").Options} options */
export async function runDeterminismSuite({ captureCount }) {
  const demoProject = createWorkDirectory("determinism-demo");
  cpSync(DEMO_DIRECTORY, demoProject, { recursive: true });
  // soakd never reuses a tab for a URL with a fragment, so each capture has a fresh context, as in a run with a walk.
  const demoConfigPath = join(demoProject, "soakd.toml");
  writeFileSync(demoConfigPath, readFileSync(demoConfigPath, "utf8").replaceAll(/^(path = ".*?)"/gm, '$1#"'));

  const animatedProject = createWorkDirectory("determinism-animated");
  const statesToml = Array.from({ length: ANIMATED_STATE_COUNT }, (_, index) => `[states.s${index}]\n`).join("");
  writeFileSync(join(animatedProject, "soakd.toml"), `[defaults]\npath = "/${ANIMATED_PAGE_PATH}#"\n${statesToml}`);

  const animatedCounts = await countDifferences(animatedProject, PAGES_DIRECTORY, captureCount / 2);
  const demoCounts = await countDifferences(demoProject, join(DEMO_DIRECTORY, "app"), captureCount / 2);
  return formatTable(
    ["Pages", "Screenshots", "First captures that differed", "False differences", "Target of 0"],
    [formatRow(`\`${ANIMATED_PAGE_PATH}\``, animatedCounts), formatRow("The demo's states", demoCounts)],
  );
}

/**
 * @param {string} label
 * @param {Awaited<ReturnType<typeof countDifferences>>} counts
 */
function formatRow(label, { captureCount, retryCount, differenceCount }) {
  return [label, `${captureCount}`, `${retryCount}`, `${differenceCount}`, formatTargetStatus(differenceCount === 0)];
}

/**
 * @param {string} projectDirectory
 * @param {string} appDirectory
 * @param {number} minCaptureCount
 */
async function countDifferences(projectDirectory, appDirectory, minCaptureCount) {
  const server = await startStaticServer(appDirectory);
  const args = [server.origin, "--config", "soakd.toml"];
  await checkScreenshots(projectDirectory, args);
  await runSoakd(["approve", "--all"], { directory: projectDirectory, timeoutSeconds: 60 });
  const busyWorker = new Worker("for (;;);", { eval: true });
  try {
    const initialPageLoadCount = server.getPageLoadCount();
    let captureCount = 0;
    let differenceCount = 0;
    while (captureCount < minCaptureCount) {
      const { screenshotCount, matchCount } = await checkScreenshots(projectDirectory, args);
      if (screenshotCount === 0) throw new Error(`soakd captured no screenshot; see ${projectDirectory}`);
      captureCount += screenshotCount;
      differenceCount += screenshotCount - matchCount;
      console.error(`determinism: ${captureCount} of ${minCaptureCount}`);
    }
    // soakd does not report a first capture that differs if the retry matches, but the retry loads the page again.
    const retryCount = server.getPageLoadCount() - initialPageLoadCount - captureCount;
    return { captureCount, retryCount, differenceCount };
  } finally {
    await busyWorker.terminate();
    server.close();
  }
}
