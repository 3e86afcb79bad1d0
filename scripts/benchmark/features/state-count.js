// Measures startup with a config that has a given number of states.

import { WALK_PAGE_PATH, runSoakd } from "../support/soakd.js";
import { computeMedian, measureMedianMs } from "../support/statistics.js";
import { startIdleDaemon, writeStatesConfig } from "./idle-daemon.js";

const ROUND_COUNT = 5;

/** @type {import("./series.js").MeasureSeries} */
export async function* measureByStateCount(stateCount, options, origin) {
  const stateNames = Array.from({ length: stateCount }, (_, index) => `state-${index}`);
  /** @param {string[]} args */
  const measureCommandMs = (...args) => measureMedianMs(ROUND_COUNT, () => runSoakd(args, options));

  writeStatesConfig(options.directory, `${origin}/${WALK_PAGE_PATH}`, stateNames);
  yield ["Starting, reading the config and exiting", await measureCommandMs("baselines", "list")];
  const singleStateMs = await measureCommandMs("run", "--no-walk", "--state", stateNames[0]);
  yield ["The same, with Chrome and one state's screenshot", singleStateMs];

  const startupTimesMs = [];
  for (let round = 0; round < ROUND_COUNT; round++) {
    const daemon = await startIdleDaemon(stateNames, options);
    startupTimesMs.push(daemon.startupMs);
    await daemon.stop();
  }
  yield ["`soakd watch`, until its dashboard listens", computeMedian(startupTimesMs)];
}
