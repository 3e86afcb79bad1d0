// Walks two apps for the same duration with and without a model, and prints the coverage of each walk.

import { spawnSync } from "node:child_process";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const USAGE = "usage: node scripts/agents/compare.js SOAKD MODEL_URL [SECONDS] [SEEDS]";
/** Each `directory` is relative to daemon/. */
const APPS = [
  { name: "piano roll", directory: "demo/app", path: "/" },
  { name: "voucher", directory: "tests/pages/agents", path: "/voucher.html" },
];

/**
 * The fields of `soakd run --json` that this script reads.
 * @typedef {object} RunResult
 * @property {number} steps
 * @property {number} screens
 * @property {{ reached: string[] }} coverage
 * @property {unknown[]} flags
 * @property {string[]} notes
 */

const { values, positionals } = parseArgs({ allowPositionals: true, options: { help: { type: "boolean" } } });
const [soakdPath, modelUrl, walkSeconds = "30", seedCount = "3", ...extraArgs] = positionals;
const hasValidArgs = URL.canParse(modelUrl) && Number(walkSeconds) > 0 && Number(seedCount) > 0 && extraArgs.length === 0;
if (values.help || !hasValidArgs) {
  console.error(USAGE);
  const isHelpRequest = values.help && (hasValidArgs || !soakdPath);
  process.exit(isHelpRequest ? 0 : 2);
}

/**
 * @param {(typeof APPS)[number]} app
 * @param {number} seed
 * @param {boolean} usesModel
 * @returns {RunResult}
 */
function runWalk(app, seed, usesModel) {
  using projectDirectory = mkdtempDisposableSync(join(tmpdir(), "soakd-compare-"));
  const appDirectory = join(import.meta.dirname, "../../daemon", app.directory);
  // Only the walk is compared, so `budget` leaves almost no time for the analysis that follows it.
  const stateToml = `[states.main]\npath = "${app.path}"\nviewports = ["1024x768"]\nbudget = "1s"`;
  const modelToml = usesModel ? `[model]\nurl = ${JSON.stringify(modelUrl)}` : "";
  const config = `[app]\nserve = ${JSON.stringify(appDirectory)}\n${stateToml}\n${modelToml}\n`;
  writeFileSync(join(projectDirectory.path, "soakd.toml"), config);
  const args = ["run", "--seed", `${seed}`, "--for", `${walkSeconds}s`, "--json"];
  const { stdout, stderr, error } = spawnSync(resolve(soakdPath), args, { cwd: projectDirectory.path, encoding: "utf8" });
  if (!stdout) throw error ?? new Error(stderr);
  return JSON.parse(stdout).runs[0];
}

console.log("| App | Seed | Model | Steps | Screens | Controls reached | Flags | Load average | Note on the model |");
console.log("|---|---|---|---|---|---|---|---|---|");
for (const app of APPS) {
  for (let seed = 1; seed <= Number(seedCount); seed++) {
    for (const usesModel of [false, true]) {
      const { steps, screens, coverage, flags, notes } = runWalk(app, seed, usesModel);
      const modelNote = notes.find((note) => note.startsWith("The model")) ?? "";
      const cells = [app.name, seed, usesModel ? "yes" : "no", steps, screens, coverage.reached.length, flags.length];
      console.log(`| ${[...cells, loadavg()[0].toFixed(1), modelNote].join(" | ")} |`);
    }
  }
}
