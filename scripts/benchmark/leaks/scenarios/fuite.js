// The scenario for fuite. Each iteration executes the loop once.

import { readJob } from "./job.js";
import { StepRunner } from "./step-runner.js";

const { loopSteps } = readJob();
const stepRunner = new StepRunner({ hasVirtualClock: false });

/** @param {import("./step-runner.js").Page} page */
export const iteration = (page) => stepRunner.runSteps(page, loopSteps);
