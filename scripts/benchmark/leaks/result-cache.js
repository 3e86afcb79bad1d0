// Caches results between invocations, in one file per tool and page.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BENCH_DIRECTORY } from "../support/directories.js";

/** @import { CorpusPage } from "./corpus.js" */
/** @import { LeakDetector } from "./detectors.js" */

/**
 * @typedef {object} DetectionResult
 * @property {"leak" | "clean" | "error" | "timeout"} outcome
 * @property {number} seconds
 * @property {string} [errorMessage]
 */

/** A result is valid only for the tool version, machine, page source and loop that produced it. */
export class ResultCache {
  #machineDescription;

  /** @param {string} machineDescription */
  constructor(machineDescription) {
    this.#machineDescription = machineDescription;
  }

  /**
   * @param {LeakDetector} detector
   * @param {CorpusPage} page
   * @returns {DetectionResult | undefined}
   */
  get(detector, page) {
    const path = getResultPath(detector, page);
    if (!existsSync(path)) return undefined;
    const { inputHash, result } = JSON.parse(readFileSync(path, "utf8"));
    return inputHash === this.#hashInputs(detector, page) ? result : undefined;
  }

  /**
   * @param {LeakDetector} detector
   * @param {CorpusPage} page
   * @param {DetectionResult} result
   */
  set(detector, page, result) {
    const path = getResultPath(detector, page);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify({ inputHash: this.#hashInputs(detector, page), result }));
  }

  /**
   * @param {LeakDetector} detector
   * @param {CorpusPage} page
   */
  delete(detector, page) {
    rmSync(getResultPath(detector, page), { force: true });
  }

  /**
   * @param {LeakDetector} detector
   * @param {CorpusPage} page
   */
  #hashInputs(detector, page) {
    const inputs = [detector.getVersion(), this.#machineDescription, page.html, page.loopSteps];
    return createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
  }
}

/**
 * Returns a relative path that identifies the detector and the page.
 * @param {LeakDetector} detector
 * @param {CorpusPage} page
 */
export const getResultName = (detector, page) => join(detector.name, page.path.replace(/[^\w.-]/g, "_"));

/**
 * @param {LeakDetector} detector
 * @param {CorpusPage} page
 */
const getResultPath = (detector, page) => join(BENCH_DIRECTORY, "results", `${getResultName(detector, page)}.json`);
