// Connects the official MCP client to `soakd mcp`, in a temporary copy of a small app.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const PAGES_DIRECTORY = new URL("../../daemon/tests/pages/agents", import.meta.url);

export const CONFIG = `
[app]
serve = "app"
[states.form]
path = "/form.html"
viewports = ["800x600", "700x500"]
observe = { balance = "window.balance" }
rules = [{ name = "never overdrawn", always = "now.balance >= 0" }]
`;

/**
 * Starts the server, and stops it when the test ends.
 * @param {import("node:test").TestContext} testContext
 * @param {string} config
 */
export async function connectClient(testContext, config = CONFIG) {
  const directory = mkdtempSync(join(tmpdir(), "soakd-agent-"));
  cpSync(PAGES_DIRECTORY, join(directory, "app"), { recursive: true });
  writeFileSync(join(directory, "soakd.toml"), config);
  const env = { ...process.env, CI: "" };
  const transport = new StdioClientTransport({ command: process.env.SOAKD, args: ["mcp"], cwd: directory, env });
  const client = new Client({ name: "test", version: "1" });
  const parseErrors = [];
  client.onerror = (error) => {
    if (error instanceof SyntaxError) parseErrors.push(error);
  };
  await client.connect(transport);
  testContext.after(async () => {
    await client.close();
    rmSync(directory, { recursive: true });
    assert.deepEqual(parseErrors, [], "stdout must carry only protocol messages");
  });

  /** Creates a function that calls a tool, asserts that `isError` is `expectsError`, and returns the text. */
  const createCaller = (expectsError) => async (name, toolArguments, options) => {
    const result = await client.callTool({ name, arguments: toolArguments }, options);
    const text = result.content.map((block) => block.text ?? "").join("");
    assert.equal(result.isError, expectsError, `${name}: ${text}`);
    return text;
  };
  const callTool = createCaller(false);

  /** Calls a tool that starts a run, and waits until the run ends. */
  async function callRunTool(name, toolArguments, options) {
    let text = await callTool(name, toolArguments, options);
    while (text.startsWith("Still running")) text = await callTool("wait_for_run");
    return text;
  }

  const resolvePath = (relativePath) => join(directory, relativePath);
  return { client, serverPid: transport.pid, resolvePath, callTool, callRunTool, callFailingTool: createCaller(true) };
}

/**
 * Returns the reference of the first control named `name` that follows `precedingText`.
 * @param {string} uiTree
 * @param {string} name
 */
export function findReference(uiTree, name, precedingText = "") {
  const match = new RegExp(`\\[(e\\d+)\\] \\w+ "${name}"`).exec(uiTree.slice(uiTree.indexOf(precedingText)));
  assert.ok(match, `no control named "${name}" is in ${uiTree}`);
  return match[1];
}
