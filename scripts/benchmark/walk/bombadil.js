// Measures Bombadil's step rate from its trace.

import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createWorkDirectory } from "../support/directories.js";
import { SANDBOX_FLAGS } from "../support/machine.js";
import { runProcess } from "../support/process.js";
import { getPackageExecutable } from "../support/third-party.js";

/**
 * Returns steps per second between the first entry of the trace and its last step, which excludes startup and shutdown.
 * @param {string} url
 * @param {number} walkSeconds
 */
export async function measureBombadilRate(url, walkSeconds) {
  const directory = createWorkDirectory("bombadil");
  copyFileSync(new URL("bombadil-clicks.js", import.meta.url), join(directory, "clicks.js"));
  const flags = ["--headless", ...SANDBOX_FLAGS, "--time-limit", `${walkSeconds}s`, "--output-path", "out"];
  await runProcess(getPackageExecutable("bombadil", "bombadil"), ["browser", "test", ...flags, url, "clicks.js"], {
    directory,
    timeoutSeconds: walkSeconds + 60,
  });

  const traceLines = readFileSync(join(directory, "out/trace.jsonl"), "utf8").trim().split("\n");
  /** @type {{ timestamp: number, action: object | null }[]} */
  const [firstEntry, ...otherEntries] = traceLines.map((line) => JSON.parse(line));
  const steps = otherEntries.filter((entry) => entry.action);
  if (steps.length === 0) throw new Error(`Bombadil executed no step; see ${directory}`);
  const elapsedMicroseconds = steps[steps.length - 1].timestamp - firstEntry.timestamp;
  return steps.length / (elapsedMicroseconds / 1e6);
}
