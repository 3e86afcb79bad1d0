//! Sends the events of one run to its observer and to the history.

use std::cell::RefCell;

use soakd_probes::{Event, Sample, leak::sample_analysis::SampleAnalyzer};
use soakd_reports::{History, HistoryError, RunId};

use super::observer::RunObserver;

pub struct EventSink<'a> {
    history: &'a History,
    run_id: RunId,
    observer: &'a dyn RunObserver,
    /// A failed write does not stop the run, so that its observer still receives the findings.
    first_write_error: RefCell<Option<HistoryError>>,
}

impl<'a> EventSink<'a> {
    pub fn new(history: &'a History, run_id: RunId, observer: &'a dyn RunObserver) -> Self {
        Self { history, run_id, observer, first_write_error: RefCell::default() }
    }

    pub fn emit(&self, event: Event) {
        self.observer.on_event(&event);
        if let Err(error) = self.history.record_event(self.run_id, &event) {
            self.first_write_error.borrow_mut().get_or_insert(error);
        }
    }

    /// Adds `sample` to `analyzer`. Emits the window that it closes, if any, and then the sample.
    pub fn emit_sample(&self, sample: Sample, analyzer: &mut SampleAnalyzer) {
        if let Some(window) = analyzer.add_sample(sample) {
            self.emit(Event::Window(window));
        }
        self.emit(Event::Sample(sample));
    }

    /// Fails if an event could not be written to the history since the last call.
    pub fn check_writes_succeeded(&self) -> Result<(), HistoryError> {
        self.first_write_error.take().map_or(Ok(()), Err)
    }
}
