// Starts each leak detector, and reads its verdict.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getSoakdPath } from "../support/executables.js";
import { SANDBOX_FLAGS } from "../support/machine.js";
import { runProcess } from "../support/process.js";
import { runSingleState } from "../support/soakd.js";
import { getPackageExecutable, getPackageVersion, installPackage } from "../support/third-party.js";
import { createJobEnvironment, readVerdict } from "./scenarios/job.js";

/** @import { Job } from "./scenarios/job.js" */

/**
 * @typedef {object} LeakDetector
 * @property {string} name
 * @property {string} title
 * @property {() => string} getVersion Identifies the build, for the result cache.
 * @property {() => void} install
 * @property {(job: Job, timeoutSeconds: number) => Promise<boolean>} detectLeak Throws if the tool gives no verdict.
 */

/** @param {string} fileName */
const getScenarioPath = (fileName) => join(import.meta.dirname, "scenarios", fileName);

/** @type {string | undefined} */
let soakdDigest;

/** @type {LeakDetector[]} */
export const LEAK_DETECTORS = [
  {
    name: "soakd",
    title: "soakd",
    getVersion: () => (soakdDigest ??= createHash("sha256").update(readFileSync(getSoakdPath())).digest("hex")),
    install: getSoakdPath,
    async detectLeak({ url, directory }, timeoutSeconds) {
      const { verdict, findings } = await runSingleState([url, "--for", "5s"], { directory, timeoutSeconds });
      if (findings.some((finding) => finding.kind === "leak")) return true;
      if (verdict !== "pass") throw new Error(findings[0]?.summary ?? `the verdict is "${verdict}"; see ${directory}`);
      return false;
    },
  },

  createThirdPartyDetector("memlab", async (job, options) => {
    await runProcess(process.execPath, [getScenarioPath("memlab.js")], options);
    return readVerdict(job);
  }),

  createThirdPartyDetector("fuite", async ({ url, directory }, options) => {
    const outputPath = join(directory, "fuite.json");
    const browserArgs = SANDBOX_FLAGS.map((flag) => `--browser-arg=${flag}`);
    const args = [url, "--scenario", getScenarioPath("fuite.js"), "--output", outputPath, ...browserArgs];
    await runProcess(getPackageExecutable("fuite", "fuite"), args, { ...options, allowedExitCodes: [0, 1] });
    const [{ result }] = JSON.parse(readFileSync(outputPath, "utf8"));
    if (result.failed) throw new Error(`the scenario failed; see ${directory}`);
    return result.leaks.detected;
  }),

  createThirdPartyDetector("playwright-soak-test", async (job, options) => {
    const args = ["test", "--config", getScenarioPath("playwright.config.js")];
    await runProcess(getPackageExecutable("playwright-soak-test", "playwright"), args, options);
    return readVerdict(job);
  }),
];

/**
 * @param {import("../support/third-party.js").PackageName} name
 * @param {(job: Job, options: import("../support/process.js").ProcessOptions) => Promise<boolean>} runTool
 * @returns {LeakDetector}
 */
function createThirdPartyDetector(name, runTool) {
  return {
    name,
    title: `${name} ${getPackageVersion(name)}`,
    getVersion: () => getPackageVersion(name),
    install: () => installPackage(name),
    detectLeak: (job, timeoutSeconds) =>
      runTool(job, { directory: job.directory, timeoutSeconds, env: createJobEnvironment(job) }),
  };
}
