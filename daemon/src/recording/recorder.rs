//! The handle through which walks, replays and analyses write a run's output.

use super::{
    artifact_store::ArtifactStore,
    event_sink::EventSink,
    observer::RunObserver,
    progress::{Progress, ProgressPhase},
};

pub struct RunRecorder<'a> {
    pub events: EventSink<'a>,
    pub artifacts: ArtifactStore,
    pub observer: &'a dyn RunObserver,
}

impl RunRecorder<'_> {
    pub fn report_phase(&self, phase: ProgressPhase) {
        self.observer.on_progress(&Progress { phase, detail: None });
    }

    pub fn report_progress(&self, phase: ProgressPhase, detail: impl ToString) {
        self.observer.on_progress(&Progress { phase, detail: Some(detail.to_string()) });
    }
}
