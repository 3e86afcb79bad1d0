// The piano keys. A key selects the notes of its pitch, and lights up while one of them plays.

import { isBugEnabled } from "./bugs.js";
import { findElement, setVariables } from "./dom.js";
import { PITCHES, getHue, getPitchName, isSharp } from "./music.js";

/**
 * @param {import("./editor.js").Editor} editor
 * @param {import("./transport.js").Transport} transport
 */
export function mountPiano(editor, transport) {
  const keys = PITCHES.map((pitch) => {
    const key = document.createElement("button");
    key.className = isSharp(pitch) ? "key sharp" : "key";
    key.tabIndex = -1;
    key.ariaLabel = getPitchName(pitch);
    if (pitch % 12 === 0) key.textContent = getPitchName(pitch);
    setVariables(key, { hue: getHue(pitch) });
    key.addEventListener("click", () => editor.select(editor.notes.filter((note) => note.pitch === pitch)));
    return key;
  });
  findElement("#keys").append(...keys);

  transport.addEventListener("change", () => {
    const { status, position } = transport;
    if (status === "idle" && isBugEnabled("stuck-key")) return;
    const playingNotes = editor.notes.filter(({ start, length }) => status === "playing" && start <= position && position < start + length);
    keys.forEach((key, row) => key.classList.toggle("lit", playingNotes.some((note) => note.pitch === PITCHES[row])));
  });
}
