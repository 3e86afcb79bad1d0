//! Why a finding or a scenario cannot be expressed as a Playwright test.

use soakd_config::Viewport;

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("a finding of the kind `{kind}` needs a newer soakd")]
    UnknownFindingKind { kind: String },
    #[error("it is a limit exceeded over a whole walk, with no loop to repeat; keep its trail for `soakd replay`")]
    LeakWithoutLoop,
    #[error(
        "growth of {growth} per iteration is too small to measure in Playwright; keep its trail for `soakd replay`"
    )]
    GrowthBelowNoise { growth: String },
    #[error("the state no longer has this checkpoint at this viewport")]
    CheckpointRemoved,
    #[error("the state `{state_name}` no longer has the rule that was violated")]
    RuleRemoved { state_name: String },
    #[error("only soakd's page hooks can detect an unreported clock; keep its trail for `soakd replay`")]
    UnreportedClock,
    #[error("it is about the state's `viewports`, and not about the app")]
    ViewportRule,
    #[error("Playwright cannot drag by touch ({step})")]
    TouchDrag { step: String },
    #[error("Playwright cannot change a page's scale or touch support, as resizing from {from} to {to} does")]
    DeviceChange { from: Viewport, to: Viewport },
}
