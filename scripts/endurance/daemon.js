// A running `soakd watch` and its parsed log.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { waitUntil } from "./wait.js";

const MAX_SHUTDOWN_SECONDS = 5;

/** @typedef {{ message: string, address?: string, run?: number, verdict?: string }} LogEntry */

/** @param {LogEntry} entry */
export const isRunFinished = ({ message }) => message === "run finished";

export class Daemon {
  /** @type {LogEntry[]} */
  log = [];
  /** @type {((entry: LogEntry) => void) | undefined} */
  onLogEntry;
  #child;
  #closeEvent;

  /** @param {{ soakdPath: string, directory: string, tempDirectory: string }} project */
  constructor({ soakdPath, directory, tempDirectory }) {
    this.#child = spawn(soakdPath, ["watch", "--listen", "127.0.0.1:0"], {
      cwd: directory,
      // The user's own webhook must not be notified.
      env: { ...process.env, TMPDIR: tempDirectory, SOAKD_WEBHOOK: "", CI: "" },
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#closeEvent = once(this.#child, "close");
    this.pid = this.#child.pid ?? NaN;
    createInterface(this.#child.stderr).on("line", (line) => {
      appendFileSync(join(directory, "soakd.log"), `${line}\n`);
      const isJson = line.startsWith("{") && line.endsWith("}");
      const entry = isJson ? JSON.parse(line) : { message: line };
      this.log.push(entry);
      this.onLogEntry?.(entry);
    });
  }

  listFinishedRuns() {
    return this.log.filter(isRunFinished);
  }

  /**
   * Waits for a matching entry at `startIndex` or later; by default, for a new one. Throws if the daemon exits.
   * @param {string} description
   * @param {(entry: LogEntry) => boolean} isMatch
   */
  waitForLogEntry(description, isMatch, startIndex = this.log.length) {
    return waitUntil(description, () => {
      const hasExited = this.#child.exitCode !== null || this.#child.signalCode !== null;
      if (hasExited) throw new Error(`soakd exited: ${this.log.at(-1)?.message}`);
      return this.log.slice(startIndex).find(isMatch);
    });
  }

  waitForPassingRun() {
    return this.waitForLogEntry("a run passes", ({ verdict }) => verdict === "pass");
  }

  /** @returns {Promise<{ runs_finished: number }>} */
  async fetchStatus() {
    const { address } = await this.waitForLogEntry("the dashboard listens", (entry) => Boolean(entry.address), 0);
    const response = await fetch(`http://${address}/api/status`);
    return response.json();
  }

  /** @param {NodeJS.Signals} signal */
  async stop(signal) {
    const startTime = performance.now();
    this.#child.kill(signal);
    const [exitCode] = await this.#closeEvent;
    return { exitCode, seconds: (performance.now() - startTime) / 1000 };
  }

  /** @param {(hasPassed: boolean, description: string) => void} reportCheck */
  async checkGracefulShutdown(reportCheck) {
    const { exitCode, seconds } = await this.stop("SIGTERM");
    const description = `soakd exited ${seconds.toFixed(1)} s after SIGTERM, with code ${exitCode}`;
    reportCheck(exitCode === 0 && seconds < MAX_SHUTDOWN_SECONDS, description);
  }
}
