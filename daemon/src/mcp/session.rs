//! The page that an agent has opened, with the steps and checkpoints that it has added.

use std::{collections::HashMap, fmt::Write};

use anyhow::{Error, Result, anyhow, bail};
use rmcp::model::ContentBlock;
use soakd_browser::{Error as BrowserError, secrets::redact_for_model};
use soakd_config::{Action, Checkpoint};
use soakd_probes::{
    Counts, Evidence, FindingKey,
    protocol::{
        calls::GetCaptureArea,
        ui_tree::{ReadUiTree, ReferenceTable, UiTree},
    },
    truncate_text,
};

use super::{
    content::{create_image_block, wrap_page_data},
    workspace::{ResolvedState, StateSelector},
};
use crate::engine::{
    DataLock, Failure, LazyBrowser, ObservationLevel, Page, PageError, PageOptions, TargetError, open_page,
};

const MAX_UI_NODE_COUNT: usize = 400;
const MAX_VALUE_LENGTH: usize = 200;
const MAX_STACK_FRAME_COUNT: usize = 5;
const AGENT_PAGE_OPTIONS: PageOptions =
    PageOptions { observation_level: ObservationLevel::RulesAndControls, ..PageOptions::REPLAY };

pub struct AgentSession<'a> {
    pub resolved_state: &'a ResolvedState,
    pub state_selector: StateSelector,
    pub page: Page<'a>,
    pub steps: Vec<Action>,
    /// Each checkpoint, with the number of steps before it.
    pub checkpoints: Vec<(usize, Checkpoint)>,
    references: ReferenceTable,
    known_secrets: Vec<String>,
    /// The text of the UI tree in the last response.
    reported_tree: String,
    /// The occurrence count of each failure at the last response.
    reported_failure_counts: HashMap<FindingKey, u64>,
    reported_blocked_request_count: u64,
    /// The counter values of the last `read_counters` call.
    previous_counts: Option<Counts>,
    /// Why the page is unusable, if it is. Its steps can still be saved and run.
    close_reason: Option<String>,
    data_lock: Option<DataLock>,
}

impl<'a> AgentSession<'a> {
    /// Returns the session, and the response for the agent.
    pub async fn open(
        browser: &'a mut LazyBrowser,
        resolved_state: &'a ResolvedState,
        state_selector: StateSelector,
    ) -> Result<(Self, String)> {
        let context = resolved_state.inputs.as_context();
        let state_name = &context.spec.state.name;
        let convert_error =
            |error| anyhow!("`{state_name}` could not be opened:\n{}", format_page_error(resolved_state, error));
        resolved_state.project.create_data_directory()?;
        let data_lock = context.lock_app_data(|| ()).await.map_err(convert_error)?;
        let mut session = Self {
            page: open_page(browser, context, AGENT_PAGE_OPTIONS).await.map_err(convert_error)?,
            resolved_state,
            state_selector,
            steps: Vec::new(),
            checkpoints: Vec::new(),
            references: ReferenceTable::default(),
            known_secrets: context.list_known_secrets(),
            reported_tree: String::new(),
            reported_failure_counts: HashMap::new(),
            reported_blocked_request_count: 0,
            previous_counts: None,
            close_reason: None,
            data_lock,
        };
        let description = session.describe_page().await?;
        Ok((session, format!("Opened `{state_name}` at {}.\n{description}", context.spec.get_default_viewport())))
    }

    /// Unloads the page if `[app] reset` is set, so that a run can reset the app's data.
    pub async fn release_app_data(&mut self) {
        if let Some(_data_lock) = self.data_lock.take() {
            self.page.get_tab().unload_page().await.ok();
            self.close_reason.get_or_insert("The page was closed, so that the run could reset the app's data".into());
        }
    }

    pub fn is_alive(&self) -> bool {
        self.close_reason.is_none()
    }

    pub fn ensure_alive(&self) -> Result<()> {
        match &self.close_reason {
            Some(reason) => Err(create_closed_error(reason)),
            None => Ok(()),
        }
    }

    /// Keeps the page rendering between tool calls. An error that closes the page is reported by the next call.
    pub async fn wait_one_frame(&mut self) {
        let result = self.page.wait_one_animation_frame().await;
        self.handle_page_result(result).ok();
    }

    /// Converts an engine error into a message for the agent, and records whether it has made the page unusable.
    pub fn handle_page_result<T>(&mut self, result: Result<T, PageError>) -> Result<T> {
        result.map_err(|error| match error {
            PageError::Browser(error) if !matches!(error, BrowserError::Script(_) | BrowserError::Protocol { .. }) => {
                create_closed_error(self.close_reason.get_or_insert(error.to_string()))
            }
            error => anyhow!("That failed:\n{}", format_page_error(self.resolved_state, error)),
        })
    }

    /// Reads the UI tree, with references assigned and secrets redacted.
    pub async fn read_ui_tree(&mut self) -> Result<UiTree> {
        self.ensure_alive()?;
        let mut tree = self.handle_page_result(self.page.call_probe(ReadUiTree(MAX_UI_NODE_COUNT)).await)?;
        self.references.assign_references(&mut tree);
        tree.redact(|text| redact_for_model(text, &self.known_secrets));
        Ok(tree)
    }

    /// Like [`Self::describe_changes`], but always includes the UI tree.
    pub async fn describe_page(&mut self) -> Result<String> {
        self.reported_tree.clear();
        self.describe_changes("").await
    }

    /// Returns `step_lines`, the problems since the last response, and the UI tree if it has changed.
    pub async fn describe_changes(&mut self, step_lines: &str) -> Result<String> {
        let mut tree_text = self.read_ui_tree().await?.to_string();
        let observed_expressions = &self.resolved_state.inputs.spec.state.observed_expressions;
        for (name, json) in self.page.get_rule_evaluator().get_values() {
            if observed_expressions.contains_key(name) {
                write!(tree_text, "\nobserved {name} = {}", truncate_text(json, MAX_VALUE_LENGTH))?;
            }
        }
        let is_unchanged = tree_text == self.reported_tree;
        self.reported_tree = tree_text;
        let problem_lines = self.describe_new_problems()?;
        let warning = if self.page.has_violation() {
            "A rule is violated, so rules are not evaluated again until open_state.\n"
        } else if problem_lines.is_empty() {
            ""
        } else {
            "Something went wrong in the page.\n"
        };
        let tree_text = if is_unchanged { "The UI tree is unchanged." } else { &self.reported_tree };
        Ok(format!("{warning}{}", wrap_page_data(format!("{step_lines}{problem_lines}{tree_text}"))))
    }

    pub async fn capture_screenshot(&mut self) -> Result<ContentBlock> {
        self.ensure_alive()?;
        let result = self.page.get_tab().capture_screenshot().await.map_err(PageError::from);
        Ok(create_image_block(&self.handle_page_result(result)?))
    }

    /// Returns JSON with the counters and their change since the last call.
    pub async fn read_counters(&mut self) -> Result<String> {
        self.ensure_alive()?;
        let counts = self.handle_page_result(self.page.measure_counters().await)?.counts;
        let previous_counts = self.previous_counts.replace(counts);
        let change = previous_counts.map(|previous| Counts::from_fn(|metric| counts[metric] - previous[metric]));
        Ok(serde_json::json!({"steps": self.steps.len(), "counts": counts, "since_last_reading": change}).to_string())
    }

    pub async fn mark_checkpoint(&mut self, checkpoint: Checkpoint) -> Result<String> {
        self.ensure_alive()?;
        checkpoint.validate(self.checkpoints.iter().map(|(_, existing)| existing.name.as_str())).map_err(Error::msg)?;
        let area_call = GetCaptureArea {
            element_selector: checkpoint.element.clone(),
            full_page: checkpoint.full_page,
            mask_selectors: Vec::new(),
        };
        if self.handle_page_result(self.page.call_probe(area_call).await)?.is_none() {
            bail!("`element` ({}) is not visible", checkpoint.element.unwrap_or_default());
        }
        let step_count = self.steps.len();
        let response = format!(
            "Marked `{}` after step {step_count}. Its screenshot is captured when the saved scenario runs.",
            checkpoint.name
        );
        self.checkpoints.push((step_count, checkpoint));
        Ok(response)
    }

    /// The index of the first step of a loop that consists of the last `loop_step_count` steps.
    pub fn compute_loop_start(&self, loop_step_count: usize) -> Result<usize> {
        let step_count = self.steps.len();
        if step_count == 0 {
            bail!("no step has been executed since open_state, so there is no loop");
        }
        if !(1..=step_count).contains(&loop_step_count) {
            bail!("a loop must have from 1 to the {step_count} steps executed so far (got {loop_step_count})");
        }
        Ok(step_count - loop_step_count)
    }

    /// Describes each failure, cancelled input and blocked request that no response has included yet.
    fn describe_new_problems(&mut self) -> Result<String> {
        self.page.collect_activity();
        let mut text = String::new();
        for occurrence in self.page.get_failures().iter() {
            let reported_count = self.reported_failure_counts.insert(occurrence.failure.key.clone(), occurrence.count);
            if reported_count != Some(occurrence.count) {
                write_failure(&mut text, &occurrence.failure)?;
            }
        }
        for label in self.page.take_withheld_labels() {
            writeln!(text, "PROBLEM: an input was stopped, since {}", TargetError::Withheld(label))?;
        }
        let blocked_requests = self.page.list_blocked_requests();
        let blocked_request_count = blocked_requests.values().sum();
        if blocked_request_count != self.reported_blocked_request_count {
            self.reported_blocked_request_count = blocked_request_count;
            let request_labels: Vec<_> =
                blocked_requests.keys().map(|request| format!("{} {}", request.method, request.origin)).collect();
            writeln!(
                text,
                "PROBLEM: soakd blocked requests that `[app] allow_writes` does not allow, which may explain an error: {}",
                request_labels.join(", ")
            )?;
        }
        Ok(text)
    }
}

fn write_failure(text: &mut String, failure: &Failure) -> std::fmt::Result {
    writeln!(text, "PROBLEM ({}): {}", failure.get_kind(), failure.summary)?;
    for frame in failure.stack.iter().take(MAX_STACK_FRAME_COUNT) {
        writeln!(text, "  at {frame}")?;
    }
    if let Evidence::Rule { values, .. } = &failure.evidence {
        for (name, json) in values {
            writeln!(text, "  {name} = {}", truncate_text(json, MAX_VALUE_LENGTH))?;
        }
    }
    Ok(())
}

fn create_closed_error(close_reason: &str) -> Error {
    anyhow!("{close_reason}. The steps so far can still be saved. Call open_state to continue.")
}

/// The message may contain text from the page, so it is marked as page data.
fn format_page_error(resolved_state: &ResolvedState, error: PageError) -> String {
    match error {
        PageError::Config(error) => {
            wrap_page_data(resolved_state.project.config.create_error_at(error.config_offset, error.message))
        }
        error => wrap_page_data(error),
    }
}
