// The model of the open score. It does not use the DOM, and dispatches `change` after each edit.

import { isBugEnabled } from "./bugs.js";
import { MAX_PITCH, MIN_PITCH, STEPS_PER_BAR, areOverlapping } from "./music.js";
import { SCORES } from "./scores.js";

/** @import { Note } from "./music.js" */
/** @typedef {typeof import("./options.js").options} Options */

const UNDO_LIMIT = 20;
const DRAWN_LENGTH = 2;
const MIN_TEMPO = 40;
const MAX_TEMPO = 240;

export class Editor extends EventTarget {
  /** @type {Set<number>} The ids of the selected notes. */
  selection = new Set();
  /** @type {{ notes: Note[], selection: Set<number> }[]} */
  history = [];
  edits = { attempted: 0, accepted: 0, rejected: 0 };

  /** @param {Options} options */
  constructor({ score, mode, tool }) {
    super();
    const { title, tempo, bars, notes } = SCORES[score];
    /** @type {string} */
    this.id = score;
    this.mode = mode;
    this.tool = mode === "compose" ? tool : "select";
    this.title = title;
    this.tempo = isBugEnabled("wrong-tempo") ? 120 : tempo;
    this.bars = bars;
    this.steps = bars * STEPS_PER_BAR;
    /** @type {Note[]} Sorted by start. Never mutated in place, so the history can share it. */
    this.notes = sortNotes(notes.map(([pitch, start, length], id) => ({ id, pitch, start, length })));
  }

  get selected() {
    return this.notes.filter((note) => this.selection.has(note.id));
  }

  /** @param {Note[]} notes */
  select(notes) {
    this.selection = new Set(notes.map((note) => note.id));
    this.#dispatchChange();
  }

  /** @param {Options["tool"]} tool */
  useTool(tool) {
    this.tool = tool;
    this.#dispatchChange();
  }

  /** @param {string} title */
  rename(title) {
    this.title = title.trim() || this.title;
    if (isBugEnabled("renamed-id")) this.id = this.title;
    this.#dispatchChange();
  }

  /** @param {number} tempo */
  setTempo(tempo) {
    if (Number.isFinite(tempo)) this.tempo = Math.min(MAX_TEMPO, Math.max(MIN_TEMPO, Math.round(tempo)));
    if (isBugEnabled("noisy-tempo") && this.tempo % 2 === 1) console.error("The tempo cannot be halved");
    this.#dispatchChange();
  }

  /**
   * Moves or stretches the selected notes.
   * @param {{ pitch?: number, start?: number, length?: number }} offsets
   */
  shift({ pitch = 0, start = 0, length = 0 }) {
    if (this.selection.size === 0) return;
    this.#applyEdit(
      this.selected.map((note) => ({ id: note.id, pitch: note.pitch + pitch, start: note.start + start, length: note.length + length })),
      this.notes.filter((note) => !this.selection.has(note.id)),
    );
  }

  /**
   * @param {number} pitch
   * @param {number} start
   */
  draw(pitch, start) {
    const id = Math.max(-1, ...this.notes.map((note) => note.id)) + 1;
    this.#applyEdit([{ id, pitch, start, length: Math.min(DRAWN_LENGTH, this.steps - start) }], this.notes);
  }

  /** @param {Note} erased */
  erase(erased) {
    this.#applyEdit([], this.notes.filter((note) => note !== erased));
  }

  undo() {
    if (this.history.length === 0 && !isBugEnabled("empty-undo")) return;
    const last = this.history[this.history.length - 1];
    this.history.pop();
    this.notes = isBugEnabled("lost-note") ? last.notes.slice(1) : last.notes;
    this.selection = last.selection;
    this.#dispatchChange();
  }

  /**
   * An edit is atomic: it is rejected if any note is off the grid or overlaps another.
   * @param {Note[]} changed
   * @param {Note[]} unchanged
   */
  #applyEdit(changed, unchanged) {
    const notes = sortNotes([...unchanged, ...changed]);
    const areAllOnGrid = changed.every((note) => this.#isOnGrid(note));
    const hasCollision = changed.some((note) => notes.some((other) => other !== note && areOverlapping(note, other)));
    this.edits.attempted++;
    if (this.mode === "view" || !areAllOnGrid || (hasCollision && !isBugEnabled("overlap"))) {
      if (!isBugEnabled("uncounted-edit")) this.edits.rejected++;
      return;
    }
    this.edits.accepted++;
    this.history = [...this.history, { notes: this.notes, selection: this.selection }].slice(-UNDO_LIMIT);
    this.notes = notes;
    this.select(changed);
  }

  /** @param {Note} note */
  #isOnGrid({ pitch, start, length }) {
    return pitch >= MIN_PITCH && pitch <= MAX_PITCH && start >= 0 && length >= 1 && start + length <= this.steps;
  }

  #dispatchChange() {
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {Note[]} notes */
const sortNotes = (notes) => notes.toSorted((a, b) => a.start - b.start || a.pitch - b.pitch);
