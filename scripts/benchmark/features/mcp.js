// Measures MCP tool calls as the client observes them.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { getSoakdPath } from "../support/executables.js";
import { getChromeEnvironment } from "../support/machine.js";
import { measureMedianMs } from "../support/statistics.js";

const ROUND_COUNT = 5;
const TOOL_CALLS = [
  { name: "open_state", arguments: { name: "table" } },
  { name: "ui_tree", arguments: {} },
  { name: "screenshot", arguments: {} },
  { name: "press", arguments: { key: "Tab" } },
];

/**
 * @param {string} projectDirectory
 * @returns {AsyncGenerator<[string, number]>}
 */
export async function* measureMcpCalls(projectDirectory) {
  const env = { ...process.env, ...getChromeEnvironment() };
  const server = spawn(getSoakdPath(), ["mcp"], { cwd: projectDirectory, env, stdio: ["pipe", "pipe", "inherit"] });
  const responseLines = createInterface(server.stdout)[Symbol.asyncIterator]();
  let requestId = 0;

  /** @param {object} message */
  const sendMessage = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  /**
   * @param {string} method
   * @param {object} params
   */
  async function callMethod(method, params) {
    sendMessage({ id: ++requestId, method, params });
    const { value: responseLine } = await responseLines.next();
    const { result } = JSON.parse(responseLine ?? "{}");
    if (!result || result.isError) throw new Error(`${method} ${JSON.stringify(params)} failed: ${responseLine}`);
  }

  try {
    const clientInfo = { name: "bench", version: "1" };
    await callMethod("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    sendMessage({ method: "notifications/initialized" });
    for (const toolCall of TOOL_CALLS) {
      yield [`MCP \`${toolCall.name}\``, await measureMedianMs(ROUND_COUNT, () => callMethod("tools/call", toolCall))];
    }
  } finally {
    server.stdin.end();
    await once(server, "exit");
  }
}
