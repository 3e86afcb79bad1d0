// Runs the `month` example of the reports crate, which simulates a month of history and times each of its pages.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { buildWorkspace } from "../build.js";

/** @type {import("../suite.js").Suite} */
export async function renderMonth(project, { runs: runCount, isShort }, reportCheck) {
  const examplePath = join(buildWorkspace(isShort), "examples/month");
  const { status } = spawnSync(examplePath, [join(project.directory, "month"), `${runCount}`], { stdio: "inherit" });
  reportCheck(status === 0, `every page of ${runCount} runs renders in under 200 ms`);
}
