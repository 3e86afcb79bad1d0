// Records the time of each step of a walk. A trail has no timestamps, but each line is written just before its input is sent.

import { existsSync, readFileSync, statSync, watch } from "node:fs";

const POLL_INTERVAL_MS = 10;

/**
 * Watches a trail file, which may not exist yet.
 * @param {string} trailPath
 * @returns {() => number[]} Stops watching, and returns each step's timestamp in milliseconds.
 */
export function recordStepTimestamps(trailPath) {
  /** @type {{ timestampMs: number, fileSize: number }[]} */
  const samples = [];
  const abortController = new AbortController();
  const recordSample = () => samples.push({ timestampMs: performance.now(), fileSize: statSync(trailPath).size });
  const pollTimer = setInterval(() => {
    if (!existsSync(trailPath)) return;
    clearInterval(pollTimer);
    watch(trailPath, { signal: abortController.signal }, recordSample);
  }, POLL_INTERVAL_MS).unref();

  return () => {
    recordSample();
    abortController.abort();
    let lineEndOffset = 0;
    let sampleIndex = 0;
    const lines = readFileSync(trailPath, "utf8").trimEnd().split("\n");
    const lineTimestamps = lines.map((line) => {
      lineEndOffset += Buffer.byteLength(line) + 1;
      while (samples[sampleIndex].fileSize < lineEndOffset) sampleIndex++;
      return samples[sampleIndex].timestampMs;
    });
    // The first line is the header.
    return lineTimestamps.slice(1);
  };
}
