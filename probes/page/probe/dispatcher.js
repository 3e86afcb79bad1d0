// Runs the commands that Rust sends.

/** @import { GlobalApi } from "./global-api.js" */
/** @import { ChildFrameCaller } from "./relay.js" */

import { runWithRelay } from "./relay.js";

/** @typedef {(argument: any, callChildFrame: ChildFrameCaller) => unknown} Command Its result is serialized as JSON. */

/**
 * @param {Record<string, Command>} commands
 * @returns {Pick<GlobalApi, "call" | "callAfterFrame" | "endFrameWait">}
 */
export function createDispatcher(commands) {
  let resolveAnimationFrameWait = () => {};

  /** @type {GlobalApi["call"]} */
  const call = (name, argument) => runWithRelay((callChildFrame) => commands[name](argument, callChildFrame));

  return {
    call,

    async callAfterFrame(name, argument) {
      const { promise, resolve } = Promise.withResolvers();
      resolveAnimationFrameWait = () => resolve(null);
      // Background priority lets the tasks that the animation frame queued run first.
      requestAnimationFrame(() => scheduler.postTask(() => resolve(null), { priority: "background" }));
      await promise;
      return call(name, argument);
    },

    endFrameWait() {
      resolveAnimationFrameWait();
    },
  };
}
