/* Generated from probes/page/direct/main.js by `node scripts/lint/bundle.js`. Do not edit. */
(function () {
"use strict";
// probes/page/direct/main.js
var BRIDGE_SCHEMA = "direct.browser-bridge/v2";
var PROBE_SCHEMA = "direct.probe/v1";
function getBridge() {
  return (
    /** @type {any} */
    window.__direct
  );
}
function areAllZero(counters) {
  return Object.values(counters).every((count) => count === 0);
}
function readDirectIdentity() {
  const bridge = getBridge();
  return bridge?.schema === BRIDGE_SCHEMA ? [bridge.manifest?.active, bridge.manifest?.catalogHash] : null;
}
function readDirectProbe() {
  try {
    const { schema, activationHash, generation, revision, activity, pending, violations, isQuiescent } = getBridge().snapshot();
    const { active, started, settled } = activity;
    const counts = [generation, revision, active, started, settled, ...Object.values({ ...pending, ...violations })];
    const isValid = schema === PROBE_SCHEMA && activationHash === getBridge().manifest.active.activationHash && counts.every((count) => Number.isSafeInteger(count) && count >= 0) && active === started - settled && started + settled <= revision && generation <= revision + 1 && isQuiescent === (active === 0 && areAllZero(pending));
    const problem = isValid ? null : `the snapshot does not conform to ${PROBE_SCHEMA}`;
    return { problem, generation, revision, activity, pending, violations, isQuiescent };
  } catch (error) {
    return { problem: String(error) };
  }
}
function hasNoDirectViolations(probe) {
  return areAllZero(probe.violations ?? {});
}
function isDirectSettled(probe, previousProbe) {
  return probe.isQuiescent && JSON.stringify(probe) === JSON.stringify(previousProbe);
}
return {
  hasNoDirectViolations,
  isDirectSettled,
  readDirectIdentity,
  readDirectProbe
};
})
