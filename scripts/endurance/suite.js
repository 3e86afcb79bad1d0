// The interface between the runner and its suites.

/**
 * @typedef {object} Options
 * @property {number} kills The number of kills in each suite that kills processes.
 * @property {number} minutes The duration of the `steady` suite.
 * @property {number} runs The number of runs in the simulated month.
 * @property {boolean} isShort Whether `--short` was given.
 */

/**
 * Records whether a requirement is met.
 * @callback ReportCheck
 * @param {boolean} hasPassed
 * @param {string} description The requirement, with the measured values.
 * @returns {void}
 */

/**
 * @callback Suite
 * @param {import("./temp-project.js").TempProject} project
 * @param {Options} options
 * @param {ReportCheck} reportCheck
 * @returns {Promise<void>}
 */

export {};
