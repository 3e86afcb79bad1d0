// Injects faults into Chrome, the app's server and the disk. The daemon must recover, and report no finding.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { killProcess, listDescendants, listProcesses } from "../processes.js";
import { FAST_CONFIG } from "../temp-project.js";
import { sleepRandomly, waitUntil } from "../wait.js";

/** @import { Daemon } from "../daemon.js" */

const RENDERER_PATTERN = /--type=renderer/;
const BROWSER_PATTERN = /^(?!\S*\bsh |.*--type=).*--remote-debugging-pipe/;
const HELPER_PATTERN = /--type=(gpu|utility|zygote)/;
const MAX_FAULT_DELAY_MS = 2500;
/** The rounds cycle through these. The second renderer kill follows quickly, to hit the replay of the first crash. */
const CHROME_KILLS = [
  { commandPattern: RENDERER_PATTERN, maxDelayMs: MAX_FAULT_DELAY_MS },
  { commandPattern: RENDERER_PATTERN, maxDelayMs: 300 },
  { commandPattern: BROWSER_PATTERN, maxDelayMs: MAX_FAULT_DELAY_MS },
  { commandPattern: HELPER_PATTERN, maxDelayMs: MAX_FAULT_DELAY_MS },
];
const CHROME_KILLS_PER_SERVER_KILL = 10;

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/**
 * Waits for a descendant of the daemon whose command matches, and kills a random one.
 * @param {Daemon} daemon
 * @param {(command: string) => boolean} isMatch
 */
function killRandomDescendant(daemon, isMatch) {
  return waitUntil("a matching process is killed", () => {
    const candidates = listDescendants(daemon.pid).filter(({ command }) => isMatch(command));
    return candidates.length > 0 && killProcess(candidates[Math.floor(Math.random() * candidates.length)].pid);
  });
}

/**
 * @param {Daemon} daemon
 * @param {string} serverCommand
 */
async function killServerAndWaitForRestart(daemon, serverCommand) {
  await daemon.waitForPassingRun();
  await sleepRandomly(MAX_FAULT_DELAY_MS);
  const startIndex = daemon.log.length;
  await killRandomDescendant(daemon, (command) => command === serverCommand);
  await daemon.waitForLogEntry("soakd waits for the app", ({ message }) => message === "waiting for the app", startIndex);
  await daemon.waitForLogEntry("the app has restarted", ({ message }) => message === "soaking", startIndex);
}

/**
 * Makes every write fail until a run has failed. Chrome processes that start meanwhile inherit the limit.
 * @param {Daemon} daemon
 */
async function simulateFullDisk(daemon) {
  const setMaxFileSize = (/** @type {string} */ bytes) =>
    execFileSync("prlimit", [`--pid=${daemon.pid}`, `--fsize=${bytes}:`]);
  await sleepRandomly(MAX_FAULT_DELAY_MS);
  setMaxFileSize("1");
  await daemon.waitForLogEntry("a run fails to write", ({ message }) => message === "run failed");
  setMaxFileSize("unlimited");
}

/** @type {import("../suite.js").Suite} */
export async function injectFaults(project, { kills: killCount }, reportCheck) {
  const port = await findFreePort();
  project.copyDirectory("scripts/endurance/app", "app");
  writeFileSync(join(project.directory, "package.json"), `{ "type": "module" }`);
  const serverCommand = `node app/server.js ${port}`;
  project.writeConfig(`[app]\nurl = "http://127.0.0.1:${port}"\nstart = "${serverCommand}"\n${FAST_CONFIG}`);
  const daemon = project.startDaemon();
  await daemon.waitForPassingRun();
  // With a baseline, a screenshot that a fault has corrupted would be a finding.
  project.approveAll();

  let serverKillCount = 0;
  for (let round = 1; round <= killCount; round++) {
    const { commandPattern, maxDelayMs } = CHROME_KILLS[(round - 1) % CHROME_KILLS.length];
    // Without this wait, most kills would hit the very start of the next run.
    const isPageOpen = () => listDescendants(daemon.pid).some(({ command }) => RENDERER_PATTERN.test(command));
    await waitUntil("a page is open", isPageOpen);
    await sleepRandomly(maxDelayMs);
    await killRandomDescendant(daemon, (command) => commandPattern.test(command));
    if (round % CHROME_KILLS_PER_SERVER_KILL === 0 || round === killCount) {
      await killServerAndWaitForRestart(daemon, serverCommand);
      serverKillCount++;
    }
  }
  await simulateFullDisk(daemon);
  await daemon.waitForPassingRun();
  reportCheck(true, `a run passed after ${killCount} kills in Chrome, ${serverKillCount} of the app and a full disk`);

  await daemon.checkGracefulShutdown(reportCheck);
  const findings = project.listFindingSummaries();
  const runCount = daemon.listFinishedRuns().length;
  const orphans = listProcesses().filter(
    ({ command }) => command.includes(project.tempDirectory) || command.includes(serverCommand),
  );
  reportCheck(findings.length === 0, `${findings.length} findings in ${runCount} runs ${findings.join(" ")}`);
  reportCheck(project.isHistoryIntact(), "the database passes its integrity check");
  reportCheck(orphans.length === 0, `${orphans.length} processes outlived soakd`);
}
