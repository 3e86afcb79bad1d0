// Watches the bug-free demo. There must be no finding, and soakd's own resource use must not grow.

import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunFinished } from "../daemon.js";
import { listDescendants } from "../processes.js";

const MAX_RESIDENT_MEGABYTES = 60;
/** A shorter watch is still warming up, and cannot show a trend. */
const MIN_TREND_MINUTES = 10;
const SAMPLE_INTERVAL_MS = 2000;
/** A run has one or two Chromes, so the tolerance for descriptors and processes is that of one Chrome. */
const GROWTH_TOLERANCES = /** @type {const} */ ([
  ["megabytes", 3],
  ["descriptors", 6],
  ["processes", 8],
]);
/** With the default settings, the canary and the CPU limit delay the first run by minutes. */
const SHORT_WATCH_SETTINGS = `\n[watch]\ncpu = "100%"\nfirst_pass = "2s"\ncanary = false\n`;

/** @param {number} pid */
function readResidentMegabytes(pid) {
  const kibibytes = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  return (Number(kibibytes) * 1024) / 1e6;
}

/** @returns {number} The idle time since boot, averaged over the cores. */
const readIdleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0) / cpus().length;

/**
 * The lower quartile ignores what a run uses temporarily, and rises with a leak.
 * @param {number[]} samples
 */
const getLowerQuartile = (samples) => samples.toSorted((left, right) => left - right)[Math.floor(samples.length / 4)];

/** @type {import("../suite.js").Suite} */
export async function measureSteadyState(project, { minutes, isShort }, reportCheck) {
  project.copyDirectory("daemon/demo", ".");
  if (isShort) appendFileSync(join(project.directory, "soakd.toml"), SHORT_WATCH_SETTINGS);
  const startTime = Date.now();
  const startIdleMs = readIdleMs();
  const daemon = project.startDaemon();
  /** @type {Record<"megabytes" | "descriptors" | "processes", number[]>} */
  const samples = { megabytes: [], descriptors: [], processes: [] };
  daemon.onLogEntry = (entry) => {
    if (isRunFinished(entry)) samples.megabytes.push(readResidentMegabytes(daemon.pid));
  };
  await daemon.waitForLogEntry("a run finishes", isRunFinished);
  while (Date.now() < startTime + minutes * 60_000) {
    samples.descriptors.push(readdirSync(`/proc/${daemon.pid}/fd`).length);
    samples.processes.push(listDescendants(daemon.pid).length);
    await sleep(SAMPLE_INTERVAL_MS);
  }
  daemon.onLogEntry = undefined;
  const busyPercent = 100 * (1 - (readIdleMs() - startIdleMs) / (Date.now() - startTime));
  await daemon.checkGracefulShutdown(reportCheck);

  const findings = project.listFindingSummaries();
  const runs = daemon.listFinishedRuns();
  const passCount = runs.filter(({ verdict }) => verdict === "pass").length;
  const maxMegabytes = Math.max(...samples.megabytes);
  reportCheck(findings.length === 0, `${findings.length} findings ${findings.join(" ")}`);
  reportCheck(
    passCount * 2 > runs.length,
    `${passCount} of ${runs.length} runs passed, with the machine ${busyPercent.toFixed(0)}% busy`,
  );
  reportCheck(maxMegabytes < MAX_RESIDENT_MEGABYTES, `soakd used at most ${maxMegabytes.toFixed(1)} MB between runs`);
  if (minutes < MIN_TREND_MINUTES) return;

  for (const [name, tolerance] of GROWTH_TOLERANCES) {
    const quarterLength = Math.floor(samples[name].length / 4);
    const earlyValue = getLowerQuartile(samples[name].slice(quarterLength, 2 * quarterLength));
    const lateValue = getLowerQuartile(samples[name].slice(-quarterLength));
    reportCheck(
      lateValue <= earlyValue + tolerance,
      `${name}: ${earlyValue.toFixed(1)} in the second quarter, ${lateValue.toFixed(1)} in the last`,
    );
  }
}
