// Pitch and time. A pitch is a MIDI number, and a step is an eighth note.

/** @typedef {Readonly<{ id: number, pitch: number, start: number, length: number }>} Note */

export const MIN_PITCH = 48;
export const MAX_PITCH = 72;
export const STEPS_PER_BAR = 8;
const STEPS_PER_BEAT = 2;
const PITCH_CLASS_NAMES = ["C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B"];

/** From the top row down. */
export const PITCHES = Array.from({ length: MAX_PITCH - MIN_PITCH + 1 }, (_, row) => MAX_PITCH - row);

/** @param {number} pitch */
export const getPitchName = (pitch) => `${PITCH_CLASS_NAMES[pitch % 12]}${Math.floor(pitch / 12) - 1}`;

/** @param {number} pitch */
export const isSharp = (pitch) => PITCH_CLASS_NAMES[pitch % 12].length > 1;

/** @param {number} pitch */
export const getFrequency = (pitch) => 440 * 2 ** ((pitch - 69) / 12);

/**
 * Low notes are blue and high ones coral.
 * @param {number} pitch
 */
export const getHue = (pitch) => 225 + (pitch - MIN_PITCH) * 7;

/** @param {number} tempo */
export const getSecondsPerStep = (tempo) => 60 / tempo / STEPS_PER_BEAT;

/** @param {number} step */
export const formatPosition = (step) =>
  `${Math.floor(step / STEPS_PER_BAR) + 1}.${Math.floor((step % STEPS_PER_BAR) / STEPS_PER_BEAT) + 1}`;

/**
 * @param {Note} a
 * @param {Note} b
 */
export const areOverlapping = (a, b) => a.pitch === b.pitch && a.start < b.start + b.length && b.start < a.start + a.length;
