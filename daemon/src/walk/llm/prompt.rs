//! Describes the current screen to the model, with its secrets redacted.

use soakd_browser::secrets::redact_for_model;
use soakd_config::State;
use soakd_probes::{
    page::coverage::CoverageTracker,
    protocol::ui_tree::{ReadUiTree, ReferenceTable},
};

use super::{action_space::ActionSpace, client::ModelRequest};
use crate::engine::{Page, Result, RunContext};

const MAX_READ_NODES: usize = 400;
/// This many nodes and the action labels fit the default context of 4,096 tokens of local model servers.
const MAX_PROMPT_NODES: usize = 50;
const MAX_UNREACHED_LABELS: usize = 15;
/// How often the model may select one action on one screen in one turn. A small model would otherwise repeat an action
/// indefinitely.
const MAX_SELECTIONS_PER_ACTION: usize = 2;

/// An action that the model selected.
pub struct Selection {
    pub screen_hash: u32,
    pub action_label: String,
}

pub struct Prompt {
    pub request: ModelRequest,
    pub action_space: ActionSpace,
    /// The screenshot to save with an annotation. Unlike the one in `request`, it is present even if it may show a
    /// secret.
    pub screenshot_png: Vec<u8>,
}

pub struct PromptBuilder<'a> {
    state: &'a State,
    references: ReferenceTable,
    secrets: Vec<String>,
}

impl<'a> PromptBuilder<'a> {
    pub fn new(context: RunContext<'a>) -> Self {
        Self {
            state: &context.spec.state,
            references: ReferenceTable::default(),
            secrets: context.list_known_secrets(),
        }
    }

    /// `selections` has the model's actions in the current turn. Returns `None` if no action is available.
    pub async fn build_prompt(
        &mut self,
        page: &Page<'_>,
        coverage: &CoverageTracker,
        selections: &[Selection],
    ) -> Result<Option<Prompt>> {
        let mut tree = page.call_probe(ReadUiTree(MAX_READ_NODES)).await?;
        self.references.assign_references(&mut tree);
        // Returns whether `text` contained a secret.
        let redact_text = |text: &mut String| redact_for_model(text, &self.secrets);
        let may_show_secret = tree.redact(redact_text) || tree.nodes.iter().any(|node| node.has_flag("filled"));
        let mut unreached_labels = coverage.get_coverage(&[]).never_reached_labels;
        unreached_labels.retain_mut(|label| !redact_text(label));
        tree.prune(MAX_PROMPT_NODES, |node| node.has_flag("editable") || unreached_labels.contains(&node.name));

        let screen_hash = page.get_observation().screen_hash;
        let mut action_space = ActionSpace::new(&tree, self.state, &page.evaluate_menu_conditions());
        action_space.retain_labels(|label| {
            let is_same_selection =
                |selection: &&Selection| selection.screen_hash == screen_hash && selection.action_label == label;
            selections.iter().filter(is_same_selection).count() < MAX_SELECTIONS_PER_ACTION
        });
        let action_labels = action_space.list_labels();
        if action_labels.is_empty() {
            return Ok(None);
        }

        unreached_labels.truncate(MAX_UNREACHED_LABELS);
        let selected_labels: Vec<_> = selections.iter().map(|selection| selection.action_label.as_str()).collect();
        let prompt = format!(
            "Outline:\n{tree}\n\nNever reached: {unreached_labels:?}\n\nYour last actions:\n{}\n\nMenu:\n{}",
            selected_labels.join("\n"),
            action_labels.join("\n")
        );
        let screenshot_png = page.get_tab().capture_screenshot().await?;
        let request =
            ModelRequest { prompt, action_labels, screenshot_png: (!may_show_secret).then(|| screenshot_png.clone()) };
        Ok(Some(Prompt { request, action_space, screenshot_png }))
    }
}
