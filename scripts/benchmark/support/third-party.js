// Installs other tools and apps at pinned versions. Each has its own directory, which isolates its dependencies.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { BENCH_DIRECTORY } from "./directories.js";

/** The first dependency of each entry is its main package. */
const DEPENDENCIES = {
  "bombadil": { "@antithesishq/bombadil": "0.7.0" },
  "element-plus": { "element-plus": "2.14.9", vue: "3.5.49" },
  "fuite": { fuite: "5.0.9" },
  "memlab": { memlab: "2.0.7" },
  "odiff": { "odiff-bin": "4.5.1" },
  "playwright": { "@playwright/test": "1.66.1" },
  "playwright-soak-test": { "playwright-soak-test": "0.1.0", "@playwright/test": "1.66.1" },
  "swagger-ui": { "swagger-ui-dist": "5.36.0" },
};

/** @typedef {keyof typeof DEPENDENCIES} PackageName */

/** @param {PackageName} packageName */
const getInstallDirectory = (packageName) => join(BENCH_DIRECTORY, "third-party", packageName);

/** @param {PackageName} packageName */
export const getPackageVersion = (packageName) => Object.values(DEPENDENCIES[packageName])[0];

/** @param {PackageName} packageName */
export const createPackageRequire = (packageName) =>
  createRequire(join(getInstallDirectory(packageName), "package.json"));

/**
 * @param {PackageName} packageName
 * @param {string} executableName
 */
export const getPackageExecutable = (packageName, executableName) =>
  join(getInstallDirectory(packageName), "node_modules/.bin", executableName);

/** @param {PackageName} packageName */
export function installPackage(packageName) {
  const directory = getInstallDirectory(packageName);
  const manifest = JSON.stringify({ private: true, dependencies: DEPENDENCIES[packageName] });
  const installedManifestPath = join(directory, "installed.json");
  if (existsSync(installedManifestPath) && readFileSync(installedManifestPath, "utf8") === manifest) return;

  console.error(`installing ${packageName} ${getPackageVersion(packageName)}`);
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "package.json"), manifest);
  // The packages' install scripts would download browsers.
  execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: directory, stdio: [0, 2, 2] });
  writeFileSync(installedManifestPath, manifest);
}
