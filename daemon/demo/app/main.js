// The entry point of the piano roll.

import { Editor } from "./editor.js";
import { mountKeyboard } from "./keyboard.js";
import { options } from "./options.js";
import { mountPanel } from "./panel.js";
import { mountPiano } from "./piano.js";
import { mountPlayback } from "./playback.js";
import { mountPointer } from "./pointer.js";
import { mountRoll } from "./roll.js";
import { mountStatus } from "./status.js";
import { mountToolbar } from "./toolbar.js";
import { Transport } from "./transport.js";

const editor = new Editor(options);
const transport = new Transport(editor);

document.documentElement.dataset.theme = options.theme;
mountToolbar(editor);
mountRoll(editor);
mountPiano(editor, transport);
mountStatus(editor);
mountPlayback(editor, transport);
mountPanel(editor);
mountPointer(editor);
mountKeyboard(editor);
if (options.autoplay) transport.play();

// The app's only integration with soakd: a global for expressions. It is set last, so it also signals readiness.
window.pianoRoll = { editor, transport };
