// Finds the browser that all tools use, and describes the machine.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename, delimiter, resolve } from "node:path";

// Headless shells have priority, as in soakd.
const BROWSER_NAMES = [
  "chrome-headless-shell",
  "chromium-headless-shell",
  "headless_shell",
  "google-chrome",
  "chromium",
  "chromium-browser",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** Chrome's sandbox does not start as root. */
export const SANDBOX_FLAGS = process.getuid?.() === 0 ? ["--no-sandbox"] : [];

export function findChrome() {
  const configuredName = process.env.SOAKD_CHROME || process.env.CHROME;
  const searchDirectories = (process.env.PATH ?? "").split(delimiter);
  const path = (configuredName ? [configuredName] : BROWSER_NAMES)
    .flatMap((name) => (name.includes("/") ? [resolve(name)] : searchDirectories.map((parent) => resolve(parent, name))))
    .find((candidatePath) => existsSync(candidatePath));
  if (!path) throw new Error(`${configuredName ?? "Chrome"} was not found; set SOAKD_CHROME to the browser's path`);
  return path;
}

/** Returns the environment variables that select the browser in soakd, Bombadil and Puppeteer. */
export function getChromeEnvironment() {
  const path = findChrome();
  return { SOAKD_CHROME: path, CHROME: path, PUPPETEER_EXECUTABLE_PATH: path };
}

function getChromeVersion() {
  return execFileSync(findChrome(), ["--version"], { encoding: "utf8", stdio: "pipe" }).trim();
}

export function describeMachine() {
  const processor = `${cpus()[0]?.model.trim() ?? "unknown processor"}, ${availableParallelism()} cores`;
  return `${getChromeVersion()} (${basename(findChrome())}); ${processor}; ${process.platform} ${process.arch}.`;
}
