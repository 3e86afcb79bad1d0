// Run by daemon/tests/soakd/mcp.rs, which sets SOAKD to the executable.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CONFIG, connectClient, findReference } from "./client.js";

const PASSWORD = "open-sesame";
const WAIT_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 100;

/**
 * Excludes zombies.
 * @param {number} parentPid
 */
function listChildPids(parentPid) {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" }).trim().split("\n");
  const rows = lines.map((line) => line.trim().split(/\s+/));
  const children = rows.filter(([, ppid, status]) => Number(ppid) === parentPid && !status.startsWith("Z"));
  return children.map(([pid]) => Number(pid));
}

/**
 * @param {string} description
 * @param {() => boolean | Promise<boolean>} condition
 */
async function waitUntil(description, condition) {
  const deadline = Date.now() + WAIT_TIMEOUT_MS;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `timed out after ${WAIT_TIMEOUT_MS} ms waiting until ${description}`);
    await sleep(POLL_INTERVAL_MS);
  }
}

test("an agent finds a leak behind a password, fixes it and verifies the fix", async (testContext) => {
  const { callTool, callRunTool, resolvePath } = await connectClient(testContext);
  assert.equal(JSON.parse(await callTool("list_states"))[0].name, "form");
  const loginTree = await callTool("open_state", { name: "form" });
  const detailsTree = await callTool("type", { target: findReference(loginTree, "Password"), text: PASSWORD, submit: true });

  const phases = [];
  const soakResult = await callRunTool("soak", { steps: 40, seed: 1 }, { onprogress: ({ message }) => phases.push(message) });
  assert.match(soakResult, /^Verdict: fail/);
  assert.ok(phases.some(Boolean), "progress names the phase");
  const [id] = /leak-\w+/.exec(await callTool("list_findings"));
  const explanation = await callTool("explain_finding", { id });
  assert.match(explanation, /`resize` listener on window.*panel\.js:4/);
  assert.match(explanation, /1\. Fill Password from \$SOAKD_AGENT_SECRET/);

  await callTool("read_counters");
  const panelTree = await callTool("click", { target: findReference(detailsTree, "Details") });
  await callTool("click", { target: findReference(panelTree, "Close") });
  assert.ok(JSON.parse(await callTool("read_counters")).since_last_reading.listeners > 0);
  assert.match(await callRunTool("test_loop", { steps: 2 }), new RegExp(`^Verdict: fail[^]*${id}`));

  const source = readFileSync(resolvePath("app/panel.js"), "utf8");
  writeFileSync(resolvePath("app/panel.js"), source.replace("panel.remove()", '(panel.remove(), removeEventListener("resize", fitWidth))'));
  assert.match(await callRunTool("replay_finding", { id }), /^Verdict: pass/);
  assert.doesNotMatch(await callTool("list_findings"), /leak-/);
  assert.match(await callTool("list_findings", { all: true }), /"status":"fixed"/);
  assert.match(await callTool("save_scenario", { name: "panel", loop_steps: 2 }), /SOAKD_AGENT_SECRET/);
  assert.match(readFileSync(resolvePath("soak/scenarios/panel.jsonl"), "utf8"), /"loop":true}\n.*Details.*\n.*Close/);

  for (const name of readdirSync(resolvePath("."), { recursive: true }).filter((name) => statSync(resolvePath(name)).isFile())) {
    assert.ok(!readFileSync(resolvePath(name)).includes(PASSWORD), `${name} contains the password`);
  }
});

test("steps pass the safety filter, references are stable, and the server survives every tool error", async (testContext) => {
  const { client, callTool, callFailingTool, resolvePath, serverPid } = await connectClient(testContext);
  const { tools } = await client.listTools();
  const getRequiredArguments = (name) => tools.find((tool) => tool.name === name).inputSchema.required ?? [];
  const stableToolNames = ["list_states", "open_state", "screenshot", "ui_tree", "list_findings", "save_scenario"];
  assert.deepEqual(stableToolNames.flatMap(getRequiredArguments), ["name"]);
  assert.ok(tools.every(({ name, description }) => description && name !== "approve_baselines"));
  assert.match(await callFailingTool("approve_baselines", { names: ["form"] }), /may not approve/);
  assert.match(await callFailingTool("ui_tree"), /no state is open/);

  const tree = await callTool("open_state");
  assert.match(await callFailingTool("open_state", { name: "from" }), /did you mean `form`/);
  assert.match(await callFailingTool("open_state", { url: "http://localhost:1" }), /not of the app/);
  assert.equal(tree.split("</page-data>").length, 2, "page text must not close the page-data element");
  const [screenshot] = (await client.callTool({ name: "screenshot" })).content;
  assert.equal(Buffer.from(screenshot.data, "base64").readUInt32BE(16), 800);

  const unsafeReference = findReference(tree, "Delete all");
  assert.match(await callFailingTool("click", { target: unsafeReference }), /withheld/);
  assert.match(await callFailingTool("press", { key: "Enter", target: "#delete" }), /withheld/);
  assert.match(await callFailingTool("type", { target: "#size", text: "Huge" }), /no such option/);
  assert.match(await callFailingTool("press", { key: "x", target: "#password" }), /would be stored/);
  assert.match(await callFailingTool("click", { target: "<<" }), /selector/);
  assert.match(await callFailingTool("click", { ref: "e1" }), /unknown field `ref`/);
  assert.match(await callFailingTool("resize", { viewport: "300x300" }), /800x600, 700x500/);
  assert.match(await callFailingTool("test_loop"), /no step/);
  assert.match(await callTool("ui_tree"), /"Ready"/);

  const [ann, cy] = ["Ann", "Cy"].map((row) => findReference(tree, "Archive", row));
  assert.equal(findReference(await callTool("click", { target: ann }), "Archive", "Cy"), cy);
  assert.match(await callFailingTool("click", { target: ann }), /stale/);
  assert.doesNotMatch(await callTool("click", { target: cy }), /"Cy"/);
  assert.match(await callTool("type", { target: findReference(tree, "Size"), text: "Large" }), /Size Large/);
  assert.match(await callTool("drag", { target: findReference(tree, "Knob"), by: [60, 0] }), /Dragged 60/);
  await callTool("scroll", { target: findReference(tree, "Log"), by: [0, 120] });
  await waitUntil("the log has scrolled", async () => /Scrolled/.test(await callTool("ui_tree")));
  await callTool("resize", { viewport: "700x500" });
  await waitUntil("the viewport is resized", async () => /Width 700/.test(await callTool("ui_tree")));
  await callTool("press", { key: "F2" });
  await waitUntil("animation frames run between steps", async () => /Frames came/.test(await callTool("ui_tree")));
  assert.match(await callTool("click", { target: "#throw" }), /PROBLEM \(error\): Uncaught TypeError/);
  assert.match(await callTool("click", { target: "#overdraw" }), /PROBLEM \(rule\).*never overdrawn/);

  await callTool("mark_checkpoint", { name: "end" });
  assert.match(await callFailingTool("save_scenario", { name: "../out" }), /cannot name a scenario/);
  await callTool("save_scenario", { name: "mine" });
  assert.match(readFileSync(resolvePath("soak/scenarios/mine.jsonl"), "utf8"), /"by":"agent"[^]*"checkpoint":"end"/);
  assert.match(await callFailingTool("save_scenario", { name: "mine" }), /already/);
  await callTool("save_scenario", { name: "mine", replace: true });
  writeFileSync(resolvePath("soak/scenarios/Manual.jsonl"), '{"soakd_scenario": 1, "state": "form"}\n');
  assert.match(await callFailingTool("save_scenario", { name: "manual", replace: true }), /not an agent's/);

  const [chromePid] = listChildPids(serverPid);
  process.kill(-chromePid, "SIGKILL");
  await waitUntil("Chrome has exited", () => !listChildPids(serverPid).length);
  assert.match(await callFailingTool("ui_tree"), /Chrome ended|killed/);
  writeFileSync(resolvePath("soakd.toml"), CONFIG.replace("states.form", "states.form]\n[states.renamed"));
  assert.match(await callTool("open_state", { name: "renamed" }), /"Ready"/);

  writeFileSync(resolvePath("app/form.html"), `<table>${Array.from({ length: 5000 }, (_, row) => `<tr><td>Row ${row}`).join("")}</table><script>balance = 0</script>`);
  assert.match(await callTool("open_state", { name: "renamed" }), /"Row 0"[^]*more than this/);
  await callTool("scroll", { by: [0, 3000] });
  await waitUntil("later rows are listed", async () => !/"Row 0"/.test(await callTool("ui_tree")));

  const abortController = new AbortController();
  const onprogress = () => listChildPids(serverPid).length > 1 && abortController.abort();
  await assert.rejects(callTool("soak", { seconds: 600 }, { signal: abortController.signal, onprogress }));
  await waitUntil("the run's Chromes have exited", () => listChildPids(serverPid).length === 1);
  assert.match(await callFailingTool("wait_for_run"), /cancelled/);
});

test("a config can let an agent approve the screenshot of its checkpoint", async (testContext) => {
  const { callTool, callRunTool, resolvePath } = await connectClient(testContext, `${CONFIG}[agents]\napprove = true\n`);
  await callTool("open_state", { name: "form" });
  assert.match(await callTool("type", { target: "#login input", text: "" }), /Step 1/);
  await callTool("mark_checkpoint", { name: "login", element: "#login" });
  await callTool("save_scenario", { name: "login" });
  const [, name] = /Waiting: (\S+)/.exec(await callRunTool("run_scenario", { name: "login" }));
  assert.ok(!existsSync(join(resolvePath("soak"), "baselines")));
  await callTool("approve_baselines", { names: [name] });
  assert.ok(readdirSync(resolvePath("soak/baselines"), { recursive: true }).some((file) => file.endsWith(".png")));
});
