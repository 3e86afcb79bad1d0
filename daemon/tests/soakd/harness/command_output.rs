//! The output of a finished soakd command. Each assertion prints all of it on failure.

use std::{fmt, fs};

use serde::Deserialize;
use serde_json::{Value, json};
use soakd_probes::ReasonCode;

pub struct CommandOutput {
    pub command_line: String,
    /// `None` if a signal terminated the process.
    pub exit_code: Option<i32>,
    /// `Null` unless stdout is JSON.
    pub json: Value,
    pub stdout: String,
    pub stderr: String,
}

/// An element of a run's `findings` in `--json`.
#[derive(Clone, Debug, Deserialize)]
pub struct Finding {
    pub id: String,
    pub kind: String,
    pub summary: String,
    #[serde(rename = "trail")]
    pub trail_path: String,
    #[serde(rename = "trail_steps")]
    pub trail_step_count: usize,
    /// The number of loop iterations that were measured. Only a leak has it.
    #[serde(rename = "repeats")]
    pub iteration_count: Option<u32>,
    /// The growth per iteration, by metric. Only a leak has it.
    #[serde(default)]
    pub growth: Value,
}

impl Finding {
    #[track_caller]
    pub fn assert_summary_contains(&self, expected_text: &str) -> &Self {
        assert!(self.summary.contains(expected_text), "expected `{expected_text}` in the summary of {self:#?}");
        self
    }

    #[track_caller]
    pub fn assert_trail_step_count(&self, expected_count: usize) -> &Self {
        assert_eq!(self.trail_step_count, expected_count, "unexpected trail length in {self:#?}");
        self
    }
}

/// An element of a run's `reasons` in `--json`.
#[derive(Deserialize)]
struct Reason {
    kind: String,
    code: String,
    text: String,
}

impl CommandOutput {
    #[track_caller]
    pub fn assert_exit_code(&self, expected_code: i32) -> &Self {
        assert_eq!(self.exit_code, Some(expected_code), "unexpected exit code from {self}");
        self
    }

    #[track_caller]
    pub fn assert_passed(&self) -> &Self {
        assert!(self.json["verdict"] == "pass" && self.list_findings().is_empty(), "expected a pass from {self}");
        self.assert_exit_code(0)
    }

    /// Asserts that the verdict is inconclusive, and that a run has an inconclusive reason with `reason_code`.
    #[track_caller]
    pub fn assert_inconclusive(&self, reason_code: &str) -> &Self {
        assert!(self.json["verdict"] == "inconclusive", "expected an inconclusive verdict from {self}");
        self.assert_reason_kind(reason_code, "inconclusive").assert_exit_code(3)
    }

    #[track_caller]
    pub fn assert_note(&self, reason_code: &str) -> &Self {
        self.assert_reason_kind(reason_code, "note")
    }

    /// Asserts that the text of a reason with `reason_code` contains `expected_text`.
    #[track_caller]
    pub fn assert_reason_contains(&self, reason_code: &str, expected_text: &str) -> &Self {
        let is_found = self.list_reason_texts(reason_code).iter().any(|text| text.contains(expected_text));
        assert!(is_found, "expected `{expected_text}` in a `{reason_code}` reason from {self}");
        self
    }

    #[track_caller]
    pub fn assert_no_reason(&self, reason_code: &str) -> &Self {
        assert!(self.list_reasons(reason_code).is_empty(), "expected no `{reason_code}` reason from {self}");
        self
    }

    /// Asserts that the command failed with exactly one finding, of `expected_kind`, and returns that finding.
    #[track_caller]
    pub fn assert_single_finding(&self, expected_kind: &str) -> Finding {
        self.assert_exit_code(1);
        match &self.list_findings()[..] {
            [finding] if finding.kind == expected_kind => finding.clone(),
            _ => panic!("expected one {expected_kind} finding from {self}"),
        }
    }

    /// Searches the human-readable output: stderr, and stdout unless that is JSON.
    #[track_caller]
    pub fn assert_output_contains(&self, expected_text: &str) -> &Self {
        let is_in_stdout = self.json.is_null() && self.stdout.contains(expected_text);
        assert!(is_in_stdout || self.stderr.contains(expected_text), "expected `{expected_text}` from {self}");
        self
    }

    pub fn get_runs(&self) -> &[Value] {
        self.json["runs"].as_array().map_or(&[], Vec::as_slice)
    }

    #[track_caller]
    pub fn get_first_run(&self) -> &Value {
        self.get_runs().first().unwrap_or_else(|| panic!("expected a run from {self}"))
    }

    /// Lists the findings of every run.
    pub fn list_findings(&self) -> Vec<Finding> {
        self.collect_from_runs("findings")
    }

    /// Lists the status of each screenshot of every run.
    pub fn list_screenshot_statuses(&self) -> Vec<String> {
        let screenshots: Vec<Value> = self.collect_from_runs("pictures");
        screenshots.iter().map(|screenshot| screenshot["status"].as_str().unwrap().to_owned()).collect()
    }

    /// Lists the text of each reason with `reason_code`, in every run.
    #[track_caller]
    pub fn list_reason_texts(&self, reason_code: &str) -> Vec<String> {
        self.list_reasons(reason_code).into_iter().map(|reason| reason.text).collect()
    }

    /// Lists the control labels under `coverage_key` in the first run's `coverage`.
    #[track_caller]
    pub fn list_controls(&self, coverage_key: &str) -> Vec<String> {
        Vec::deserialize(&self.get_first_run()["coverage"][coverage_key])
            .unwrap_or_else(|_| panic!("expected `coverage.{coverage_key}` from {self}"))
    }

    /// Reads the steps of the first run's trail, without its header.
    pub fn read_trail_steps(&self) -> Vec<Value> {
        let trail = self.read_file(&self.get_first_run()["trail"]);
        trail.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn read_report(&self) -> String {
        self.read_file(&self.json["report"])
    }

    #[track_caller]
    fn assert_reason_kind(&self, reason_code: &str, expected_kind: &str) -> &Self {
        let is_found = self.list_reasons(reason_code).iter().any(|reason| reason.kind == expected_kind);
        assert!(is_found, "expected a reason with kind `{expected_kind}` and code `{reason_code}` from {self}");
        self
    }

    /// Panics on an unknown `reason_code`, for which an assertion of absence could never fail.
    #[track_caller]
    fn list_reasons(&self, reason_code: &str) -> Vec<Reason> {
        let parsed_code = ReasonCode::deserialize(json!(reason_code)).unwrap();
        assert_ne!(parsed_code, ReasonCode::Unclassified, "`{reason_code}` is not a reason code");
        let mut reasons: Vec<Reason> = self.collect_from_runs("reasons");
        reasons.retain(|reason| reason.code == reason_code);
        reasons
    }

    /// Concatenates the array under `key` in every run.
    fn collect_from_runs<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Vec<T> {
        self.get_runs().iter().flat_map(|run| Vec::<T>::deserialize(&run[key]).unwrap()).collect()
    }

    fn read_file(&self, path: &Value) -> String {
        let contents = path.as_str().and_then(|path| fs::read_to_string(path).ok());
        contents.unwrap_or_else(|| panic!("cannot read the file {path} from {self}"))
    }
}

impl fmt::Display for CommandOutput {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { command_line, exit_code, json, stdout, stderr } = self;
        let compact_stdout = if json.is_null() { stdout.clone() } else { json.to_string() };
        write!(formatter, "`soakd {command_line}`, which exited with {exit_code:?}:\n{stderr}\n{compact_stdout}")
    }
}
