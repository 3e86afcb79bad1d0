// Runs memlab on one page. memlab reports objects that `action` allocates and `back` does not free.

import { join } from "node:path";
import { SANDBOX_FLAGS } from "../../support/machine.js";
import { createPackageRequire } from "../../support/third-party.js";
import { readJob, writeVerdict } from "./job.js";
import { StepRunner } from "./step-runner.js";

/** @import { Page } from "./step-runner.js" */

const memlab = createPackageRequire("memlab")("memlab");
const job = readJob();
const stepRunner = new StepRunner({ hasVirtualClock: false });

// The last step reverts the others. A loop of one step is used for both: its second execution replaces the first's objects.
const actionSteps = job.loopSteps.length > 1 ? job.loopSteps.slice(0, -1) : job.loopSteps;
const backSteps = job.loopSteps.slice(-1);

// By default, memlab disables the sandbox even when it is not run as root.
const launchOptions = memlab.config.puppeteerConfig;
const otherFlags = launchOptions.args.filter((/** @type {string} */ flag) => flag !== "--no-sandbox");
launchOptions.args = [...otherFlags, ...SANDBOX_FLAGS];

const { leaks } = await memlab.run({
  workDir: join(job.directory, "memlab"),
  // A static file server needs no warm-up, which would more than double memlab's time.
  skipWarmup: true,
  scenario: {
    url: () => job.url,
    action: (/** @type {Page} */ page) => stepRunner.runSteps(page, actionSteps),
    back: (/** @type {Page} */ page) => stepRunner.runSteps(page, backSteps),
  },
});
writeVerdict(job, leaks.length > 0);
