//! Decides, from the replays of a failure, whether it becomes a finding. Performs no I/O.

use std::time::Duration;

use soakd_browser::BlockedWriteExposure;
use soakd_probes::{FindingKind, ReproductionRate};

/// CPU load lengthens a computation by a different amount in each replay, and does not lengthen a timer. Latencies
/// that exceed the limit by this factor and are within [`MAX_STABLE_LATENCY_RATIO`] are therefore not caused by load.
const MIN_STABLE_LATENCY_EXCESS: f64 = 1.2;
/// Latencies are stable if the ratio of the highest to the lowest is below this value.
const MAX_STABLE_LATENCY_RATIO: f64 = 1.02;

pub struct FailureEvidence {
    pub kind: FindingKind,
    pub reproduction_rate: ReproductionRate,
    /// Present if the failure followed a blocked write.
    pub simulated_write: Option<SimulatedWriteEvidence>,
    /// Present if the failure is an exceeded `max_latency`.
    pub latency: Option<LatencyEvidence>,
}

/// The result of a replay in which blocked writes received a simulated success.
pub struct SimulatedWriteEvidence {
    /// How much of the simulated responses the page had read when it failed. `None` if it did not fail.
    pub exposure: Option<BlockedWriteExposure>,
    /// Above this exposure, the simulated responses themselves may cause the failure.
    pub max_exposure: BlockedWriteExposure,
}

pub struct LatencyEvidence {
    /// The latency of each replay that exceeded `max_latency`.
    pub latencies: Vec<Duration>,
    pub max_latency: Duration,
    /// The fraction of a core, from 0 to 1, that was available during the replays.
    pub cpu_availability: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureClass {
    /// The failure becomes a finding. `fold_result` decides on an error that no replay reproduced.
    AppDefect,
    /// The failure does not occur when the success of the blocked writes is simulated.
    CausedByBlockedWrite,
    /// A crash or hang that no replay reproduced.
    UnreproducedFatalFailure,
    /// The latency was within its limit in a replay with no concurrent run.
    UnreproducedLatency,
    /// CPU load may explain the latency.
    MachineBusy,
}

pub fn classify_failure(evidence: &FailureEvidence) -> FailureClass {
    if let Some(SimulatedWriteEvidence { exposure, max_exposure }) = evidence.simulated_write
        && exposure.is_none_or(|exposure| exposure > max_exposure)
    {
        return FailureClass::CausedByBlockedWrite;
    }
    let is_fatal = matches!(evidence.kind, FindingKind::Crash | FindingKind::Hang);
    if is_fatal && evidence.reproduction_rate.reproduced_count == 0 {
        return FailureClass::UnreproducedFatalFailure;
    }
    match &evidence.latency {
        Some(latency) => classify_latency(latency, evidence.reproduction_rate),
        None => FailureClass::AppDefect,
    }
}

fn classify_latency(evidence: &LatencyEvidence, reproduction_rate: ReproductionRate) -> FailureClass {
    let (Some(&lowest_latency), Some(&highest_latency)) =
        (evidence.latencies.iter().min(), evidence.latencies.iter().max())
    else {
        return FailureClass::UnreproducedLatency;
    };
    if reproduction_rate.reproduced_count < reproduction_rate.attempt_count {
        return FailureClass::UnreproducedLatency;
    }
    let exceeds_limit_without_load = lowest_latency.mul_f64(evidence.cpu_availability) > evidence.max_latency;
    let is_stable_excess = lowest_latency.div_f64(MIN_STABLE_LATENCY_EXCESS) > evidence.max_latency
        && highest_latency < lowest_latency.mul_f64(MAX_STABLE_LATENCY_RATIO);
    if exceeds_limit_without_load || is_stable_excess { FailureClass::AppDefect } else { FailureClass::MachineBusy }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_evidence(kind: FindingKind, reproduced_count: u32) -> FailureEvidence {
        let reproduction_rate = ReproductionRate { reproduced_count, attempt_count: 3 };
        FailureEvidence { kind, reproduction_rate, simulated_write: None, latency: None }
    }

    /// The limit is 100 ms, and there are 3 attempts.
    fn classify_latencies(latencies_ms: &[u64], cpu_availability: f64) -> FailureClass {
        let latency = LatencyEvidence {
            latencies: latencies_ms.iter().copied().map(Duration::from_millis).collect(),
            max_latency: Duration::from_millis(100),
            cpu_availability,
        };
        let evidence = create_evidence(FindingKind::Transport, latencies_ms.len() as u32);
        classify_failure(&FailureEvidence { latency: Some(latency), ..evidence })
    }

    #[test]
    fn only_crashes_and_hangs_require_a_reproduction() {
        for kind in [FindingKind::Crash, FindingKind::Hang] {
            assert_eq!(classify_failure(&create_evidence(kind, 0)), FailureClass::UnreproducedFatalFailure);
            assert_eq!(classify_failure(&create_evidence(kind, 1)), FailureClass::AppDefect);
        }
        for kind in [FindingKind::Error, FindingKind::Rule] {
            assert_eq!(classify_failure(&create_evidence(kind, 0)), FailureClass::AppDefect);
        }
    }

    #[test]
    fn failure_after_a_blocked_write_must_recur_within_the_max_exposure() {
        let classify_exposure = |exposure| {
            let simulated_write =
                Some(SimulatedWriteEvidence { exposure, max_exposure: BlockedWriteExposure::ResponseStatus });
            classify_failure(&FailureEvidence { simulated_write, ..create_evidence(FindingKind::Rule, 3) })
        };
        assert_eq!(classify_exposure(None), FailureClass::CausedByBlockedWrite);
        assert_eq!(classify_exposure(Some(BlockedWriteExposure::ResponseContent)), FailureClass::CausedByBlockedWrite);
        assert_eq!(classify_exposure(Some(BlockedWriteExposure::ResponseStatus)), FailureClass::AppDefect);
    }

    #[test]
    fn latency_must_exceed_the_limit_in_every_replay() {
        assert_eq!(classify_latencies(&[], 1.0), FailureClass::UnreproducedLatency);
        assert_eq!(classify_latencies(&[500, 500], 1.0), FailureClass::UnreproducedLatency);
        assert_eq!(classify_latencies(&[110, 150, 130], 1.0), FailureClass::AppDefect);
    }

    #[test]
    fn latency_under_load_is_a_defect_only_if_it_is_large_or_stable() {
        assert_eq!(classify_latencies(&[150, 180, 160], 0.5), FailureClass::MachineBusy);
        assert_eq!(classify_latencies(&[110, 110, 110], 0.5), FailureClass::MachineBusy);
        assert_eq!(classify_latencies(&[150, 151, 150], 0.5), FailureClass::AppDefect);
        assert_eq!(classify_latencies(&[250, 400, 300], 0.5), FailureClass::AppDefect);
    }
}
