// Captures and compares twelve states of the demo at two viewports, with soakd and with Playwright's `toHaveScreenshot`.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DEMO_DIRECTORY, createWorkDirectory } from "../support/directories.js";
import { formatMedianAndRange, formatTable, formatTargetStatus } from "../support/markdown.js";
import { runProcess } from "../support/process.js";
import { startStaticServer } from "../support/server.js";
import { runSoakd } from "../support/soakd.js";
import { computeMedian, measureMs } from "../support/statistics.js";
import { getPackageExecutable, getPackageVersion, installPackage } from "../support/third-party.js";
import { checkScreenshots } from "./check.js";

const STATE_COUNT = 12;
const VIEWPORTS = ["1024x768", "1280x800"];
const READY_EXPRESSION = "'pianoRoll' in window";
const TIMEOUT_SECONDS = 300;
const MIN_SPEEDUP = 2;

/** @param {import("../options.js").Options} options */
export async function runScreenshotsSuite({ roundCount = 5 }) {
  installPackage("playwright");
  const server = await startStaticServer(join(DEMO_DIRECTORY, "app"));
  const { origin } = server;
  const directory = createWorkDirectory("screenshots");
  const statePaths = readDemoStatePaths();
  const statesToml = statePaths.map((path, index) => `[states.s${index}]\npath = "${path}"\n`).join("");
  const defaultsToml = `[defaults]\nready = "${READY_EXPRESSION}"\nviewports = ${JSON.stringify(VIEWPORTS)}\n`;
  writeFileSync(join(directory, "soakd.toml"), `[app]\nurl = "${origin}"\n${defaultsToml}${statesToml}`);

  const job = { directory, origin, statePaths, viewports: VIEWPORTS, readyExpression: READY_EXPRESSION };
  const playwrightConfigPath = join(import.meta.dirname, "playwright.config.js");
  /** @param {string[]} flags */
  const runPlaywright = (...flags) =>
    runProcess(getPackageExecutable("playwright", "playwright"), ["test", "--config", playwrightConfigPath, ...flags], {
      directory,
      timeoutSeconds: TIMEOUT_SECONDS,
      env: { BENCH_JOB: JSON.stringify(job) },
    });
  async function checkWithSoakd() {
    const expectedCount = statePaths.length * VIEWPORTS.length;
    const { matchCount } = await checkScreenshots(directory);
    if (matchCount !== expectedCount) {
      throw new Error(`${matchCount} of ${expectedCount} screenshots matched; see ${directory}`);
    }
  }

  try {
    await checkScreenshots(directory);
    await runSoakd(["approve", "--all"], { directory, timeoutSeconds: TIMEOUT_SECONDS });
    await runPlaywright("--update-snapshots");
    const soakdSeconds = [];
    const playwrightSeconds = [];
    for (let round = 1; round <= roundCount; round++) {
      console.error(`screenshots: round ${round} of ${roundCount}`);
      soakdSeconds.push((await measureMs(checkWithSoakd)) / 1000);
      playwrightSeconds.push((await measureMs(runPlaywright)) / 1000);
    }
    const speedup = computeMedian(playwrightSeconds) / computeMedian(soakdSeconds);
    const row = [
      formatMedianAndRange(soakdSeconds, 2),
      formatMedianAndRange(playwrightSeconds, 2),
      speedup.toFixed(2),
      formatTargetStatus(speedup >= MIN_SPEEDUP),
    ];
    return [
      `${statePaths.length} states at ${VIEWPORTS.length} viewports, all matching. ` +
        `Median and range of ${roundCount} whole commands.`,
      formatTable(
        ["soakd, s", `Playwright ${getPackageVersion("playwright")}, s`, "Times as fast", `Target of ${MIN_SPEEDUP}`],
        [row],
      ),
    ].join("\n\n");
  } finally {
    server.close();
  }
}

/** Removes `autoplay` from the paths, because Playwright cannot freeze the demo's playback. */
function readDemoStatePaths() {
  const demoConfig = readFileSync(join(DEMO_DIRECTORY, "soakd.toml"), "utf8");
  const paths = Array.from(demoConfig.matchAll(/^path = "(.*?)(?:&autoplay)?"/gm), ([, path]) => path);
  return paths.slice(0, STATE_COUNT);
}
