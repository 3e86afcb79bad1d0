//! Compares the screenshots of a run with their baselines.

use std::{cell::RefCell, collections::HashSet, io};

use soakd_baselines::{BaselineStore, CandidateMetadata, CheckResult, Mismatch, get_current_platform};
use soakd_browser::{BlockedResponse, BlockedWriteExposure};
use soakd_probes::{
    Event, Evidence, Finding, Reason, ReasonCode, ReproductionRate, ScreenshotResult, ScreenshotStatus,
};

use super::{
    drift,
    screenshot_spec::{ScreenshotError, ScreenshotOutcome, ScreenshotSpec},
};
use crate::{
    engine::{Capture, LazyBrowser, PageOptions, Result, RunContext},
    recording::{
        AnalysisOutput, AnalysisResult, NewFinding, ProgressPhase, RunRecorder, format_allow_writes_hint_for_requests,
    },
};

const MAX_REPORTED_REGIONS: usize = 12;

pub struct BaselineChecker<'a> {
    context: RunContext<'a>,
    recorder: &'a RunRecorder<'a>,
    store: &'a BaselineStore,
    browser_version: String,
    /// The messages reported so far. A cause that applies to every screenshot of the run is reported only once.
    reported_messages: RefCell<HashSet<String>>,
}

/// How a capture relates to its baseline.
enum CaptureStatus<'a> {
    Matches,
    /// There is no baseline. `proposal` is the text of a proposed scenario that leads to the screenshot.
    New {
        proposal: Option<String>,
    },
    Differs(&'a Mismatch),
}

impl<'a> BaselineChecker<'a> {
    pub fn new(
        context: RunContext<'a>,
        recorder: &'a RunRecorder<'a>,
        store: &'a BaselineStore,
        browser_version: String,
    ) -> Self {
        Self { context, recorder, store, browser_version, reported_messages: RefCell::default() }
    }

    /// Captures `screenshot` and compares it with its baseline. Saves it as a candidate unless it matches.
    pub async fn check_screenshot(&self, browser: &mut LazyBrowser, screenshot: &ScreenshotSpec) -> AnalysisOutput {
        AnalysisOutput::collect(async |result| {
            self.recorder.report_progress(ProgressPhase::TakingScreenshots, &screenshot.key);
            if !self.try_match_in_reused_tab(browser, screenshot).await? {
                self.check_in_fresh_context(browser, screenshot, result).await?;
            }
            Ok(())
        })
        .await
    }

    /// Saves `capture` as a candidate, together with the text of the scenario that leads to it.
    pub(super) fn save_proposal(&self, screenshot: &ScreenshotSpec, capture: &Capture, scenario: String) -> Result<()> {
        self.record_capture(screenshot, capture, CaptureStatus::New { proposal: Some(scenario) })
    }

    /// Runs that share browsers also share a tab. Returns true if the capture in that tab matches its baseline. Any
    /// other result needs a fresh browser context.
    async fn try_match_in_reused_tab(&self, browser: &mut LazyBrowser, screenshot: &ScreenshotSpec) -> Result<bool> {
        if self.context.resources.browser_pool.is_none()
            || !screenshot.can_reuse_tab()
            || !self.store.get_baseline_path(&screenshot.key).exists()
        {
            return Ok(false);
        }
        let page_options = PageOptions { reuses_tab: true, ..screenshot.get_page_options() };
        let Ok(ScreenshotOutcome::Captured { page, capture }) =
            screenshot.capture_with_options(browser, self.context, page_options).await
        else {
            return Ok(false);
        };
        if !capture.unsettled_reasons.is_empty() || self.compare_capture(screenshot, &capture)? != CheckResult::Matches
        {
            return Ok(false);
        }
        self.record_match(screenshot, &capture)?;
        // A tab that cannot be cleared is closed instead.
        page.into_tab().release_for_reuse().await.ok();
        Ok(true)
    }

    async fn check_in_fresh_context(
        &self,
        browser: &mut LazyBrowser,
        screenshot: &ScreenshotSpec,
        result: &mut AnalysisResult,
    ) -> Result<()> {
        let capture = match screenshot.capture(browser, self.context).await? {
            ScreenshotOutcome::Captured { capture, .. } => capture,
            ScreenshotOutcome::Unavailable(error) => {
                self.add_capture_error(result, screenshot, &error);
                return Ok(());
            }
        };
        if !capture.unsettled_reasons.is_empty() {
            let text = format!("{screenshot} never settled: {}.", capture.unsettled_reasons.join(", "));
            result.add_note(ReasonCode::ScreenshotUnsettled, text);
        }
        drift::record_opening_capture(self.context, screenshot, &capture);

        match self.compare_capture(screenshot, &capture)? {
            CheckResult::Matches => {
                drift::record_baseline_match(self.context, screenshot);
                self.record_match(screenshot, &capture)
            }
            CheckResult::Differs(_) => {
                if drift::has_opening_drifted(browser, self.context.with_spec(&screenshot.page_spec)).await? {
                    self.check_capture_before_drift(screenshot, result)
                } else {
                    self.confirm_difference(browser, screenshot, &capture, result).await
                }
            }
            CheckResult::NoBaseline => {
                if self.context.options.requires_baselines {
                    let summary = format!("{screenshot} has no baseline, and CI needs one.");
                    result.findings.push(self.create_finding(screenshot, summary, ReproductionRate::default())?);
                }
                self.record_capture(screenshot, &capture, CaptureStatus::New { proposal: None })
            }
            CheckResult::NoBaselineOnPlatform { other_platforms } => {
                let text = format!(
                    "There are baselines for {}, but none for {}. Review the candidate screenshots.",
                    other_platforms.join(", "),
                    get_current_platform()
                );
                result
                    .inconclusive_reasons
                    .extend(self.create_unique_reason(ReasonCode::ScreenshotNotComparable, text));
                self.record_capture(screenshot, &capture, CaptureStatus::New { proposal: None })
            }
        }
    }

    /// After the app's data has drifted, only a capture from before the drift can be compared.
    fn check_capture_before_drift(&self, screenshot: &ScreenshotSpec, result: &mut AnalysisResult) -> Result<()> {
        if let Some(first_capture) = drift::get_first_capture(self.context, screenshot)
            && self.compare_capture(screenshot, &first_capture)? == CheckResult::Matches
        {
            let text = drift::format_drift_message("its earlier screenshots were compared");
            result.notes.extend(self.create_unique_reason(ReasonCode::DataDrifted, text));
            return self.record_match(screenshot, &first_capture);
        }
        let text = drift::format_drift_message("screenshots that differ cannot be judged");
        result.inconclusive_reasons.extend(self.create_unique_reason(ReasonCode::ScreenshotNotComparable, text));
        Ok(())
    }

    /// A difference is a finding only if a second capture in a fresh context is identical to `first_capture`.
    async fn confirm_difference(
        &self,
        browser: &mut LazyBrowser,
        screenshot: &ScreenshotSpec,
        first_capture: &Capture,
        result: &mut AnalysisResult,
    ) -> Result<()> {
        // Blocked writes failed in the first capture, so any effect of the block makes the two captures differ.
        let page_options =
            PageOptions { blocked_response: BlockedResponse::SimulatedSuccess, ..screenshot.get_page_options() };
        let (page, capture) = match screenshot.capture_with_options(browser, self.context, page_options).await? {
            ScreenshotOutcome::Captured { page, capture } => (page, capture),
            ScreenshotOutcome::Unavailable(error) => {
                self.add_capture_error(result, screenshot, &error);
                return Ok(());
            }
        };
        let CheckResult::Differs(mut mismatch) = self.compare_capture(screenshot, &capture)? else {
            return self.record_match(screenshot, &capture);
        };
        let regions = &mut mismatch.comparison.regions;
        let elements = page.describe_elements(&capture, regions.iter().map(|region| region.rect)).await?;
        for (region, element) in regions.iter_mut().zip(elements) {
            region.element = element;
        }
        self.record_capture(screenshot, &capture, CaptureStatus::Differs(&mismatch))?;

        let variation = first_capture.compare_with(&capture)?;
        let max_exposure =
            if variation.has_differences() { BlockedWriteExposure::None } else { BlockedWriteExposure::ResponseStatus };
        let inconclusive_text = if capture.block_exposure > max_exposure {
            let hint = format_allow_writes_hint_for_requests(page.list_blocked_requests().keys());
            format!("{screenshot} differs from its baseline, but a blocked write may be the cause. {hint}")
        } else if variation.has_differences() {
            format!(
                "{screenshot} is different each time it opens, so it cannot be compared: {variation}. \
                 Add what changes to the state's `mask`."
            )
        } else if let Some(baseline_browser) = &mismatch.baseline_browser {
            format!(
                "Screenshots differ, but their baselines were taken by {baseline_browser}, and this is {}. \
                 Review the candidate screenshots.",
                self.browser_version
            )
        } else {
            let summary = format!("{screenshot} differs from its baseline: {}.", mismatch.comparison);
            let reproduced = ReproductionRate { reproduced_count: 1, attempt_count: 1 };
            result.findings.push(self.create_finding(screenshot, summary, reproduced)?);
            return Ok(());
        };
        let reason = self.create_unique_reason(ReasonCode::ScreenshotNotComparable, inconclusive_text);
        result.inconclusive_reasons.extend(reason);
        Ok(())
    }

    fn compare_capture(&self, screenshot: &ScreenshotSpec, capture: &Capture) -> io::Result<CheckResult> {
        self.store
            .check_screenshot(&screenshot.key, &capture.png, &capture.masks, &self.browser_version)
            .map_err(io::Error::other)
    }

    fn add_capture_error(&self, result: &mut AnalysisResult, screenshot: &ScreenshotSpec, error: &ScreenshotError) {
        let text = format!("{screenshot} could not be captured: {error}.");
        result.inconclusive_reasons.extend(self.create_unique_reason(ReasonCode::ScreenshotFailed, text));
    }

    /// Returns `None` if `text` has already been reported.
    fn create_unique_reason(&self, code: ReasonCode, text: String) -> Option<Reason> {
        let is_new = self.reported_messages.borrow_mut().insert(text.clone());
        is_new.then(|| Reason::new(code, text))
    }

    fn create_finding(
        &self,
        screenshot: &ScreenshotSpec,
        summary: String,
        reproduced: ReproductionRate,
    ) -> io::Result<Finding> {
        let new_finding = NewFinding {
            key: &screenshot.get_finding_key(),
            summary,
            evidence: Evidence::Visual { screenshot_name: screenshot.key.get_name() },
            reproduction_rate: reproduced,
            steps: screenshot.get_prefix_steps(),
            loop_start_index: None,
        };
        self.recorder.artifacts.create_finding(&screenshot.page_spec, new_finding)
    }

    fn record_match(&self, screenshot: &ScreenshotSpec, capture: &Capture) -> Result<()> {
        self.recorder.events.emit(Event::FindingNotReproduced(screenshot.get_finding_id()));
        self.record_capture(screenshot, capture, CaptureStatus::Matches)
    }

    /// Saves `capture` with the run and emits its event. Unless it matches, also saves it as a candidate.
    fn record_capture(&self, screenshot: &ScreenshotSpec, capture: &Capture, status: CaptureStatus) -> Result<()> {
        let (status, mismatch, proposal) = match status {
            CaptureStatus::Matches => (ScreenshotStatus::Matches, None, None),
            CaptureStatus::New { proposal } => (ScreenshotStatus::New, None, proposal),
            CaptureStatus::Differs(mismatch) => (ScreenshotStatus::Differs, Some(mismatch), None),
        };
        let regions = mismatch.map_or_default(|mismatch| mismatch.comparison.regions.as_slice());
        if status != ScreenshotStatus::Matches {
            let metadata = CandidateMetadata { masks: capture.masks.clone(), regions: regions.to_vec(), proposal };
            self.store
                .save_candidate(&screenshot.key, &capture.png, &self.browser_version, &metadata)
                .map_err(io::Error::other)?;
        }

        let name = screenshot.key.get_name();
        let file_stem = name.rsplit('/').next().unwrap_or_default();
        let save_png =
            |suffix: &str, png: &[u8]| self.recorder.artifacts.save_file(&format!("{file_stem}-{suffix}.png"), png);
        let reported_regions = &regions[..regions.len().min(MAX_REPORTED_REGIONS)];
        self.recorder.events.emit(Event::Screenshot(ScreenshotResult {
            name: name.clone(),
            viewport: screenshot.key.viewport.to_string(),
            status,
            screenshot_path: save_png("after", &capture.png)?,
            baseline_path: mismatch.map(|mismatch| save_png("before", &mismatch.baseline_png)).transpose()?,
            diff_path: mismatch.map(|mismatch| save_png("difference", &mismatch.diff_png)).transpose()?,
            changes: reported_regions.iter().map(ToString::to_string).collect(),
            regions: reported_regions.iter().map(|region| region.rect.to_array()).collect(),
            masks: capture.masks.iter().map(|mask| mask.to_array()).collect(),
        }));
        Ok(())
    }
}
