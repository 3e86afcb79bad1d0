//! The options that vary between the pages of one run.

use std::time::Duration;

use jiff::Timestamp;
use soakd_browser::BlockedResponse;
use soakd_config::{ColorScheme, Viewport};

/// The typical time between two actions of a user, for pages with a virtual clock.
pub const STEP_DELAY: Duration = Duration::from_millis(500);
/// The date of a deterministic page: 2024-01-15T12:00Z. It is in the past, so that no token from a real server
/// appears expired.
pub const SCREENSHOT_TIME: Timestamp = Timestamp::constant(1_705_320_000, 0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClockMode {
    Real,
    /// The page's time advances only on request, and by `step_delay` after each step.
    Virtual {
        step_delay: Duration,
    },
}

/// What the observation after each step includes. Every level but `None` includes the screen hash.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ObservationLevel {
    None,
    Rules,
    RulesAndControls,
    RulesAndPixels,
}

#[derive(Clone, Copy, Debug)]
pub struct PageOptions {
    pub clock: ClockMode,
    pub observation_level: ObservationLevel,
    /// The initial viewport. Defaults to the state's first viewport.
    pub viewport: Option<Viewport>,
    /// Whether the date, locale and random seed are constants, independent of the run's seed.
    pub is_deterministic: bool,
    /// The emulated color scheme. Applies only if `is_deterministic` is set.
    pub color_scheme: ColorScheme,
    /// An upper bound on the state's `hang_timeout`.
    pub hang_timeout: Duration,
    /// An upper bound on the timeout of each `eventually` rule.
    pub max_rule_timeout: Duration,
    /// The response that the page receives for a blocked request.
    pub blocked_response: BlockedResponse,
    /// Whether the caller holds `RunResources::exclusive_lock` for writing.
    pub has_exclusive_lock: bool,
    /// Whether the page may open in the cleared tab of an earlier page instead of a fresh browser context.
    pub reuses_tab: bool,
}

impl PageOptions {
    /// A real clock, with rules evaluated after each step.
    pub const REPLAY: Self = Self {
        clock: ClockMode::Real,
        observation_level: ObservationLevel::Rules,
        viewport: None,
        is_deterministic: false,
        color_scheme: ColorScheme::Light,
        hang_timeout: Duration::MAX,
        max_rule_timeout: Duration::MAX,
        blocked_response: BlockedResponse::NetworkError,
        has_exclusive_lock: false,
        reuses_tab: false,
    };

    /// A virtual clock, with no observation.
    pub const fn with_virtual_clock(step_delay: Duration) -> Self {
        Self { clock: ClockMode::Virtual { step_delay }, observation_level: ObservationLevel::None, ..Self::REPLAY }
    }
}
