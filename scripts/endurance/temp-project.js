// A temporary project directory in which daemons run.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { REPOSITORY_ROOT } from "./build.js";
import { Daemon } from "./daemon.js";

/** Short runs with no pause between them. */
export const FAST_CONFIG = `
[defaults]
walk = "500ms"
viewports = ["640x480"]
mix = { click = 1 }

[watch]
cpu = "100%"
quiet = "100ms"
long_walk = false
canary = false
`;

export class TempProject {
  directory = mkdtempSync(join(tmpdir(), "endurance-"));
  /** The daemons' TMPDIR, which holds their Chrome profiles. */
  tempDirectory = join(this.directory, "tmp");
  /** @type {Daemon | undefined} */
  #lastDaemon;

  /** @param {string} soakdPath */
  constructor(soakdPath) {
    this.soakdPath = soakdPath;
    mkdirSync(this.tempDirectory);
  }

  /**
   * @param {string} source Relative to the repository.
   * @param {string} destination Relative to the project.
   */
  copyDirectory(source, destination) {
    const filter = (/** @type {string} */ path) => !path.endsWith(".soakd");
    cpSync(join(REPOSITORY_ROOT, source), join(this.directory, destination), { recursive: true, filter });
  }

  /** @param {string} config */
  writeConfig(config) {
    writeFileSync(join(this.directory, "soakd.toml"), config);
  }

  approveAll() {
    execFileSync(this.soakdPath, ["approve", "--all"], { cwd: this.directory, stdio: "pipe" });
  }

  /**
   * @param {string} sql
   * @returns {unknown[]} The first column of each row.
   */
  queryHistory(sql) {
    using history = new DatabaseSync(join(this.directory, ".soakd/history.sqlite"), { timeout: 5000 });
    const rows = history.prepare(sql).all();
    return rows.map((row) => Object.values(row)[0]);
  }

  isHistoryIntact() {
    return this.queryHistory("PRAGMA integrity_check").join() === "ok";
  }

  /** Includes the findings of unfinished runs. */
  listFindingSummaries() {
    return this.queryHistory("SELECT finding ->> 'summary' FROM findings");
  }

  startDaemon() {
    this.#lastDaemon = new Daemon(this);
    return this.#lastDaemon;
  }

  /** @param {{ keepsFiles: boolean }} options */
  async close({ keepsFiles }) {
    await this.#lastDaemon?.stop("SIGTERM");
    if (keepsFiles) console.error(`endurance: the project and its soakd.log are kept in ${this.directory}`);
    else rmSync(this.directory, { recursive: true });
  }
}
