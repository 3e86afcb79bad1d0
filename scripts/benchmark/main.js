// Runs the selected benchmark suites. Tables go to stdout, and progress to stderr.

import { runDiffSuite } from "./diff/suite.js";
import { runFeaturesSuite } from "./features/suite.js";
import { runLeaksSuite } from "./leaks/suite.js";
import { USAGE, parseOptions } from "./options.js";
import { runRealAppsSuite } from "./real/suite.js";
import { runRulesSuite } from "./rules/suite.js";
import { runDeterminismSuite } from "./screenshots/determinism.js";
import { runScreenshotsSuite } from "./screenshots/suite.js";
import { describeMachine } from "./support/machine.js";
import { startStaticServer } from "./support/server.js";
import { runWalkSuite } from "./walk/suite.js";

const SUITES = {
  walk: runWalkSuite,
  rules: runRulesSuite,
  leaks: runLeaksSuite,
  diff: runDiffSuite,
  screenshots: runScreenshotsSuite,
  determinism: runDeterminismSuite,
  features: runFeaturesSuite,
  real: runRealAppsSuite,
};

/** @param {unknown} error */
const printError = (error) => console.error(`bench: ${error instanceof Error ? error.message : error}`);

function parseOptionsOrExit() {
  try {
    return parseOptions(process.argv.slice(2));
  } catch (error) {
    printError(error);
    console.error(`\n${USAGE}`);
    return process.exit(2);
  }
}

const options = parseOptionsOrExit();
if (options.showsHelp) {
  console.log(USAGE);
} else {
  const server = await startStaticServer();
  for (const suiteName of options.suiteNames) {
    try {
      const machineDescription = describeMachine();
      const report = await SUITES[suiteName](options, server.origin);
      console.log(`## ${suiteName}\n\n${report}\n\n${machineDescription}\n`);
    } catch (error) {
      printError(error);
      process.exitCode = 1;
    }
  }
  server.close();
}
