// Formats measurements as Markdown.

import { computeMedian } from "./statistics.js";

/**
 * The range shows the noise of the measurement.
 * @param {number[]} values
 * @param {number} fractionDigits
 */
export function formatMedianAndRange(values, fractionDigits) {
  const median = computeMedian(values).toFixed(fractionDigits);
  const min = Math.min(...values).toFixed(fractionDigits);
  const max = Math.max(...values).toFixed(fractionDigits);
  return values.length > 1 ? `${median} (${min} to ${max})` : median;
}

/**
 * @param {string[]} header
 * @param {string[][]} rows
 */
export function formatTable(header, rows) {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** @param {boolean} isTargetMet */
export const formatTargetStatus = (isTargetMet) => (isTargetMet ? "met" : "**missed**");
