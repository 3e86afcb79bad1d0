// Measures each feature as each of its inputs grows tenfold. The `diff` suite measures screenshot comparison.

import { createWorkDirectory } from "../support/directories.js";
import { formatTable } from "../support/markdown.js";
import { measureByNodeCount } from "./node-count.js";
import { measureByRunCount } from "./run-count.js";
import { measureByStateCount } from "./state-count.js";
import { measureByStepCount } from "./step-count.js";

const INPUTS = {
  states: { measureSeries: measureByStateCount, sizes: [1, 10, 100] },
  runs: { measureSeries: measureByRunCount, sizes: [50, 500, 5_000] },
  steps: { measureSeries: measureByStepCount, sizes: [100, 1_000] },
  nodes: { measureSeries: measureByNodeCount, sizes: [1_000, 10_000, 100_000] },
};
const TIMEOUT_SECONDS = 600;

/** @param {number} ms */
const formatMs = (ms) => ms.toFixed(ms < 100 ? 1 : 0);

/**
 * @param {import("../options.js").Options} options
 * @param {string} origin
 */
export async function runFeaturesSuite({ inputNames, sizeCount }, origin) {
  const tables = [];
  for (const inputName of inputNames) {
    const { measureSeries, sizes } = INPUTS[inputName];
    const sizeLabels = [];
    /** @type {Map<string, number[]>} */
    const durationsByFeature = new Map();
    for (const size of sizes.slice(0, sizeCount)) {
      const unit = size === 1 ? inputName.slice(0, -1) : inputName;
      const sizeLabel = `${size.toLocaleString("en")} ${unit}`;
      sizeLabels.push(sizeLabel);
      const processOptions = { directory: createWorkDirectory(`features-${inputName}`), timeoutSeconds: TIMEOUT_SECONDS };
      for await (const [feature, ms] of measureSeries(size, processOptions, origin)) {
        console.error(`features: ${sizeLabel}: ${feature}: ${formatMs(ms)} ms`);
        durationsByFeature.set(feature, [...(durationsByFeature.get(feature) ?? []), ms]);
      }
    }
    const rows = Array.from(durationsByFeature, ([feature, durationsMs]) => {
      const growthFactors = durationsMs.slice(1).map((nextMs, index) => nextMs / durationsMs[index]);
      const maxGrowthFactor = growthFactors.length > 0 ? Math.max(...growthFactors).toFixed(1) : "";
      return [feature, ...durationsMs.map(formatMs), maxGrowthFactor];
    });
    tables.push(formatTable(["In ms", ...sizeLabels, "Worst growth for 10x"], rows));
  }
  return tables.join("\n\n");
}
