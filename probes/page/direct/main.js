// The functions that the rules of a Direct state call. None throws: a missing or invalid bridge is a finding, not a
// config error.

const BRIDGE_SCHEMA = "direct.browser-bridge/v2";
const PROBE_SCHEMA = "direct.probe/v1";

function getBridge() {
  return /** @type {any} */ (window).__direct;
}

/** @param {object} counters */
function areAllZero(counters) {
  return Object.values(counters).every((count) => count === 0);
}

/** Returns the active scenario and the catalog hash, or null if the page has no supported bridge. */
export function readDirectIdentity() {
  const bridge = getBridge();
  return bridge?.schema === BRIDGE_SCHEMA ? [bridge.manifest?.active, bridge.manifest?.catalogHash] : null;
}

/** Returns Direct's probe without its diagnostics. `problem` is null if the probe is valid. */
export function readDirectProbe() {
  try {
    const { schema, activationHash, generation, revision, activity, pending, violations, isQuiescent } = getBridge().snapshot();
    const { active, started, settled } = activity;
    const counts = [generation, revision, active, started, settled, ...Object.values({ ...pending, ...violations })];
    const isValid =
      schema === PROBE_SCHEMA &&
      activationHash === getBridge().manifest.active.activationHash &&
      counts.every((count) => Number.isSafeInteger(count) && count >= 0) &&
      active === started - settled &&
      started + settled <= revision &&
      generation <= revision + 1 &&
      isQuiescent === (active === 0 && areAllZero(pending));
    const problem = isValid ? null : `the snapshot does not conform to ${PROBE_SCHEMA}`;
    return { problem, generation, revision, activity, pending, violations, isQuiescent };
  } catch (error) {
    return { problem: String(error) };
  }
}

/** @param {any} probe */
export function hasNoDirectViolations(probe) {
  return areAllZero(probe.violations ?? {});
}

/**
 * Requires two equal snapshots, because work may be about to start after one quiescent snapshot.
 * @param {any} probe
 * @param {any} previousProbe
 */
export function isDirectSettled(probe, previousProbe) {
  return probe.isQuiescent && JSON.stringify(probe) === JSON.stringify(previousProbe);
}
