// Draws the ruler, the lanes and the notes.

import { findElement, setVariables } from "./dom.js";
import { MAX_PITCH, PITCHES, formatPosition, getHue, getPitchName, isSharp } from "./music.js";

/** @import { Editor } from "./editor.js" */
/** @import { Note } from "./music.js" */

/** @param {Editor} editor */
export function mountRoll(editor) {
  const roll = findElement("#roll");
  const layer = findElement("#notes");
  /** @type {Map<number, { element: HTMLElement, note?: Note }>} What each element shows, so that only changes are redrawn. */
  const views = new Map();

  setVariables(roll, { steps: editor.steps, rows: PITCHES.length });
  for (let bar = 1; bar <= editor.bars; bar++) {
    findElement("#ruler").appendChild(document.createElement("span")).textContent = String(bar);
  }
  for (const pitch of PITCHES) {
    findElement("#lanes").appendChild(document.createElement("div")).classList.toggle("sharp", isSharp(pitch));
  }

  function render() {
    roll.dataset.tool = editor.tool;
    const ids = new Set(editor.notes.map((note) => note.id));
    for (const [id, { element }] of views) {
      if (ids.has(id)) continue;
      element.remove();
      views.delete(id);
    }
    for (const note of editor.notes) {
      const view = views.get(note.id) ?? { element: layer.appendChild(createNote(note.id)) };
      if (view.note !== note) positionNote(view.element, note);
      const selected = String(editor.selection.has(note.id));
      if (view.element.ariaSelected !== selected) view.element.ariaSelected = selected;
      view.note = note;
      views.set(note.id, view);
    }
  }

  editor.addEventListener("change", render);
  render();
}

/** @param {number} id */
function createNote(id) {
  const element = document.createElement("div");
  element.className = "note";
  element.role = "option";
  element.dataset.id = String(id);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Note} note
 */
function positionNote(element, { pitch, start, length }) {
  element.dataset.name = getPitchName(pitch);
  element.ariaLabel = `${getPitchName(pitch)} at ${formatPosition(start)}`;
  setVariables(element, { row: MAX_PITCH - pitch, start, length, hue: getHue(pitch) });
}
