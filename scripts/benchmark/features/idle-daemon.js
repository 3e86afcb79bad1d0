// Starts `soakd watch` on an unavailable app, so that no run competes with the measurement or adds to the history.

import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runSoakd } from "../support/soakd.js";

/**
 * @param {string} directory
 * @param {string} appUrl
 * @param {string[]} stateNames
 */
export function writeStatesConfig(directory, appUrl, stateNames) {
  const statesToml = stateNames.map((name) => `[states.${JSON.stringify(name)}]\n`).join("");
  const config = `app.url = "${appUrl}"\ndefaults.viewports = ["1024x768"]\n${statesToml}`;
  writeFileSync(join(directory, "soakd.toml"), config);
}

/**
 * @param {string[]} stateNames
 * @param {import("../support/process.js").ProcessOptions} options
 */
export async function startIdleDaemon(stateNames, options) {
  const appServer = createServer((_, response) => response.writeHead(503).end()).unref();
  await once(appServer.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (appServer.address());
  writeStatesConfig(options.directory, `http://127.0.0.1:${port}`, stateNames);
  const dashboardUrlPath = join(options.directory, ".soakd/dashboard.url");
  rmSync(dashboardUrlPath, { force: true });

  let daemonPid = 0;
  let dashboardUrl = "";
  const startTime = performance.now();
  const exitPromise = runSoakd(["watch", "--listen", "127.0.0.1:0"], {
    ...options,
    // The simulated history has unsent notifications.
    env: { SOAKD_WEBHOOK: "" },
    onSpawn: (pid) => (daemonPid = pid),
  });
  const earlyExitPromise = exitPromise.then(() => {
    throw new Error(`soakd watch exited before its dashboard started; see ${options.directory}`);
  });
  while (!dashboardUrl.endsWith("\n")) {
    await Promise.race([sleep(1), earlyExitPromise]);
    if (existsSync(dashboardUrlPath)) dashboardUrl = readFileSync(dashboardUrlPath, "utf8");
  }
  return {
    startupMs: performance.now() - startTime,
    /** @param {string} path */
    async fetchPage(path) {
      const response = await fetch(new URL(path, dashboardUrl));
      if (!response.ok) throw new Error(`the dashboard responded to ${path} with status ${response.status}`);
      return response.text();
    },
    async stop() {
      process.kill(daemonPid, "SIGTERM");
      await exitPromise;
      appServer.close();
    },
  };
}
