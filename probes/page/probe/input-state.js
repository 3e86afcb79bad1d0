import { isInCrossOriginFrame } from "./settings.js";

/** The state that determines which input is allowed in this document. */
export const inputState = {
  /** Whether the safety filter is bypassed, as it is for a user's own steps. */
  bypassesSafetyFilter: false,
  /** A cross-origin frame accepts input only after the parent's probe has resolved a target inside it. */
  isInputAuthorized: !isInCrossOriginFrame,
  hasWalkStarted: false,
  /**
   * While recording, receives each guarded event before the page can stop its propagation.
   * @type {((event: Event) => void) | null}
   */
  recorderListener: null,
};
