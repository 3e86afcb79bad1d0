// The title, the tempo, the tools and Undo.

import { findElement, setText } from "./dom.js";

/** @param {import("./editor.js").Editor} editor */
export function mountToolbar(editor) {
  const title = /** @type {HTMLInputElement} */ (findElement("#title"));
  const tempo = /** @type {HTMLInputElement} */ (findElement("#tempo"));
  const undo = findElement("#undo");
  const tools = /** @type {const} */ (["select", "draw"]).map((tool) => ({ tool, button: findElement(`#${tool}`) }));

  title.readOnly = tempo.readOnly = editor.mode === "view";
  findElement("#draw").toggleAttribute("disabled", editor.mode !== "compose");
  setText(findElement("#subtitle"), `Piano · ${editor.bars} bars · 4/4${editor.mode === "view" ? " · Read only" : ""}`);

  // Each field is reset to the value that the editor accepted.
  title.addEventListener("change", () => {
    editor.rename(title.value);
    title.value = editor.title;
  });
  tempo.addEventListener("change", () => {
    editor.setTempo(tempo.valueAsNumber);
    tempo.valueAsNumber = editor.tempo;
  });
  undo.addEventListener("click", () => editor.undo());
  for (const { tool, button } of tools) button.addEventListener("click", () => editor.useTool(tool));

  function render() {
    undo.toggleAttribute("disabled", editor.history.length === 0);
    for (const { tool, button } of tools) button.ariaPressed = String(tool === editor.tool);
  }

  title.value = editor.title;
  tempo.valueAsNumber = editor.tempo;
  editor.addEventListener("change", render);
  render();
}
