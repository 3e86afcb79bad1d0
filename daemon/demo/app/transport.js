// Plays the score in a loop, and dispatches `change` whenever its position or status changes.

import { isBugEnabled } from "./bugs.js";
import { Clock, TICK_MS } from "./clock.js";
import { getSecondsPerStep } from "./music.js";
import { Synth } from "./synth.js";

const LEAD_IN_MS = isBugEnabled("slow-start") ? 400 : 0;
/** Notes play this many seconds after their step, which hides the timer's jitter. */
const SCHEDULING_DELAY_SECONDS = (2 * TICK_MS) / 1000;

export class Transport extends EventTarget {
  /** @type {"idle" | "starting" | "playing"} */
  status = "idle";
  /** In steps, with a fraction. */
  position = 0;
  #editor;
  #clock = new Clock();
  #synth = new Synth();
  #playRequestTime = 0;
  #lastTickTime = 0;
  /** @type {number | null} From Play to the first loop point. */
  #latencyMs = null;

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    super();
    this.#editor = editor;
  }

  /** Starts from the beginning, even while playing. */
  play() {
    this.#playRequestTime = performance.now();
    this.#synth.resume();
    this.#clock.start(this.#advance);
    if (isBugEnabled("second-clock")) setInterval(() => this.#dispatchChange(), 100);
    this.#rewind("starting");
  }

  stop() {
    this.#clock.stop();
    this.#synth.suspend();
    this.#rewind("idle");
  }

  /** What soakd's transport checks read. */
  snapshot() {
    return {
      status: this.status,
      wantsToPlay: this.status !== "idle",
      activeTicks: this.#clock.timers.length,
      subscriptions: this.#clock.subscribers.length,
      audioRunning: this.#synth.isRunning,
      latencyMs: this.#latencyMs,
    };
  }

  /** @param {"idle" | "starting"} status */
  #rewind(status) {
    this.status = status;
    this.position = 0;
    this.#latencyMs = null;
    this.#dispatchChange();
  }

  #advance = () => {
    const now = performance.now();
    if (this.status === "starting") {
      if (now - this.#playRequestTime < LEAD_IN_MS) return;
      this.status = "playing";
      this.#latencyMs = now - this.#playRequestTime;
      this.#playStep();
    } else {
      const { tempo, steps } = this.#editor;
      const step = Math.floor(this.position);
      this.position = (this.position + (now - this.#lastTickTime) / 1000 / getSecondsPerStep(tempo)) % steps;
      if (Math.floor(this.position) !== step) this.#playStep();
    }
    this.#lastTickTime = now;
    this.#dispatchChange();
  };

  #playStep() {
    const seconds = getSecondsPerStep(this.#editor.tempo);
    const delay = Math.max(0, SCHEDULING_DELAY_SECONDS - (this.position % 1) * seconds);
    for (const { pitch, start, length } of this.#editor.notes) {
      if (start === Math.floor(this.position)) this.#synth.playNote(pitch, delay, length * seconds);
    }
  }

  #dispatchChange() {
    this.dispatchEvent(new Event("change"));
  }
}
