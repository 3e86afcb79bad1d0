// Selecting, dragging, drawing and erasing with a mouse or a finger.

import { findElement, setVariables } from "./dom.js";
import { MAX_PITCH, PITCHES } from "./music.js";

/** @param {import("./editor.js").Editor} editor */
export function mountPointer(editor) {
  const grid = findElement("#grid");
  /** @type {{ pointerId: number, step: number, row: number } | null} In cells, which a scroll or a resize does not invalidate. */
  let dragStart = null;

  /** @param {MouseEvent} event */
  function getGridPosition({ clientX, clientY }) {
    const { left, top, width, height } = grid.getBoundingClientRect();
    return { step: ((clientX - left) / width) * editor.steps, row: ((clientY - top) / height) * PITCHES.length };
  }

  /** @param {Event} event */
  function getTargetNote({ target }) {
    return editor.notes.find((note) => target instanceof HTMLElement && target.dataset.id === String(note.id));
  }

  /** @param {PointerEvent} event */
  function getDragOffset(event) {
    if (dragStart?.pointerId !== event.pointerId) return null;
    const { step, row } = getGridPosition(event);
    return { steps: Math.round(step - dragStart.step), rows: Math.round(row - dragStart.row) };
  }

  function endDrag() {
    dragStart = null;
    setVariables(grid, { "drag-steps": 0, "drag-rows": 0 });
  }

  grid.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || editor.tool !== "select") return;
    endDrag();
    const note = getTargetNote(event);
    if (!note) return editor.select([]);
    if (!editor.selection.has(note.id)) editor.select(event.shiftKey ? [...editor.selected, note] : [note]);
    if (editor.mode !== "view") dragStart = { pointerId: event.pointerId, ...getGridPosition(event) };
  });

  // On the window, since a drag may leave the grid and an undo may remove its note.
  window.addEventListener("pointermove", (event) => {
    const offset = getDragOffset(event);
    if (offset) setVariables(grid, { "drag-steps": offset.steps, "drag-rows": offset.rows });
  });
  window.addEventListener("pointerup", (event) => {
    const offset = getDragOffset(event);
    if (!offset) return;
    endDrag();
    if (offset.steps !== 0 || offset.rows !== 0) editor.shift({ start: offset.steps, pitch: -offset.rows });
  });
  window.addEventListener("pointercancel", endDrag);

  // On the click and not the press, so that a finger can pan without drawing.
  grid.addEventListener("click", (event) => {
    if (editor.tool !== "draw") return;
    const note = getTargetNote(event);
    const { step, row } = getGridPosition(event);
    if (note) editor.erase(note);
    else editor.draw(MAX_PITCH - Math.floor(row), Math.floor(step));
  });
}
