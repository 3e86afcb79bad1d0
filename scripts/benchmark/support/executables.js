// The paths of this workspace's executables. Each comes from an environment variable, or from a release build.

import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { REPOSITORY_DIRECTORY, TARGET_DIRECTORY } from "./directories.js";

export const getSoakdPath = createPathGetter("SOAKD", "soakd", ["--bin", "soakd"]);
export const getMonthExamplePath = createPathGetter("MONTH", "examples/month", ["--example", "month"]);
export const getBaselineBenchmarkPath = createPathGetter("BASELINE_BENCHMARK", "examples/baseline_benchmark", [
  "--example",
  "baseline_benchmark",
]);

/**
 * The getter builds the executable on its first call, unless the environment variable is set.
 * @param {string} variableName
 * @param {string} artifactPath Relative to target/release.
 * @param {string[]} cargoTargetArgs
 */
function createPathGetter(variableName, artifactPath, cargoTargetArgs) {
  const buildExecutable = () => {
    // `--workspace` gives every executable the same features, so dependencies compile once.
    const args = ["build", "--release", "--workspace", ...cargoTargetArgs];
    execFileSync("cargo", args, { cwd: REPOSITORY_DIRECTORY, stdio: [0, 2, 2] });
    return join(TARGET_DIRECTORY, "release", artifactPath);
  };
  const configuredPath = process.env[variableName];
  let path = configuredPath ? resolve(configuredPath) : undefined;
  return () => (path ??= buildExecutable());
}
