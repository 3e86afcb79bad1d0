// The Details panel. It is created when it opens, and removes its nodes and listeners when it closes.

import { isBugEnabled } from "./bugs.js";
import { findElement, setText, setVariables } from "./dom.js";
import { PITCHES, getHue, getPitchName, getSecondsPerStep } from "./music.js";

/** @import { Editor } from "./editor.js" */

const GAP = 8;

/** @param {Editor} editor */
export function mountPanel(editor) {
  const opener = findElement("#details");
  opener.addEventListener("click", () => {
    if (opener.ariaExpanded === "false") openPanel(editor, opener);
  });
}

/**
 * @param {Editor} editor
 * @param {HTMLElement} opener
 */
function openPanel(editor, opener) {
  const template = /** @type {HTMLTemplateElement} */ (findElement("#panel-template"));
  const panel = findElement(".panel", document.importNode(template.content, true));
  const closeButton = findElement("button", panel);
  const refresh = () => renderPanel(panel, editor);

  function keepUnderOpener() {
    const { bottom, right } = opener.getBoundingClientRect();
    panel.style.top = `${bottom + GAP}px`;
    panel.style.left = `${right - panel.offsetWidth}px`;
  }

  function close() {
    if (!isBugEnabled("leak")) window.removeEventListener("resize", keepUnderOpener);
    editor.removeEventListener("change", refresh);
    opener.ariaExpanded = "false";
    opener.focus();
    panel.remove();
  }

  window.addEventListener("resize", keepUnderOpener);
  editor.addEventListener("change", refresh);
  closeButton.addEventListener("click", close);
  panel.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
  });

  refresh();
  opener.after(panel);
  opener.ariaExpanded = "true";
  keepUnderOpener();
  closeButton.focus();
}

/**
 * @param {HTMLElement} panel
 * @param {Editor} editor
 */
function renderPanel(panel, { title, notes, bars, steps, tempo }) {
  const pitches = notes.map((note) => note.pitch);
  const facts = {
    notes: notes.length,
    range: notes.length > 0 ? `${getPitchName(Math.min(...pitches))} – ${getPitchName(Math.max(...pitches))}` : "None",
    bars,
    duration: `${(steps * getSecondsPerStep(tempo)).toFixed(1)} s`,
  };
  setText(findElement("h2", panel), title);
  for (const [fact, value] of Object.entries(facts)) setText(findElement(`[data-fact="${fact}"]`, panel), value);

  const counts = PITCHES.toReversed().map((pitch) => ({ pitch, count: pitches.filter((other) => other === pitch).length }));
  const maxCount = Math.max(1, ...counts.map(({ count }) => count));
  const columns = counts.map(({ pitch, count }) => {
    const column = document.createElement("div");
    setVariables(column, { hue: getHue(pitch), share: count / maxCount });
    return column;
  });
  findElement(".histogram", panel).replaceChildren(...columns);
}
