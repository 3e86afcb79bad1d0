/**
 * @typedef {object} LeakCheck
 * @property {Record<string, number>} minGrowthRates For each metric, the growth per iteration that counts as a leak.
 * @property {number[]} sampleIterations The iteration counts at which the metrics are sampled.
 * @property {number} stepDelayMs The page time that passes after each step.
 */

/**
 * Repeats `loopSteps` until the metrics stop growing. Fails if they still grow at the last sample, by which time a
 * bounded cache would be full.
 * @param {App} app
 * @param {LeakCheck} leakCheck
 * @param {(() => Promise<unknown>)[]} loopSteps
 */
async function expectNoLeak(app, { minGrowthRates, sampleIterations, stepDelayMs }, loopSteps) {
  const session = await app.page.context().newCDPSession(app.page);
  await session.send("Runtime.enable");
  // A growth rate needs two samples.
  const maxIterations = Math.max(Number(process.env.SOAKD_REPEATS) || Infinity, sampleIterations[1]);

  // A step may depend on the end of the previous iteration, so failures are ignored in this warm-up iteration.
  for (const step of loopSteps) {
    const hasSucceeded = await step().then(() => true, () => false);
    if (hasSucceeded) await advanceClock(app, stepDelayMs);
  }

  let iterationCount = 0;
  /** @type {string[]} */
  let growingMetrics = [];
  /** @type {Record<string, number> | undefined} */
  let latestSample;
  for (const sampleIteration of sampleIterations.filter((iteration) => iteration <= maxIterations)) {
    const iterationsSinceSample = sampleIteration - iterationCount;
    for (; iterationCount < sampleIteration; iterationCount++) {
      for (const step of loopSteps) {
        await step();
        await advanceClock(app, stepDelayMs);
      }
    }
    const previousSample = latestSample;
    const sample = await sampleMetrics(app, session);
    latestSample = sample;
    if (!previousSample) continue;
    growingMetrics = Object.entries(minGrowthRates).flatMap(([metric, minGrowthRate]) => {
      const growthRate = ((sample[metric] ?? 0) - (previousSample[metric] ?? 0)) / iterationsSinceSample;
      return growthRate >= minGrowthRate ? [`${metric}: ${Number(growthRate.toFixed(1))} per iteration`] : [];
    });
    if (growingMetrics.length === 0) break;
  }
  expect(growingMetrics, `Metrics that still grow after ${iterationCount} iterations`).toEqual([]);
}

/**
 * @param {App} app
 * @param {import("@playwright/test").CDPSession} session
 * @returns {Promise<Record<string, number>>}
 */
async function sampleMetrics(app, session) {
  // Pending timers, animations, console entries and garbage all retain memory that is not leaked.
  await advanceClock(app, 60_000, 5);
  await app.page.evaluate(() => {
    for (const animation of document.getAnimations()) {
      if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
    }
  });
  await app.waitUntilSettled();
  await session.send("Runtime.discardConsoleEntries");
  await session.send("HeapProfiler.collectGarbage");

  const { nodes, documents, jsEventListeners: listeners } = await session.send("Memory.getDOMCounters");
  const { usedSize: heap, backingStorageSize: buffers } = await session.send("Runtime.getHeapUsage");
  /** @type {Record<string, number>} */
  const sample = { nodes, documents, listeners, heap, buffers };
  for (const frame of app.page.frames()) {
    /** @type {Record<string, number>} */
    const resourceCounts = await frame.evaluate("globalThis.soakdCountResources?.() ?? {}");
    for (const [metric, count] of Object.entries(resourceCounts)) sample[metric] = (sample[metric] ?? 0) + count;
  }
  return sample;
}
