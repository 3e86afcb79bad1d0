// The scenario for playwright-soak-test. Each pass executes the loop once, and a SoakLeakError reports a leak.

import { createPackageRequire } from "../../support/third-party.js";
import { readJob, writeVerdict } from "./job.js";
import { StepRunner } from "./step-runner.js";

const { test, SoakLeakError } = createPackageRequire("playwright-soak-test")("playwright-soak-test");
const job = readJob();

test("the loop does not leak", async (/** @type {Record<string, any>} */ { page, soak }) => {
  const stepRunner = new StepRunner({ hasVirtualClock: true });
  await page.goto(job.url);
  try {
    await soak.run(() => stepRunner.runSteps(page, job.loopSteps));
    writeVerdict(job, false);
  } catch (error) {
    if (!(error instanceof SoakLeakError)) throw error;
    console.log(String(error));
    writeVerdict(job, true);
  }
});
