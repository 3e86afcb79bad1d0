// The app's only timer, and its subscribers.

import { isBugEnabled } from "./bugs.js";

export const TICK_MS = 20;

export class Clock {
  /** @type {number[]} */
  timers = [];
  /** @type {(() => void)[]} */
  subscribers = [];

  /** @param {() => void} subscriber */
  start(subscriber) {
    if (!this.subscribers.includes(subscriber) || isBugEnabled("resubscribe")) this.subscribers.push(subscriber);
    if (this.timers.length === 0 || isBugEnabled("double-tick")) this.timers.push(setInterval(() => this.#tick(), TICK_MS));
  }

  stop() {
    this.subscribers = [];
    if (isBugEnabled("leftover-tick")) return;
    for (const timer of this.timers.splice(0)) clearInterval(timer);
  }

  #tick() {
    for (const subscriber of this.subscribers) subscriber();
  }
}
