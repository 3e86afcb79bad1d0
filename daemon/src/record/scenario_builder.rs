//! Converts recorded entries to a scenario with minimal targets, bounded waits, and variables instead of secrets.

use std::time::Duration;

use soakd_browser::secrets::SecretSet;
use soakd_config::{Action, Checkpoint, Scenario, Target, create_unique_name};
use soakd_probes::protocol::recorder::RecordedElement;

use super::event_coalescer::{RecordingBuilder, RecordingEntry, RecordingEntryKind};

/// A shorter pause is not recorded, since every step waits for the page to settle and for its target.
const MIN_PAUSE: Duration = Duration::from_millis(300);
pub const MAX_PAUSE: Duration = Duration::from_secs(2);
const PAUSE_RESOLUTION_MS: u32 = 100;
/// A control whose name, test id or path contains one of these is taken to toggle a password's visibility.
const VISIBILITY_TOGGLE_KEYWORDS: [&str; 5] = ["show", "hide", "reveal", "toggle", "visib"];
/// A longer field name is not used in a variable name.
const MAX_FIELD_NAME_BYTES: usize = 30;

pub struct Recording {
    pub scenario: Scenario,
    /// The name of each environment variable that the scenario uses, with the text that was typed.
    pub secrets: Vec<(String, String)>,
}

impl RecordingBuilder {
    /// Adds the recorded steps to `empty_scenario`, which has a name and a header.
    pub fn build_recording(self, empty_scenario: Scenario) -> Recording {
        let mut secret_set = SecretSet::default();
        for secret in self.entries.iter().filter_map(get_secret) {
            secret_set.add(secret);
        }
        let entries = remove_partial_secrets(&self.entries);
        let mut recording = Recording { scenario: empty_scenario, secrets: Vec::new() };
        // A variable is named after the password field, even if the same text was typed into another field first.
        for entry in &entries {
            if let Some(secret) = get_secret(entry) {
                recording.get_or_create_variable(entry, secret);
            }
        }

        let mut previous_end_time = None;
        for entry in &entries {
            if let Some(end_time) = previous_end_time
                && entry.kind != RecordingEntryKind::LoopStart
            {
                recording.add_pause(entry.start_time.saturating_sub(end_time));
            }
            previous_end_time = previous_end_time.max(Some(entry.end_time));
            recording.add_entry(entry, &secret_set);
        }

        let scenario = &mut recording.scenario;
        if scenario.loop_start_index.is_some_and(|index| Action::contains_only_waits(&scenario.steps[index..])) {
            scenario.loop_start_index = None;
        }
        recording
    }
}

impl Recording {
    fn add_pause(&mut self, pause: Duration) {
        if pause >= MIN_PAUSE {
            let pause_ms = pause.min(MAX_PAUSE).as_millis() as u32;
            self.scenario.steps.push(Action::Wait { ms: pause_ms - pause_ms % PAUSE_RESOLUTION_MS });
        }
    }

    fn add_entry(&mut self, entry: &RecordingEntry, secret_set: &SecretSet) {
        let step_count = self.scenario.steps.len();
        match &entry.kind {
            RecordingEntryKind::LoopStart => self.scenario.loop_start_index = Some(step_count),
            RecordingEntryKind::Checkpoint => {
                let name = format!("checkpoint-{}", self.scenario.checkpoints.len() + 1);
                self.scenario.checkpoints.push((step_count, Checkpoint::new(name)));
            }
            RecordingEntryKind::Step(action) => {
                let mut step = action.clone();
                if let Some(element) = &entry.element {
                    step = step.with_target(minimize_target(element, action, secret_set)).without_coordinates();
                }
                self.replace_secrets(&mut step, entry, secret_set);
                self.scenario.steps.push(step);
            }
        }
    }

    fn replace_secrets(&mut self, step: &mut Action, entry: &RecordingEntry, secret_set: &SecretSet) {
        match step {
            // A password may also have been typed into a plain text field.
            Action::Fill { text, variable, .. } | Action::AcceptDialog { text, variable }
                if get_secret(entry).is_some() || secret_set.occurs_in(text) =>
            {
                *variable = Some(self.get_or_create_variable(entry, text));
                text.clear();
            }
            Action::Navigate { path } if secret_set.occurs_in(path) => {
                let path_without_query = path.split(['?', '#']).next().filter(|part| !secret_set.occurs_in(part));
                *path = path_without_query.unwrap_or("/").to_owned();
            }
            _ => {}
        }
    }

    /// Returns a name like `SOAKD_CHECKOUT_PASSWORD`. Equal secrets share one variable.
    fn get_or_create_variable(&mut self, entry: &RecordingEntry, secret: &str) -> String {
        if let Some((variable_name, _)) = self.secrets.iter().find(|(_, value)| value == secret) {
            return variable_name.clone();
        }
        let field_name = entry.element.as_ref().map(|element| element.target.name.as_str()).filter(|name| {
            let has_letter = name.contains(|character: char| character.is_ascii_alphabetic());
            has_letter && name.len() <= MAX_FIELD_NAME_BYTES && !name.contains(secret)
        });
        let raw_name = format!("soakd {} {}", self.scenario.name, field_name.unwrap_or("secret")).to_uppercase();
        let words: Vec<_> = raw_name
            .split(|character: char| !character.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let is_taken = |name: &str| self.secrets.iter().any(|(variable_name, _)| variable_name == name);
        let variable_name = create_unique_name(&words.join("_"), '_', is_taken);
        self.secrets.push((variable_name.clone(), secret.to_owned()));
        variable_name
    }
}

fn get_secret(entry: &RecordingEntry) -> Option<&str> {
    match entry.get_action()? {
        Action::Fill { text, .. } | Action::AcceptDialog { text, .. } if entry.is_secret && !text.is_empty() => {
            Some(text)
        }
        _ => None,
    }
}

/// Removes the first part of a password that was continued after a click on "Show", so that it needs no variable.
fn remove_partial_secrets(entries: &[RecordingEntry]) -> Vec<&RecordingEntry> {
    let is_partial_secret = |index: usize| {
        let entry = &entries[index];
        let later_entries = &entries[index + 1..];
        let toggle_count = later_entries.iter().take_while(|later_entry| is_visibility_toggle(later_entry)).count();
        let is_continued = later_entries.get(toggle_count).is_some_and(|next_entry| {
            get_secret(next_entry).is_some() && next_entry.get_element_path() == entry.get_element_path()
        });
        get_secret(entry).is_some() && toggle_count > 0 && is_continued
    };
    (0..entries.len()).filter(|&index| !is_partial_secret(index)).map(|index| &entries[index]).collect()
}

fn is_visibility_toggle(entry: &RecordingEntry) -> bool {
    let Some(Action::Click { target, .. }) = entry.get_action() else { return false };
    let identifiers = format!("{} {} {}", target.name, target.test_id, target.css_path).to_lowercase();
    VISIBILITY_TOGGLE_KEYWORDS.iter().any(|keyword| identifiers.contains(keyword))
}

/// Returns a target with only the fields that are needed to find `element` again and to repeat `action` on it.
fn minimize_target(element: &RecordedElement, action: &Action, secret_set: &SecretSet) -> Target {
    let mut target = element.target.clone();
    if matches!(action, Action::Click { .. }) && !target.is_click_position_significant() {
        target.offset_percent = None;
    }
    if secret_set.occurs_in(&target.name) {
        let selector = target.css_path.rsplit(" >>> ").next().unwrap_or_default().to_owned();
        return Target { selector, offset_percent: target.offset_percent, ..Target::default() };
    }
    // A number in the name may change, and then only the path identifies the element. An exported test also needs the
    // path to enter a frame or a shadow root.
    let has_number = target.name.contains(|character: char| character.is_ascii_digit());
    if element.is_unique && !has_number && !target.css_path.contains(">>>") {
        target.css_path.clear();
    }
    target
}
