// Measures memory and disk usage.

import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const SAMPLE_INTERVAL_MS = 100;

/** Samples the peak resident memory of one process, without its children. It collects samples only on Linux. */
export class PeakMemorySampler {
  /** @type {{ timestampMs: number, peakBytes: number }[]} */
  #samples = [];

  /** @param {number} pid */
  startSampling(pid) {
    const timer = setInterval(() => {
      const peakBytes = readPeakResidentBytes(pid);
      if (peakBytes === undefined) clearInterval(timer);
      else this.#samples.push({ timestampMs: Date.now(), peakBytes });
    }, SAMPLE_INTERVAL_MS);
  }

  /**
   * The kernel keeps the high-water mark, so the first sample after `timestampMs` includes every earlier peak.
   * @param {number} timestampMs
   */
  getPeakBytesUntil(timestampMs) {
    const sample = this.#samples.find((candidate) => candidate.timestampMs >= timestampMs) ?? this.#samples.at(-1);
    return sample?.peakBytes;
  }
}

/** @param {number} pid */
function readPeakResidentBytes(pid) {
  try {
    const match = readFileSync(`/proc/${pid}/status`, "utf8").match(/^VmHWM:\s*(\d+) kB/m);
    return match ? Number(match[1]) * 1024 : undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} directory */
export function measureDirectoryBytes(directory) {
  return readdirSync(directory, { recursive: true, encoding: "utf8" })
    .map((relativePath) => statSync(join(directory, relativePath)))
    .reduce((totalBytes, stats) => totalBytes + (stats.isFile() ? stats.size : 0), 0);
}
