//! A run between its first event and its last, with the verdict so far.

use std::{cell::RefCell, collections::HashMap, io, time::Instant};

use jiff::Timestamp;
use soakd_config::GrowthLimit;
use soakd_probes::{Event, RunStart, Verdict, WindowGrowthLimit};
use soakd_reports::{History, HistoryError, RunId};

use super::{
    enabled_checks::list_unchecked_kinds,
    job::Job,
    verdict::{VerdictPolicy, VerdictState, fold_result},
};
use crate::{
    engine::Result,
    project::Project,
    recording::{AnalysisOutput, AnalysisResult, ArtifactStore, EventSink, RunObserver, RunRecorder},
};

pub struct OpenRun<'a> {
    pub(super) recorder: RunRecorder<'a>,
    /// The mute reason for each muted finding id.
    mute_reasons: HashMap<String, String>,
    verdict_state: RefCell<VerdictState>,
    started_at: Instant,
}

impl<'a> OpenRun<'a> {
    /// Creates the run's directory, and emits its first event.
    pub(super) fn begin(
        project: &Project,
        history: &'a History,
        run_id: RunId,
        job: &Job,
        observer: &'a dyn RunObserver,
    ) -> io::Result<Self> {
        let started_at = Instant::now();
        let spec = &job.inputs.spec;
        let artifacts = ArtifactStore::create(&project.data_directory, run_id, spec, job.replay_url.clone())?;
        let events = EventSink::new(history, run_id, observer);
        let convert_to_window_limit = |limit: GrowthLimit| WindowGrowthLimit {
            max_growth: limit.max_growth,
            window_ms: limit.window.as_millis() as u64,
        };
        events.emit(Event::Started(RunStart {
            state: spec.state.name.clone(),
            url: spec.url.to_string(),
            seed: spec.seed,
            started_at: Timestamp::now(),
            trail_path: artifacts.get_relative_trail_path(),
            command: job.command.clone().unwrap_or_else(|| project.format_replay_command(&artifacts.get_trail_path())),
            config_flag: project.config_flag.clone(),
            node_limit: convert_to_window_limit(spec.state.limits.nodes),
            listener_limit: convert_to_window_limit(spec.state.limits.listeners),
            unchecked_kinds: list_unchecked_kinds(spec.state.checks),
        }));
        Ok(Self {
            recorder: RunRecorder { events, artifacts, observer },
            mute_reasons: job.inputs.options.mute_reasons.clone(),
            verdict_state: RefCell::default(),
            started_at,
        })
    }

    /// Updates the verdict and writes `result` to the history at once, so that it survives an interruption.
    pub(super) fn record_result(&self, result: AnalysisResult) {
        let policy =
            VerdictPolicy { mute_reasons: &self.mute_reasons, veto: self.recorder.observer.get_finding_veto() };
        let update = fold_result(self.verdict_state.take(), result, &policy);
        self.verdict_state.replace(update.state);
        for event in update.events {
            self.recorder.events.emit(event);
        }
        if let Some(veto) = policy.veto {
            for finding in update.vetoed_findings {
                veto.on_finding_vetoed(finding);
            }
        }
    }

    /// Records the result in `output`, even if it is partial, and returns the outcome.
    pub(super) fn record_output<T>(&self, output: AnalysisOutput<T>) -> Result<T> {
        self.record_result(output.result);
        output.outcome
    }

    pub(super) fn get_verdict(&self) -> Verdict {
        self.verdict_state.borrow().get_verdict()
    }

    /// See [`VerdictState::is_clean`].
    pub(super) fn is_clean(&self) -> bool {
        self.verdict_state.borrow().is_clean()
    }

    /// Fails if an event of the run is missing from the history.
    pub fn check_history_complete(&self) -> std::result::Result<(), HistoryError> {
        self.recorder.events.check_writes_succeeded()
    }

    /// Emits the last event. A run that is dropped without this is stored as interrupted.
    pub fn finish(self) -> std::result::Result<(), HistoryError> {
        let seconds = self.started_at.elapsed().as_secs_f64();
        self.recorder.events.emit(Event::Finished { verdict: self.get_verdict(), seconds });
        self.check_history_complete()
    }
}
