// Sends SIGKILL to soakd at random times. No finished work may be lost, and no process or profile may remain.

import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { killProcess, listDescendants, listProcesses } from "../processes.js";
import { FAST_CONFIG } from "../temp-project.js";
import { sleepRandomly, waitUntil } from "../wait.js";

const MAX_KILL_DELAY_MS = 2500;
const CHROME_EXIT_TIMEOUT_MS = 20_000;
/**
 * The rounds cycle through these. `after-approval` kills soakd after a passing run and an approval, `with-chrome`
 * also kills Chrome, as a service manager does, and `during-startup` may kill soakd at any point of its startup.
 */
const KILL_MODES = /** @type {const} */ (["after-approval", "with-chrome", "during-startup"]);

/** @param {string} path */
const hashFile = (path) => (existsSync(path) ? hash("sha256", readFileSync(path)) : undefined);

/**
 * @param {import("../daemon.js").Daemon} daemon
 * @param {string} tempDirectory
 * @param {boolean} killsDescendants
 * @returns {Promise<boolean>} Whether every Chrome process exited within the timeout.
 */
async function killDaemon(daemon, tempDirectory, killsDescendants) {
  const descendantPids = listDescendants(daemon.pid).map(({ pid }) => pid);
  const stopped = daemon.stop("SIGKILL");
  if (killsDescendants) {
    for (const pid of descendantPids) killProcess(pid);
  }
  await stopped;
  const isChromeRunning = () =>
    listProcesses().some(({ groupId, command }) => command.includes(tempDirectory) || descendantPids.includes(groupId));
  return waitUntil("Chrome has exited", () => !isChromeRunning(), CHROME_EXIT_TIMEOUT_MS).catch(() => false);
}

/** @type {import("../suite.js").Suite} */
export async function killDaemonRepeatedly(project, { kills: killCount }, reportCheck) {
  project.copyDirectory("scripts/endurance/app", "app");
  const baselinesDirectory = join(project.directory, "soak/baselines");
  const listProfiles = () => new Set(readdirSync(project.tempDirectory));
  /** @type {Map<string, string | undefined>} The hash of each baseline when it was approved, by path. */
  const approvedHashes = new Map();
  /** @type {unknown[]} */
  const finishedRunIds = [];
  let corruptionCount = 0;
  let orphanedChromeCount = 0;
  let staleProfileCount = 0;
  let unremovedProfileCount = 0;

  for (let round = 0; round < killCount; round++) {
    const killMode = KILL_MODES[round % KILL_MODES.length];
    // Each new state has a new screenshot to approve.
    const stateName = `page-${Math.floor(round / KILL_MODES.length)}`;
    project.writeConfig(`[app]\nserve = "app"\n${FAST_CONFIG}\n[states.${stateName}]\n`);
    const oldProfiles = listProfiles();
    const daemon = project.startDaemon();
    if (killMode === "after-approval") {
      await daemon.waitForPassingRun();
      project.approveAll();
      for (const name of readdirSync(baselinesDirectory, { recursive: true, encoding: "utf8" })) {
        const path = join(baselinesDirectory, name);
        if (name.endsWith(".png") && !approvedHashes.has(path)) approvedHashes.set(path, hashFile(path));
      }
    } else if (killMode === "with-chrome") {
      await waitUntil("Chrome has started", () => listProfiles().difference(oldProfiles).size > 0);
    }
    await sleepRandomly(MAX_KILL_DELAY_MS);
    const hasChromeExited = await killDaemon(daemon, project.tempDirectory, killMode === "with-chrome");

    if (!hasChromeExited) orphanedChromeCount++;
    if (!project.isHistoryIntact()) corruptionCount++;
    finishedRunIds.push(...daemon.listFinishedRuns().map(({ run }) => run));
    staleProfileCount += listProfiles().difference(oldProfiles).size;
    // A daemon removes stale profiles before its first log entry.
    if (daemon.log.length > 0) unremovedProfileCount += listProfiles().intersection(oldProfiles).size;
  }

  const oldProfiles = listProfiles();
  const daemon = project.startDaemon();
  const status = await daemon.fetchStatus();
  unremovedProfileCount += listProfiles().intersection(oldProfiles).size;
  await daemon.checkGracefulShutdown(reportCheck);

  const storedRunIds = new Set(project.queryHistory("SELECT id FROM runs WHERE verdict IS NOT NULL"));
  const lostRunCount = finishedRunIds.filter((runId) => !storedRunIds.has(runId)).length;
  const lostApprovalCount = [...approvedHashes].filter(([path, approvedHash]) => hashFile(path) !== approvedHash).length;
  const findings = project.listFindingSummaries();
  reportCheck(
    corruptionCount === 0,
    `the database failed its integrity check after ${corruptionCount} of ${killCount} kills`,
  );
  reportCheck(
    lostRunCount === 0 && status.runs_finished >= finishedRunIds.length,
    `${lostRunCount} of ${finishedRunIds.length} finished runs were lost`,
  );
  reportCheck(
    lostApprovalCount === 0 && approvedHashes.size > 0,
    `${lostApprovalCount} of ${approvedHashes.size} approvals were lost`,
  );
  reportCheck(orphanedChromeCount === 0, `Chrome outlived ${orphanedChromeCount} of ${killCount} kills`);
  reportCheck(
    unremovedProfileCount === 0,
    `${unremovedProfileCount} of ${staleProfileCount} stale profiles remained after the next start`,
  );
  reportCheck(findings.length === 0, `${findings.length} findings ${findings.join(" ")}`);
}
