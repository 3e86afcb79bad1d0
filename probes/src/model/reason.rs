//! The notes of a run, and the reasons why it is inconclusive.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A message for the user, with a code for programs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub code: ReasonCode,
    /// Backticks delimit code. The wording may change in any release.
    pub text: String,
}

impl Reason {
    pub fn new(code: ReasonCode, text: impl Into<String>) -> Self {
        Self { code, text: text.into() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// The serialized names are stored in the history and printed by `--json`, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReasonCode {
    /// The run was stopped before it finished.
    Interrupted,
    /// An error of the environment, such as an unreachable URL, ended the run.
    RunAborted,
    /// The page is logged out, or the login failed.
    LoginRequired,
    /// The navigation to the state's URL failed.
    CannotOpen,
    /// The walk ended early, with no finding.
    WalkAborted,
    /// A scenario ended before its last step.
    ScenarioAborted,
    /// A failure other than the expected one ended a replay.
    ReplayAborted,
    /// The target of a replayed step was not found.
    ReplayDiverged,
    /// `checks` disables some checks.
    ChecksDisabled,
    /// The run had no walk, screenshot or scenario.
    NothingChecked,
    /// The walk did not satisfy `explore`.
    ExplorationInsufficient,
    /// The walk never started the playback transport.
    TransportNotExercised,
    /// The login expired and was repeated.
    LoginRenewed,
    /// A request failed because its origin was unreachable, and the page then threw.
    OriginUnreachable,
    /// A script in a third-party child frame threw.
    ThirdPartyFrameError,

    /// Writes are allowed; the text counts those that were sent.
    WritesSent,
    /// The text counts the blocked writes.
    WritesBlocked,
    /// The text lists the controls whose writes were blocked.
    ControlsNeedWrites,
    /// No action changes the screen while writes are blocked.
    AppNeedsWrites,
    /// The replayed finding was recorded with writes allowed.
    ReplayNeedsWrites,
    /// Growth cannot be classified while writes are blocked.
    GrowthNeedsWrites,
    /// A failure or growth occurs only when a write is blocked.
    CausedByBlockedWrite,
    /// Writes changed the opening screen during the run.
    DataDrifted,

    /// A failure of the walk did not occur in its replays.
    NotReproduced,
    /// The daemon waits for another run to confirm a finding.
    ConfirmationPending,
    /// The CPU load is too high to measure a latency.
    MachineBusy,
    /// The `budget` ended before a trail was minimal.
    ShrinkIncomplete,
    /// A replay had a failure other than the expected one.
    OtherFailure,

    /// The `budget` ended before all growth was classified.
    BudgetExhausted,
    /// A page failure ended the leak search.
    LeakSearchAborted,
    /// The growth is visible content.
    GrowthContent,
    /// The growth reaches a plateau, as a bounded cache does.
    GrowthPlateau,
    /// The growth is released later.
    GrowthReleased,
    /// The growth is in an undo history.
    GrowthUndoHistory,
    /// The growth occurs only with no delay between steps.
    GrowthTooFast,
    /// The loop cannot be repeated indefinitely, or the growth occurs only once.
    GrowthFinite,
    /// The browser retains the growth.
    GrowthBrowserOwned,
    /// The growth is below the noise threshold.
    GrowthBelowNoise,
    /// A loop with benign growth accounts for a limit violation.
    GrowthExplainedByLoop,
    /// No loop reproduces the growth of the walk.
    GrowthUnexplained,
    /// A growing loop could not be reached from a fresh page.
    LoopUnreachable,
    /// A replayed loop ended before it could be classified.
    TooFewIterations,
    /// A closed dialog or menu left the page changed.
    ResidualState,

    /// A screenshot could not be captured.
    ScreenshotFailed,
    /// A screenshot was captured while the page was still changing.
    ScreenshotUnsettled,
    /// A screenshot cannot be compared with its baseline.
    ScreenshotNotComparable,
    /// The checkpoint of the replayed finding is not in the config.
    CheckpointMissing,
    /// `--propose` wrote a scenario.
    ScenarioProposed,
    /// `--propose` found no screen without a checkpoint.
    NothingToPropose,

    /// The text summarizes the model's part of the walk.
    ModelSummary,
    /// The model gave no usable response.
    ModelUnavailable,
    /// A screen that the model found could not be reached from a fresh page.
    ModelRouteNotReproduced,

    /// The reason was stored without a code (history formats 1 and 2), or with one that this version does not know.
    #[serde(other)]
    Unclassified,
}
