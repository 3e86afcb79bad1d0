// Builds the executables that the suites run.

import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";

export const REPOSITORY_ROOT = join(import.meta.dirname, "../..");

/**
 * Builds soakd and the examples. Examples enable the dev-dependencies' features, so a debug build reuses the tests'.
 * @param {boolean} isDebug
 * @returns {string} The output directory.
 */
export function buildWorkspace(isDebug) {
  const cargoArguments = ["build", "--workspace", "--bins", "--examples", "--profile", isDebug ? "dev" : "release"];
  execFileSync("cargo", cargoArguments, { cwd: REPOSITORY_ROOT, stdio: "inherit" });
  return resolve(REPOSITORY_ROOT, process.env.CARGO_TARGET_DIR ?? "target", isDebug ? "debug" : "release");
}
