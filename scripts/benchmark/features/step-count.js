// Measures a walk with a given number of steps, its report, and the shrinking of its whole trail.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runSingleState, runSoakd } from "../support/soakd.js";
import { measureMedianMs } from "../support/statistics.js";

const BASE_CONFIG = 'app.serve = "."\n[states.letters]\nviewports = ["1024x768"]\nmix = { click = 1 }';
const WORD_LENGTH = 3;
const MAX_SHRUNK_STEP_COUNT = 2 * WORD_LENGTH;
const REPORT_ROUND_COUNT = 5;

/** @typedef {{ target?: { name?: string }, actions?: Step[] }} Step */

/**
 * Returns the value of `pressedLetters` in letters.html after the trail's steps.
 * @param {string} trailPath
 */
function readPressedLetters(trailPath) {
  /** @type {Step[]} */
  const steps = readFileSync(trailPath, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  const targetNames = steps.flatMap((step) => step.actions ?? step).map((step) => step.target?.name ?? "");
  const letters = targetNames.filter((name) => /^[A-Z]$/.test(name)).join("");
  return letters.replace(/(.)\1+/g, "$1");
}

/** @type {import("./series.js").MeasureSeries} */
export async function* measureByStepCount(stepCount, options) {
  const { directory } = options;
  copyFileSync(new URL("letters.html", import.meta.url), join(directory, "index.html"));
  /** @param {string} stateToml */
  function runWalk(stateToml) {
    writeFileSync(join(directory, "soakd.toml"), `${BASE_CONFIG}\n${stateToml}`);
    return runSingleState(["--seed", "1", "--steps", `${stepCount}`], options);
  }

  const cleanRun = await runWalk('budget = "1ms"');
  if (cleanRun.steps !== stepCount) {
    throw new Error(`the walk ended after ${cleanRun.steps} of ${stepCount} steps; see ${directory}`);
  }
  yield ["The walk", cleanRun.walk_seconds * 1000];
  yield ["`soakd report` of it", await measureMedianMs(REPORT_ROUND_COUNT, () => runSoakd(["report"], options))];

  // Repeats the walk with a rule that is violated at its end, by a few steps in its middle and a few at its end.
  const letters = readPressedLetters(cleanRun.trail);
  const middleWord = letters.slice(letters.length / 2).slice(0, WORD_LENGTH);
  const lastWord = letters.slice(-WORD_LENGTH);
  const ruleToml = `{ name = "not both words", always = "!/${middleWord}.*${lastWord}/.test(pressedLetters)" }`;
  const failingRun = await runWalk(`budget = "5m"\nrules = [${ruleToml}]`);
  const shrunkStepCount = failingRun.findings.find(({ kind }) => kind === "rule")?.trail_steps;
  if (!shrunkStepCount || shrunkStepCount > MAX_SHRUNK_STEP_COUNT || failingRun.steps < 0.9 * stepCount) {
    throw new Error(
      `expected a trail of about ${stepCount} steps to shrink to at most ${MAX_SHRUNK_STEP_COUNT}, ` +
        `but one of ${failingRun.steps} shrank to ${shrunkStepCount}; see ${directory}`,
    );
  }
  const shrinkMs = (failingRun.seconds - failingRun.walk_seconds) * 1000;
  yield [`Shrinking it to ${MAX_SHRUNK_STEP_COUNT} steps or fewer`, shrinkMs];
}
