// The type that the suite shares with the measurements of each input.

/**
 * Measures features at one size of an input. Yields each feature's label and its duration in milliseconds.
 * @typedef {(size: number, options: import("../support/process.js").ProcessOptions, origin: string)
 *   => AsyncGenerator<[string, number]>} MeasureSeries
 */

export {};
