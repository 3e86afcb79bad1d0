// Polling and random delays.

import { setTimeout as sleep } from "node:timers/promises";

/** Ends a suite whose daemon hangs. */
const DEFAULT_TIMEOUT_MS = 300_000;
const POLL_INTERVAL_MS = 100;

/**
 * Polls until `poll` returns a truthy value. Throws after `timeoutMs`.
 * @template T
 * @param {string} description
 * @param {() => T | Promise<T>} poll
 * @returns {Promise<NonNullable<T>>} The truthy value.
 */
export async function waitUntil(description, poll, timeoutMs = DEFAULT_TIMEOUT_MS) {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const value = await poll();
    if (value) return value;
    await sleep(POLL_INTERVAL_MS);
  }
  throw new Error(`timed out after ${timeoutMs} ms waiting until ${description}`);
}

/** @param {number} maxMs */
export const sleepRandomly = (maxMs) => sleep(Math.random() * maxMs);
