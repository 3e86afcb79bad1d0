// Runs a process with a timeout, and kills its process group when it exits.

import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getChromeEnvironment } from "./machine.js";

const KILL_DELAY_MS = 5000;

/** @type {Set<number>} */
const runningGroupIds = new Set();

// Each child leads its own process group, so it does not receive the terminal's SIGINT.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    for (const groupId of runningGroupIds) signalGroup(groupId, "SIGINT");
    process.exit(130);
  });
}

export class TimeoutError extends Error {}

/**
 * @typedef {object} ProcessOptions
 * @property {string} directory The working directory. The process's output is written to output.log in it.
 * @property {number} timeoutSeconds
 * @property {number[]} [allowedExitCodes]
 * @property {Record<string, string>} [env]
 * @property {(pid: number) => void} [onSpawn]
 */

/**
 * @param {string} executable
 * @param {string[]} args
 * @param {ProcessOptions} options
 * @returns {Promise<string>} The process's stdout.
 */
export function runProcess(executable, args, { directory, timeoutSeconds, allowedExitCodes = [0], env, onSpawn }) {
  return new Promise((resolve, reject) => {
    const child = spawn(executable, args, {
      cwd: directory,
      env: { ...process.env, ...getChromeEnvironment(), ...env },
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
    });
    child.on("error", reject);
    const groupId = child.pid;
    if (groupId === undefined) return;
    runningGroupIds.add(groupId);
    onSpawn?.(groupId);

    let stdout = "";
    let stderr = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));

    // SIGINT precedes SIGKILL, so that the child can stop a browser that is outside its process group.
    let hasTimedOut = false;
    let timer = setTimeout(() => {
      hasTimedOut = true;
      signalGroup(groupId, "SIGINT");
      timer = setTimeout(() => signalGroup(groupId, "SIGKILL"), KILL_DELAY_MS);
    }, timeoutSeconds * 1000);

    child.on("exit", () => {
      clearTimeout(timer);
      signalGroup(groupId, "SIGKILL");
      runningGroupIds.delete(groupId);
    });
    child.on("close", (exitCode, signal) => {
      const logPath = join(directory, "output.log");
      writeFileSync(logPath, stdout + stderr);
      if (hasTimedOut) reject(new TimeoutError(`${executable} timed out after ${timeoutSeconds} s; see ${logPath}`));
      else if (exitCode !== null && allowedExitCodes.includes(exitCode)) resolve(stdout);
      else reject(new Error(`${executable} exited with ${signal ?? `code ${exitCode}`}; see ${logPath}`));
    });
  });
}

/**
 * @param {number} groupId
 * @param {NodeJS.Signals} signal
 */
function signalGroup(groupId, signal) {
  try {
    process.kill(-groupId, signal);
  } catch {
    // Every process of the group has exited.
  }
}
