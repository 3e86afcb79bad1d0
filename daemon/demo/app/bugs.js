// The bugs that `?bug=NAME` enables. Search for `isBugEnabled(` to see each one.

/**
 * @typedef {"leak" | "lost-note" | "uncounted-edit" | "double-count" | "overlap" | "stuck-key" | "wrong-tempo"
 *   | "renamed-id" | "noisy-tempo" | "empty-undo" | "double-tick" | "resubscribe" | "second-clock"
 *   | "leftover-tick" | "slow-start"} Bug
 */

const enabledBug = new URLSearchParams(location.search).get("bug");

/** @param {Bug} bug */
export const isBugEnabled = (bug) => bug === enabledBug;
