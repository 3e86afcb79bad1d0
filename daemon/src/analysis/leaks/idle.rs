//! Leaves a page alone for an hour or more of virtual time, to catch what its polls leak.

use std::time::Duration;

use soakd_config::Action;
use soakd_probes::{
    IterationSample, Metric,
    leak::trend::{self, GrowthRates},
};
use tokio::time::Instant;

use super::repeat::Lab;
use crate::engine::{LazyBrowser, Result};

/// Readings after this many waits. The early ones are for a fast poll, which soon uses up the requests.
const SCHEDULE: [u32; 4] = [2, 8, 20, 60];
const SHORTEST_WAIT_MS: u32 = 60_000;
const LONGEST_WAIT_MS: u32 = 600_000;
const LONGEST_CHECK: Duration = Duration::from_secs(10);
/// So many repeats' worth of the floor is growth, even if it is not steady.
const LEAST_RISE: f64 = 40.0;

pub struct Idled {
    /// One repeat of idling.
    pub wait: Action,
    pub growth: Option<GrowthRates>,
    /// Whether it grew at all, even if it then stopped.
    pub grew: bool,
}

impl Lab<'_> {
    pub async fn idle(&self, chrome: &mut LazyBrowser) -> Result<Idled> {
        let mut bench = self.open(chrome, &[]).await?;
        bench.deadline = bench.deadline.min(Instant::now() + LONGEST_CHECK);
        // Each repeat must see the slowest poll at least once.
        let wait =
            Action::Wait { ms: bench.page.read_max_timer_delay_ms().await?.clamp(SHORTEST_WAIT_MS, LONGEST_WAIT_MS) };
        let growth = bench.follow(std::slice::from_ref(&wait), &SCHEDULE, |_| true).await?.into_steady_rates();
        let rose = |metric, from: &IterationSample, to: &IterationSample| {
            (to.counts[metric] - from.counts[metric]) as f64 > trend::get_min_growth_rate(metric) * LEAST_RISE
        };
        let grew = match &bench.readings[..] {
            // The heap's first spans include compiling.
            [first, .., before, last] => {
                Metric::ALL.into_iter().any(|metric| rose(metric, if metric.is_bytes() { before } else { first }, last))
            }
            _ => false,
        };
        Ok(Idled { wait, grew: grew || growth.is_some(), growth })
    }
}
