//! The browsers of a leak analysis.

use crate::engine::LazyBrowser;

pub struct LeakBrowsers<'a> {
    /// For memory measurements.
    pub deterministic: &'a mut LazyBrowser,
    /// For traces, source maps and replays on the real clock.
    pub normal: &'a mut LazyBrowser,
}
