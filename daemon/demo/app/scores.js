// The scores that the app can open.

import { STEPS_PER_BAR } from "./music.js";

/** @typedef {[pitch: number, start: number, length: number]} NoteTuple */
/** @typedef {{ title: string, tempo: number, bars: number, notes: NoteTuple[] }} Score */

const CHORDS = [[48, 55, 60], [50, 55, 59], [48, 52, 57], [48, 53, 57]];

/** @type {NoteTuple[][]} One bar each. */
const PHRASES = [
  [[64, 0, 2], [67, 2, 2], [72, 4, 4]],
  [[71, 0, 3], [69, 3, 1], [67, 4, 2], [62, 6, 2]],
  [[64, 0, 2], [69, 2, 2], [72, 4, 2], [71, 6, 2]],
  [[69, 0, 4], [65, 4, 4]],
  [[67, 0, 3], [65, 3, 1], [64, 4, 4]],
  [[62, 0, 2], [67, 2, 2], [71, 4, 4]],
  [[72, 0, 2], [71, 2, 2], [69, 4, 2], [64, 6, 2]],
  [[65, 0, 2], [62, 2, 2], [60, 4, 4]],
];

/**
 * @param {number} bars
 * @param {(chord: number[], phrase: NoteTuple[]) => NoteTuple[]} writeBar
 * @returns {NoteTuple[]}
 */
function compose(bars, writeBar) {
  const notesByBar = Array.from({ length: bars }, (_, bar) => writeBar(CHORDS[bar % CHORDS.length], PHRASES[bar % PHRASES.length]));
  return notesByBar.flatMap((notes, bar) =>
    notes.map(([pitch, start, length]) => /** @type {NoteTuple} */ ([pitch, bar * STEPS_PER_BAR + start, length])),
  );
}

/** @type {Parameters<typeof compose>[1]} */
const writeSongBar = ([bass, middle, top], phrase) => [[bass, 0, 8], [middle, 2, 2], [top, 4, 2], [middle, 6, 2], ...phrase];

/** @type {Parameters<typeof compose>[1]} */
const writeToccataBar = ([bass, middle, top]) =>
  [middle, top, top, middle, top, middle, middle, top].flatMap((upper, step) => [
    [bass, step, 1],
    [step % 2 === 0 ? middle : top, step, 1],
    [upper + 12, step, 1],
  ]);

/** @type {Record<typeof import("./options.js").options.score, Score>} */
export const SCORES = {
  "blank": { title: "Untitled sketch", tempo: 100, bars: 4, notes: [] },
  "six-notes": {
    title: "Six small steps",
    tempo: 96,
    bars: 2,
    notes: [[55, 0, 2], [60, 2, 2], [64, 4, 3], [62, 8, 2], [67, 10, 2], [60, 12, 4]],
  },
  "eight-bars": { title: "Morning light", tempo: 104, bars: 8, notes: compose(8, writeSongBar) },
  "sixteen-bars": { title: "The long way home", tempo: 112, bars: 16, notes: compose(16, writeSongBar) },
  "dense": { title: "Rain on the roof", tempo: 132, bars: 8, notes: compose(8, writeToccataBar) },
};
