// The only module of the probe that reads the bundle's parameter, which `protocol/scripts.rs` supplies.

/* global injectedSafetyFilter */

export const safetyFilter = injectedSafetyFilter;

/** Whether this window is a frame whose origin differs from its parent's. */
export const isInCrossOriginFrame = window !== top && frameElement === null;

/** The state's `confine` selector. It is null in a cross-origin frame, because the parent's probe applies the selector to the frame element. */
export const confineSelector = isInCrossOriginFrame ? null : safetyFilter.confineSelector;
