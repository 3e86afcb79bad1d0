// The status bar: how many notes are in view, and what is selected.

import { isBugEnabled } from "./bugs.js";
import { findElement, setText } from "./dom.js";
import { MAX_PITCH, PITCHES, formatPosition, getPitchName } from "./music.js";

/** @param {import("./editor.js").Editor} editor */
export function mountStatus(editor) {
  const roll = findElement("#roll");
  const grid = findElement("#grid");
  const visible = findElement("#visible");

  function countVisible() {
    const stepWidth = grid.clientWidth / editor.steps;
    const rowHeight = grid.clientHeight / PITCHES.length;
    // The keys and the ruler are sticky, and cover that much of the roll.
    const right = roll.scrollLeft + roll.clientWidth - findElement("#keys").offsetWidth;
    const bottom = roll.scrollTop + roll.clientHeight - findElement("#ruler").offsetHeight;
    return editor.notes.filter(({ pitch, start, length }) => {
      const top = (MAX_PITCH - pitch) * rowHeight;
      return start * stepWidth < right && (start + length) * stepWidth > roll.scrollLeft && top < bottom && top + rowHeight > roll.scrollTop;
    }).length;
  }

  function render() {
    setText(visible, countVisible());
    setText(findElement("#total"), editor.notes.length);
    setText(findElement("#selection"), describeSelection(editor.selected));
  }

  roll.addEventListener("scroll", () => {
    const alreadyCounted = isBugEnabled("double-count") ? Number(visible.textContent) : 0;
    setText(visible, alreadyCounted + countVisible());
  });
  window.addEventListener("resize", render);
  editor.addEventListener("change", render);
  render();
}

/** @param {import("./music.js").Note[]} selected */
function describeSelection(selected) {
  if (selected.length === 0) return "Nothing selected";
  if (selected.length > 1) return `${selected.length} notes selected`;
  return `${getPitchName(selected[0].pitch)} at ${formatPosition(selected[0].start)}`;
}
