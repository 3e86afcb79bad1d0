// Keyboard editing.

import { findElement } from "./dom.js";

/** @param {import("./editor.js").Editor} editor */
export function mountKeyboard(editor) {
  const roll = findElement("#roll");

  /** @param {number} index Wraps around at either end. */
  const selectAt = (index) => editor.select(editor.notes.filter((note) => note === editor.notes.at(index % editor.notes.length)));
  const getSelectedIndex = () => editor.notes.indexOf(editor.selected[0]);
  /** @param {Parameters<typeof editor.shift>[0]} offsets */
  const createShiftCommand = (offsets) => () => (editor.selection.size > 0 ? editor.shift(offsets) : selectAt(0));

  /** @type {Record<string, (() => void) | undefined>} */
  const commands = {
    "ArrowUp": createShiftCommand({ pitch: 1 }),
    "ArrowDown": createShiftCommand({ pitch: -1 }),
    "ArrowLeft": createShiftCommand({ start: -1 }),
    "ArrowRight": createShiftCommand({ start: 1 }),
    "Shift+ArrowUp": createShiftCommand({ pitch: 12 }),
    "Shift+ArrowDown": createShiftCommand({ pitch: -12 }),
    "Shift+ArrowLeft": createShiftCommand({ length: -1 }),
    "Shift+ArrowRight": createShiftCommand({ length: 1 }),
    "Enter": () => selectAt(getSelectedIndex() + 1),
    "Shift+Enter": () => selectAt(Math.max(0, getSelectedIndex()) - 1),
    "Home": () => selectAt(0),
    "End": () => selectAt(editor.notes.length - 1),
    "Escape": () => editor.select([]),
    "Control+a": () => editor.select(editor.notes),
  };

  roll.addEventListener("keydown", (event) => {
    const command = commands[formatShortcut(event)];
    if (!command) return;
    event.preventDefault();
    command();
    roll.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });

  document.addEventListener("keydown", (event) => {
    // An input has its own undo stack.
    if (formatShortcut(event) !== "Control+z" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    editor.undo();
  });
}

/** @param {KeyboardEvent} event */
const formatShortcut = ({ ctrlKey, metaKey, altKey, shiftKey, key }) =>
  [(ctrlKey || metaKey) && "Control", altKey && "Alt", shiftKey && "Shift", key].filter(Boolean).join("+");
