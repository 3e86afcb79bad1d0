//! Rules out that a loop grows only because soakd blocked its writes, as a retry queue does.
//!
//! Loops run with each blocked write answered by a simulated success. Growth counts only if it is also there when the
//! writes fail, and if no real reply could have released it.

use soakd_browser::{BlockedResponse, BlockedWriteExposure, WriteLog};
use soakd_config::Action;
use soakd_probes::leak::trend::{self, GrowthRates};
use soakd_search::Loop;

use super::{cases::Outcome, examine::Examiner, repeat::Lab};
use crate::engine::Result;

/// The control loop of an app that has no other control.
const CONTROL_WAIT: Action = Action::Wait { ms: 1000 };

impl Examiner<'_> {
    /// `log` is that of a page in which `found` was repeated. Returns an outcome if the block may explain `growth`.
    pub async fn check_blocked_writes(
        &mut self,
        found: &Loop,
        growth: &GrowthRates,
        log: &WriteLog,
    ) -> Result<Option<Outcome>> {
        if log.observable_blocked_write_count == 0 {
            return Ok(None);
        }
        if log.max_exposure == BlockedWriteExposure::ResponseContent && !self.is_block_harmless(found, log).await? {
            return Ok(Some(Outcome::BlockedWrites));
        }
        let failing = Lab { blocked_response: BlockedResponse::NetworkError, ..self.lab };
        let growth_on_failure = failing.open(self.chrome, &found.prefix).await?.screen(&found.steps).await?;
        let has_same_metric =
            |other: GrowthRates| growth.iter().any(|(metric, _)| trend::get_rate(&other, *metric) > 0.0);
        Ok((!growth_on_failure.is_some_and(has_same_metric)).then_some(Outcome::BlockedWrites))
    }

    /// Whether other steps have the same writes blocked in a fresh page and do not grow, as with telemetry or a poll.
    async fn is_block_harmless(&mut self, found: &Loop, log: &WriteLog) -> Result<bool> {
        let get_name = |step: &Action| step.get_target().map(ToString::to_string);
        let is_other = |step: &&Action| found.steps.iter().all(|own| get_name(own) != get_name(step));
        let mut control: Vec<_> = self.tour.iter().filter(is_other).cloned().collect();
        control.push(CONTROL_WAIT);
        let mut bench = self.lab.open(self.chrome, &[]).await?;
        let is_flat = bench.screen(&control).await?.is_none() && !self.lab.is_out_of_time();
        Ok(is_flat
            && bench.page.get_tab().read_write_log(|control_log| {
                log.blocked_endpoint_signatures.is_subset(&control_log.blocked_endpoint_signatures)
            }))
    }
}
