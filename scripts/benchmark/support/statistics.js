// Times operations and computes medians.

/** @param {number[]} values */
export function computeMedian(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** @param {() => Promise<unknown>} operation */
export async function measureMs(operation) {
  const startTime = performance.now();
  await operation();
  return performance.now() - startTime;
}

/**
 * @param {number} roundCount
 * @param {() => Promise<unknown>} operation
 */
export async function measureMedianMs(roundCount, operation) {
  const durationsMs = [];
  for (let round = 0; round < roundCount; round++) durationsMs.push(await measureMs(operation));
  return computeMedian(durationsMs);
}
