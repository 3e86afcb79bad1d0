// Play, Stop, the playhead and the position display.

import { findElement, setText } from "./dom.js";
import { formatPosition } from "./music.js";

/**
 * @param {import("./editor.js").Editor} editor
 * @param {import("./transport.js").Transport} transport
 */
export function mountPlayback(editor, transport) {
  const controls = findElement(".transport");
  const playhead = findElement("#playhead");
  const position = findElement("#position");

  findElement("#play").addEventListener("click", () => transport.play());
  findElement("#stop").addEventListener("click", () => transport.stop());

  transport.addEventListener("change", () => {
    const isIdle = transport.status === "idle";
    controls.classList.toggle("playing", !isIdle);
    playhead.hidden = isIdle;
    playhead.style.translate = `${(transport.position / editor.steps) * 100}%`;
    setText(position, formatPosition(transport.position));
  });
}
