// Compares the walk on large third-party apps with Bombadil, and with a baseline: the same clicks without observation.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { createWorkDirectory } from "../support/directories.js";
import { getBaselineBenchmarkPath } from "../support/executables.js";
import { formatMedianAndRange, formatTable, formatTargetStatus } from "../support/markdown.js";
import { runProcess } from "../support/process.js";
import { startStaticServer } from "../support/server.js";
import { runSingleState } from "../support/soakd.js";
import { computeMedian } from "../support/statistics.js";
import { getPackageVersion, installPackage } from "../support/third-party.js";
import { measureBombadilRate } from "../walk/bombadil.js";
import { APPS } from "./apps.js";
import { recordStepTimestamps } from "./step-timestamps.js";

const MAX_BASELINE_RATIO = 1.5;
const DEFAULT_WALK_SECONDS = 60;
const STATE_TOML = 'mix = { click = 1 }\nbudget = "1ms"\nviewports = ["1024x768"]';

/** @typedef {Awaited<ReturnType<typeof measureRound>>} Round */

/** @param {Round} round */
const computeBaselineRatio = (round) =>
  round.replayedStepMs / (round.baselineStepMs + round.deferredWorkMs + round.backgroundWorkMs);

/** @param {Round} round */
const computeRatioWithoutBackgroundWork = (round) =>
  round.replayedStepMs / (round.baselineStepMs + round.deferredWorkMs);

/** @param {import("../options.js").Options} options */
export async function runRealAppsSuite({ roundCount = 5, walkSeconds = DEFAULT_WALK_SECONDS }) {
  installPackage("bombadil");
  /** @type {Round[][]} */
  const roundsByApp = [];
  for (const { name, buildApp } of APPS) {
    const server = await startStaticServer(buildApp());
    const rounds = [];
    try {
      for (let round = 1; round <= roundCount; round++) {
        console.error(`real: ${name}, round ${round} of ${roundCount}`);
        rounds.push(await measureRound(server.origin, round, walkSeconds));
      }
    } finally {
      server.close();
    }
    roundsByApp.push(rounds);
  }

  /**
   * @param {string} label
   * @param {(round: Round) => number} getValue
   */
  const formatRow = (label, getValue, fractionDigits = 1) => [
    label,
    ...roundsByApp.map((rounds) => formatMedianAndRange(rounds.map(getValue), fractionDigits)),
  ];
  const rows = [
    formatRow("Nodes during the walk", (round) => round.nodeCount, 0),
    formatRow("soakd, steps per second", (round) => round.soakdStepsPerSecond),
    formatRow(`Bombadil ${getPackageVersion("bombadil")}, steps per second`, (round) => round.bombadilStepsPerSecond),
    formatRow("Times Bombadil's rate", (round) => round.soakdStepsPerSecond / round.bombadilStepsPerSecond),
    formatRow("Step time without sampling, in ms", (round) => round.stepMs),
    formatRow("Step time, of the steps that the baseline also executed, in ms", (round) => round.replayedStepMs),
    formatRow("The baseline: the same click and a frame, in ms", (round) => round.baselineStepMs),
    formatRow("App work right after the frame, in ms", (round) => round.deferredWorkMs),
    formatRow("Further app work (script, style, layout) before the next click, in ms", (round) => round.backgroundWorkMs),
    formatRow("Step time / (baseline + all app work)", computeBaselineRatio, 2),
    formatRow("Step time / (baseline + app work right after the frame)", computeRatioWithoutBackgroundWork, 2),
    formatRow("Targets that the baseline missed, in %", (round) => round.unresolvedFraction * 100, 0),
  ];
  const isTargetMet = roundsByApp.every((rounds) => computeMedian(rounds.map(computeBaselineRatio)) <= MAX_BASELINE_RATIO);
  return [
    `Clicks only. Median and range of ${roundCount} × ${walkSeconds} s.`,
    formatTable(["", ...APPS.map(({ name }) => name)], rows),
    `The target of at most ${MAX_BASELINE_RATIO} times the baseline is ${formatTargetStatus(isTargetMet)}.`,
  ].join("\n\n");
}

/**
 * @param {string} origin
 * @param {number} seed
 * @param {number} walkSeconds
 */
async function measureRound(origin, seed, walkSeconds) {
  const directory = createWorkDirectory("real-walk");
  const options = { directory, timeoutSeconds: walkSeconds * 4 + 180 };
  writeFileSync(join(directory, "soakd.toml"), `app.url = "${origin}"\n[states.app]\n${STATE_TOML}`);
  const finishRecording = recordStepTimestamps(join(directory, ".soakd/runs/1/trail.jsonl"));
  const walk = await runSingleState(["--seed", `${seed}`, "--for", `${walkSeconds}s`], options);
  const timestampsPath = join(directory, "timestamps.json");
  writeFileSync(timestampsPath, JSON.stringify(finishRecording()));

  // `Measurement` in daemon/browser/examples/baseline_benchmark.rs documents the fields of the output.
  const baselineArgs = [origin, `${walkSeconds}`, walk.trail, timestampsPath];
  const {
    steps: replayedStepCount,
    missed: unresolvedStepCount,
    walked: replayedWalkSeconds,
    seconds: baselineSeconds,
    deferred: deferredWorkSeconds,
    between: backgroundWorkSeconds,
  } = JSON.parse(await runProcess(getBaselineBenchmarkPath(), baselineArgs, options));
  using history = new DatabaseSync(join(directory, ".soakd/history.sqlite"));
  const samples = history.prepare("SELECT nodes FROM samples").all();
  return {
    nodeCount: computeMedian(samples.map(({ nodes }) => Number(nodes))),
    soakdStepsPerSecond: walk.steps / walk.walk_seconds,
    stepMs: ((walk.walk_seconds - walk.sampling_seconds) / walk.steps) * 1000,
    // The walk's time per step, without sampling, over the steps that the baseline replayed.
    replayedStepMs: (replayedWalkSeconds / replayedStepCount) * (1 - walk.sampling_seconds / walk.walk_seconds) * 1000,
    baselineStepMs: (baselineSeconds / replayedStepCount) * 1000,
    deferredWorkMs: (deferredWorkSeconds / replayedStepCount) * 1000,
    backgroundWorkMs: (backgroundWorkSeconds / replayedStepCount) * 1000,
    unresolvedFraction: unresolvedStepCount / (replayedStepCount + unresolvedStepCount),
    bombadilStepsPerSecond: await measureBombadilRate(origin, walkSeconds),
  };
}
