// Playwright's default settings, with the same browser as soakd.

import { join } from "node:path";
import { SANDBOX_FLAGS, findChrome } from "../support/machine.js";

const { directory, origin } = JSON.parse(process.env.BENCH_JOB ?? "{}");

export default {
  testMatch: "states.spec.js",
  outputDir: join(directory, "playwright"),
  snapshotPathTemplate: join(directory, "snapshots", "{arg}{ext}"),
  fullyParallel: true,
  use: { baseURL: origin, launchOptions: { executablePath: findChrome(), chromiumSandbox: SANDBOX_FLAGS.length === 0 } },
};
