// Audio output: one long-lived AudioContext and a fixed set of voices, so that playing creates no nodes.

import { getFrequency } from "./music.js";

const VOICE_COUNT = 8;
const PEAK_GAIN = 0.03;

export class Synth {
  #context = new AudioContext();
  #voices = Array.from({ length: VOICE_COUNT }, () => {
    const oscillator = new OscillatorNode(this.#context, { type: "triangle" });
    const amplifier = new GainNode(this.#context, { gain: 0 });
    oscillator.connect(amplifier).connect(this.#context.destination);
    oscillator.start();
    return { pitch: oscillator.frequency, gain: amplifier.gain };
  });
  #nextVoice = 0;

  constructor() {
    // Opening the device is slow, so it is done at load and not at the first Play.
    this.suspend();
  }

  get isRunning() {
    return this.#context.state === "running";
  }

  resume() {
    void this.#context.resume();
  }

  suspend() {
    for (const { gain } of this.#voices) gain.cancelScheduledValues(0).value = 0;
    void this.#context.suspend();
  }

  /**
   * @param {number} pitch
   * @param {number} delay In seconds.
   * @param {number} duration In seconds.
   */
  playNote(pitch, delay, duration) {
    // While the context is suspended, scheduled changes would accumulate.
    if (!this.isRunning) return;
    const voice = this.#voices[this.#nextVoice];
    const start = this.#context.currentTime + delay;
    this.#nextVoice = (this.#nextVoice + 1) % VOICE_COUNT;
    voice.pitch.setValueAtTime(getFrequency(pitch), start);
    voice.gain.cancelScheduledValues(start).setTargetAtTime(PEAK_GAIN, start, 0.004).setTargetAtTime(0, start + 0.02, duration / 3);
  }
}
