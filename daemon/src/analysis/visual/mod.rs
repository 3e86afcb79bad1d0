//! Screenshots of checkpoints, and other checks of what a page displays.
//!
//! A [`ScreenshotSpec`] describes one screenshot, and a [`BaselineChecker`] compares it with its baseline.
//! [`ScenarioProposer`] derives new checkpoints from a walk. [`find_residual_state`] needs no baseline.

mod baseline_check;
mod drift;
mod model_routes;
mod proposals;
mod residual_state;
mod screenshot_spec;

pub use baseline_check::BaselineChecker;
pub use drift::{capture_opening_screens, check_data_drift};
pub use model_routes::verify_model_routes;
pub use proposals::ScenarioProposer;
pub use residual_state::find_residual_state;
pub use screenshot_spec::ScreenshotSpec;
