// The Playwright settings that playwright-soak-test requires.

import { join } from "node:path";
import { SANDBOX_FLAGS, findChrome } from "../../support/machine.js";
import { createPackageRequire } from "../../support/third-party.js";
import { readJob } from "./job.js";

const { soakLaunchOptions } = createPackageRequire("playwright-soak-test")("playwright-soak-test");

export default {
  testMatch: "playwright.soak.spec.js",
  outputDir: join(readJob().directory, "playwright"),
  // The benchmark applies its own timeout, which is the same for every tool.
  timeout: 0,
  use: {
    launchOptions: { ...soakLaunchOptions, executablePath: findChrome(), chromiumSandbox: SANDBOX_FLAGS.length === 0 },
    trace: "off",
    video: "off",
  },
};
