// Functions for the expressions in soakd.toml. They run in the page, but the page cannot see them.

/** @param {string} selector */
const countElements = (selector) => document.querySelectorAll(selector).length;

/** @param {string} selector */
const readNumber = (selector) => Number(document.querySelector(selector)?.textContent);

const isRollFocused = () => document.activeElement?.closest("#roll") != null;

/** A short value that changes with any note, since observed values are kept for every step. */
function computeMelodyDigest() {
  const numbers = pianoRoll.editor.notes.flatMap(({ pitch, start, length }) => [pitch, start, length]);
  return numbers.reduce((digest, number) => (digest * 131 + number) % 999_983, 0);
}

/** Counted here and not by the app, so that a bug in the app's own check is detected. */
function countOverlappingNotes() {
  const endsByPitch = new Map();
  let overlapCount = 0;
  for (const { pitch, start, length } of pianoRoll.editor.notes) {
    if (start < endsByPitch.get(pitch)) overlapCount++;
    endsByPitch.set(pitch, start + length);
  }
  return overlapCount;
}
