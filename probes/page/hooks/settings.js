// The only module of the hooks that reads the bundle's parameters, which `protocol/scripts.rs` supplies.

/* global injectedHookSettings, injectedExpressionFactory */

export const settings = injectedHookSettings;

/** Compiles the state's expressions. It is defined outside the bundle, so they see only the page's globals. */
export const createExpressions = injectedExpressionFactory;

export const isVirtualClock = settings.isVirtualClock;

/** Whether the virtual clock starts at a fixed date, as it does for screenshots. */
export const isPinnedClock = settings.epochMs !== null;
