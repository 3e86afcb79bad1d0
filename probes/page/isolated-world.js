// The entry point of the probe and the recorder, which run in an isolated world in every frame.

import { registerFrame } from "./probe/cross-origin-frames.js";
import { PROBE_COMMANDS } from "./probe/commands.js";
import { createDispatcher } from "./probe/dispatcher.js";
import { getParentGlobalApi, setGlobalApi } from "./probe/global-api.js";
import { addInputGuardListeners } from "./probe/input-guard.js";
import { installNativePopupSuppression } from "./probe/native-popups.js";
import { resumeCommand } from "./probe/relay.js";
import { RECORDER_COMMANDS } from "./recorder/commands.js";

// A same-origin frame uses the input guard of the outermost same-origin probe, which tracks what the walk has opened.
const addOutermostInputGuardListeners = getParentGlobalApi()?.addInputGuardListeners ?? addInputGuardListeners;
addOutermostInputGuardListeners(window);
installNativePopupSuppression();

setGlobalApi({
  ...createDispatcher({ ...PROBE_COMMANDS, ...RECORDER_COMMANDS }),
  addInputGuardListeners: addOutermostInputGuardListeners,
  registerFrame,
  resume: resumeCommand,
});
