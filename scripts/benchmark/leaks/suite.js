// Compares soakd, which gets only a URL, with leak detectors that also get the page's loop.

import { createWorkDirectory } from "../support/directories.js";
import { describeMachine } from "../support/machine.js";
import { TimeoutError } from "../support/process.js";
import { readCorpus } from "./corpus.js";
import { LEAK_DETECTORS } from "./detectors.js";
import { ResultCache, getResultName } from "./result-cache.js";
import { formatScoreTable, formatVerdictTable } from "./tables.js";

/**
 * @param {import("../options.js").Options} options
 * @param {string} origin
 */
export async function runLeaksSuite({ toolNames, pagePattern, timeoutSeconds, clearsCache }, origin) {
  const pages = readCorpus(pagePattern);
  const cache = new ResultCache(describeMachine());
  const selectedDetectors = LEAK_DETECTORS.filter((detector) => toolNames.includes(detector.name));
  // All results are deleted before the first run, so that an interruption leaves no stale result.
  if (clearsCache) {
    for (const detector of selectedDetectors) {
      for (const page of pages) cache.delete(detector, page);
    }
  }

  for (const detector of selectedDetectors) {
    const uncachedPages = pages.filter((page) => !cache.get(detector, page));
    for (const page of uncachedPages) {
      detector.install();
      const result = await runDetector(detector, page, origin, timeoutSeconds);
      cache.set(detector, page, result);
      console.error(`leaks: ${detector.name} on ${page.path}: ${result.outcome} ${result.errorMessage ?? ""}`.trimEnd());
    }
  }

  const toolResults = LEAK_DETECTORS.map((detector) => ({
    title: detector.title,
    results: pages.map((page) => cache.get(detector, page)),
  })).filter(({ results }) => results.some(Boolean));
  return [
    "soakd gets the URL and `--for 5s`. The others also get the page's loop, and use their default settings.",
    formatScoreTable(pages, toolResults),
    formatVerdictTable(pages, toolResults),
  ].join("\n\n");
}

/**
 * @param {import("./detectors.js").LeakDetector} detector
 * @param {import("./corpus.js").CorpusPage} page
 * @param {string} origin
 * @param {number} timeoutSeconds
 * @returns {Promise<import("./result-cache.js").DetectionResult>}
 */
async function runDetector(detector, page, origin, timeoutSeconds) {
  const directory = createWorkDirectory(getResultName(detector, page));
  const job = { url: `${origin}/${page.path}`, loopSteps: page.loopSteps, directory };
  const startTime = performance.now();
  const getElapsedSeconds = () => (performance.now() - startTime) / 1000;
  try {
    const hasLeak = await detector.detectLeak(job, timeoutSeconds);
    return { outcome: hasLeak ? "leak" : "clean", seconds: getElapsedSeconds() };
  } catch (error) {
    const outcome = error instanceof TimeoutError ? "timeout" : "error";
    return { outcome, seconds: getElapsedSeconds(), errorMessage: String(error) };
  }
}
