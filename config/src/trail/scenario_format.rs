//! The scenario format: a header line, followed by one JSON line for each step, checkpoint or loop marker.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{
    action::Action,
    checkpoint::Checkpoint,
    error::{FormatError, LineError, format_json_error},
    scenario::{MAX_CHECKPOINT_COUNT, Scenario, ScenarioHeader},
    target::Target,
    validation::validate_action,
};
use crate::suggestion::rewrite_unknown_name_error;

pub(super) const VERSION_KEY: &str = "soakd_scenario";
const FORMAT_VERSION: u64 = 1;
/// The key of a line's optional delay, which is equivalent to a wait step before the line.
const DELAY_KEY: &str = "after_ms";
const MAX_STEP_COUNT: usize = 10_000;

type JsonObject = Map<String, Value>;

impl Scenario {
    /// Skips blank lines, and comments that start with `#` or `//`.
    pub fn from_jsonl(name: &str, text: &str) -> Result<Self, LineError> {
        let is_skipped = |line: &str| line.is_empty() || line.starts_with('#') || line.starts_with("//");
        let mut numbered_lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !is_skipped(line));
        let (header_line_number, header_line) = numbered_lines.next().ok_or(FormatError::EmptyFile.with_line(1))?;
        let header = parse_header(header_line).map_err(|problem| problem.with_line(header_line_number))?;

        let mut scenario = Self { name: name.to_owned(), header, ..Self::default() };
        let mut last_line_number = header_line_number;
        for (line_number, line) in numbered_lines {
            scenario.append_line(line).map_err(|problem| problem.with_line(line_number))?;
            last_line_number = line_number;
        }
        if scenario.loop_start_index == Some(scenario.steps.len()) {
            return Err(FormatError::EmptyLoop.with_line(last_line_number));
        }
        Ok(scenario)
    }

    /// A wait that directly precedes another kind of step is written as that step's [`DELAY_KEY`].
    pub fn to_jsonl(&self) -> String {
        let mut header = JsonObject::from_iter([(VERSION_KEY.to_owned(), FORMAT_VERSION.into())]);
        header.extend(serialize_object(&self.header));
        let mut lines = vec![header];
        for step_index in 0..=self.steps.len() {
            for (_, checkpoint) in self.checkpoints.iter().filter(|(step_count, _)| *step_count == step_index) {
                lines.push(serialize_object(checkpoint));
            }
            if self.loop_start_index == Some(step_index) {
                lines.push(create_loop_marker());
            }
            let Some(step) = self.steps.get(step_index) else { break };
            let mut line = serialize_object(step);
            if !matches!(step, Action::Wait { .. })
                && let Some(wait_line) = lines.pop_if(|previous_line| previous_line.contains_key("ms"))
            {
                line.insert(DELAY_KEY.to_owned(), wait_line["ms"].clone());
            }
            lines.push(line);
        }
        lines.into_iter().map(|line| format!("{}\n", Value::from(line))).collect()
    }

    fn append_line(&mut self, line: &str) -> Result<(), FormatError> {
        let mut object = parse_object(line)?;
        if let Some(delay_ms) = object.shift_remove(DELAY_KEY) {
            self.append_step(Action::Wait { ms: deserialize_value(delay_ms)? })?;
        }
        if object.contains_key("checkpoint") {
            let checkpoint: Checkpoint = deserialize_value(object.into())?;
            checkpoint.validate(self.checkpoints.iter().map(|(_, existing)| existing.name.as_str()))?;
            self.checkpoints.push((self.steps.len(), checkpoint));
        } else if object.contains_key("do") {
            self.append_step(deserialize_value(object.into())?)?;
        } else if object != create_loop_marker() {
            return Err(FormatError::UnknownLineKind);
        } else if self.loop_start_index.is_some() {
            return Err(FormatError::DuplicateLoop);
        } else {
            self.loop_start_index = Some(self.steps.len());
        }
        if self.steps.len() > MAX_STEP_COUNT || self.checkpoints.len() > MAX_CHECKPOINT_COUNT {
            return Err(FormatError::ScenarioTooLong {
                max_step_count: MAX_STEP_COUNT,
                max_checkpoint_count: MAX_CHECKPOINT_COUNT,
            });
        }
        Ok(())
    }

    fn append_step(&mut self, step: Action) -> Result<(), FormatError> {
        validate_action(&step)?;
        let is_empty = |target: &Target| target.without_coordinates() == Target::default();
        if step.as_atomic_actions().iter().filter_map(Action::get_target).any(is_empty) {
            return Err(FormatError::EmptyTarget);
        }
        self.steps.push(step);
        Ok(())
    }
}

fn parse_header(line: &str) -> Result<ScenarioHeader, FormatError> {
    let mut object = parse_object(line)?;
    match object.shift_remove(VERSION_KEY).and_then(|version| version.as_u64()) {
        Some(FORMAT_VERSION) => deserialize_value(object.into()),
        Some(version) => Err(FormatError::UnsupportedVersion { file_kind: "scenario", version }),
        None => Err(FormatError::MissingScenarioHeader),
    }
}

fn parse_object(line: &str) -> Result<JsonObject, FormatError> {
    serde_json::from_str(line).map_err(|error| FormatError::InvalidJson(format_json_error(&error)))
}

fn deserialize_value<T: DeserializeOwned>(value: Value) -> Result<T, FormatError> {
    serde_json::from_value(value)
        .map_err(|error| FormatError::InvalidField(rewrite_unknown_name_error(&error.to_string())))
}

fn serialize_object(value: &impl Serialize) -> JsonObject {
    serde_json::to_value(value).and_then(serde_json::from_value).expect("the value serializes as a JSON object")
}

fn create_loop_marker() -> JsonObject {
    JsonObject::from_iter([("loop".to_owned(), true.into())])
}
