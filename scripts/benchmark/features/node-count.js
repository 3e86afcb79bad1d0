// Measures each feature on a page with a given number of DOM nodes.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runSingleState, runSoakd } from "../support/soakd.js";
import { measureMs } from "../support/statistics.js";
import { measureMcpCalls } from "./mcp.js";

const ACTION_KINDS = ["click", "drag", "key", "type", "scroll", "hover", "resize"];
const EXTRA_VIEWPORT_COUNT = 5;
const SINGLE_VIEWPORT_TOML = 'viewports = ["1024x768"]';
/** A rule that the walk soon violates. That ends the walk with no leak analysis, so the remaining time is shrinking. */
const RULE_TOML = `rules = [{ name = "a pick or details", always = "!document.querySelector('body:has(aside p) .picked')" }]`;
const LEAK_SCENARIO = [
  { soakd_scenario: 1, state: "table" },
  { loop: true },
  { do: "click", target: { selector: "#open" } },
  { do: "click", target: { selector: "aside button" } },
];

/** @type {import("./series.js").MeasureSeries} */
export async function* measureByNodeCount(nodeCount, options, origin) {
  const { directory } = options;
  /** @param {string} stateToml */
  const writeConfig = (stateToml, extraQuery = "") => {
    const pagePath = `/complex/table.html?nodes=${nodeCount}&${extraQuery}`;
    const config = `app.url = "${origin}"\n[states.table]\npath = "${pagePath}"\n${stateToml}`;
    writeFileSync(join(directory, "soakd.toml"), config);
  };
  /** @param {string[]} args */
  const measureCommandMs = (...args) => measureMs(() => runSoakd(args, options));

  writeConfig(SINGLE_VIEWPORT_TOML);
  yield ["Start, one screenshot, report and exit", await measureCommandMs("run", "--no-walk")];
  await runSoakd(["approve", "--all"], options);
  const singleViewportMs = await measureCommandMs("run", "--no-walk");
  const viewports = Array.from({ length: 1 + EXTRA_VIEWPORT_COUNT }, (_, index) => `${1024 + index}x768`);
  writeConfig(`viewports = ${JSON.stringify(viewports)}`);
  const allViewportsMs = await measureCommandMs("run", "--no-walk");
  yield ["Each further screenshot", (allViewportsMs - singleViewportMs) / EXTRA_VIEWPORT_COUNT];
  await runSoakd(["baselines", "prune"], options);

  for (const kind of ACTION_KINDS) {
    const viewportsToml = kind === "resize" ? "" : SINGLE_VIEWPORT_TOML;
    writeConfig(`mix = { ${kind} = 1 }\nbudget = "1ms"\nexplore = { screens = 1 }\n${viewportsToml}`);
    const result = await runSingleState(["--seed", "1", "--for", "2s"], options);
    yield [`A step: ${kind}`, (result.walk_seconds * 1000) / result.steps];
  }

  writeConfig(`mix = { click = 1 }\n${SINGLE_VIEWPORT_TOML}\n${RULE_TOML}`);
  const ruleRun = await runSingleState(["--seed", "1", "--steps", "150"], options);
  if (!ruleRun.findings.some(({ kind }) => kind === "rule")) {
    throw new Error(`the walk violated no rule; see ${directory}`);
  }
  yield ["Shrinking a short trail", (ruleRun.seconds - ruleRun.walk_seconds) * 1000];

  writeConfig("");
  yield* measureMcpCalls(directory);

  writeConfig(SINGLE_VIEWPORT_TOML, "leak");
  mkdirSync(join(directory, "soak/scenarios"), { recursive: true });
  const scenarioText = LEAK_SCENARIO.map((line) => JSON.stringify(line)).join("\n");
  writeFileSync(join(directory, "soak/scenarios/loop.jsonl"), scenarioText);
  const leakRun = await runSingleState(["--no-walk"], options);
  if (!leakRun.findings.some(({ kind }) => kind === "leak")) {
    throw new Error(`the leak was not confirmed; see ${directory}`);
  }
  yield ["Confirming and explaining a leak", leakRun.seconds * 1000];
  yield ["`soakd report` of these runs", await measureCommandMs("report")];
}
