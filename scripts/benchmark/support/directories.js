// The directories that the benchmark reads and writes.

import { mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

export const REPOSITORY_DIRECTORY = join(import.meta.dirname, "../../..");
export const PAGES_DIRECTORY = join(REPOSITORY_DIRECTORY, "daemon/tests/pages");
export const DEMO_DIRECTORY = join(REPOSITORY_DIRECTORY, "daemon/demo");
export const TARGET_DIRECTORY = resolve(REPOSITORY_DIRECTORY, process.env.CARGO_TARGET_DIR || "target");
export const BENCH_DIRECTORY = join(TARGET_DIRECTORY, "bench");

/**
 * Creates an empty directory. Its contents remain for debugging until the next call with the same `name`.
 * @param {string} name
 */
export function createWorkDirectory(name) {
  const directory = join(BENCH_DIRECTORY, "work", name);
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  return directory;
}
