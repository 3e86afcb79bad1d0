//! Minimizes a failing sequence of steps.
//!
//! A sequence is *simpler* if it has fewer inputs, or as many inputs of more basic kinds. Each pass tries only simpler
//! candidates, so shrinking terminates.

use std::collections::{BTreeSet, HashSet};

use soakd_config::{Action, ClickKind, Interruption, Target};

/// The number of pairs is quadratic in the number of steps.
const MAX_STEPS_FOR_PAIR_REMOVAL: usize = 16;
/// For fewer steps, removing chunks is as fast as removing all steps of one kind.
const MIN_STEPS_FOR_KIND_REMOVAL: usize = 9;
const SUFFIX_GROWTH_FACTOR: usize = 4;

pub enum AttemptResult {
    /// The failure was reproduced. Contains the steps that were executed until it occurred.
    Failed(Vec<Action>),
    Passed,
    /// No time is left for another attempt.
    OutOfBudget,
}

/// Returns the simplest failing steps found, or `None` if no attempt failed. If `is_failure_confirmed`, `steps` are
/// known to fail and are not tried again. An error from `run_attempt` ends the shrinking, and is returned.
pub async fn shrink_steps<E>(
    steps: Vec<Action>,
    is_failure_confirmed: bool,
    mut run_attempt: impl AsyncFnMut(&[Action]) -> Result<AttemptResult, E>,
) -> Result<Option<Vec<Action>>, E> {
    let mut attempt_error = None;
    let run_attempt = async |steps: &[Action]| {
        run_attempt(steps).await.unwrap_or_else(|error| {
            attempt_error = Some(error);
            AttemptResult::OutOfBudget
        })
    };
    let mut shrinker =
        Shrinker { best_steps: steps, is_failure_confirmed, passing_candidates: HashSet::new(), run_attempt };
    shrinker.run_passes().await;
    let failing_steps = shrinker.is_failure_confirmed.then_some(shrinker.best_steps);
    attempt_error.map_or(Ok(failing_steps), Err)
}

struct Shrinker<F> {
    best_steps: Vec<Action>,
    /// Whether `best_steps` are known to fail.
    is_failure_confirmed: bool,
    passing_candidates: HashSet<Vec<Action>>,
    run_attempt: F,
}

/// Each method returns `None` when the budget is exhausted.
impl<F: AsyncFnMut(&[Action]) -> AttemptResult> Shrinker<F> {
    async fn run_passes(&mut self) -> Option<()> {
        self.try_suffixes().await?;
        if !self.is_failure_confirmed && !self.try_candidate(self.best_steps.clone()).await? {
            return None;
        }
        self.remove_kinds().await?;
        loop {
            self.remove_chunks().await?;
            let previous_steps = self.best_steps.clone();
            self.remove_pair().await?;
            self.simplify_steps().await?;
            if self.best_steps == previous_steps {
                return Some(());
            }
        }
    }

    /// Returns whether `candidate` failed, and therefore replaced `best_steps`. No candidate is run twice.
    async fn try_candidate(&mut self, candidate: Vec<Action>) -> Option<bool> {
        if (self.is_failure_confirmed && candidate == self.best_steps) || self.passing_candidates.contains(&candidate) {
            return Some(false);
        }
        match (self.run_attempt)(&candidate).await {
            AttemptResult::Failed(executed_steps) => {
                self.best_steps = if executed_steps.len() < candidate.len() { executed_steps } else { candidate };
                self.is_failure_confirmed = true;
                Some(true)
            }
            AttemptResult::Passed => {
                self.passing_candidates.insert(candidate);
                Some(false)
            }
            AttemptResult::OutOfBudget => None,
        }
    }

    /// Most failures need only their last few steps.
    async fn try_suffixes(&mut self) -> Option<()> {
        let mut suffix_length = 1;
        while suffix_length < self.best_steps.len() {
            let suffix = self.best_steps[self.best_steps.len() - suffix_length..].to_vec();
            if self.try_candidate(suffix).await? {
                break;
            }
            suffix_length *= SUFFIX_GROWTH_FACTOR;
        }
        Some(())
    }

    /// Tries to remove all steps of each action kind.
    async fn remove_kinds(&mut self) -> Option<()> {
        let kinds: BTreeSet<_> = self.best_steps.iter().map(Action::get_kind).collect();
        for kind in kinds.into_iter().rev() {
            if self.best_steps.len() >= MIN_STEPS_FOR_KIND_REMOVAL {
                let candidate = self.best_steps.iter().filter(|step| step.get_kind() != kind).cloned().collect();
                self.try_candidate(candidate).await?;
            }
        }
        Some(())
    }

    /// Delta debugging: tries to remove chunks of decreasing size, and then single steps until none can be removed.
    async fn remove_chunks(&mut self) -> Option<()> {
        let mut chunk_size = self.best_steps.len().div_ceil(2);
        while chunk_size > 0 {
            let previous_length = self.best_steps.len();
            let mut chunk_start = 0;
            while chunk_start < self.best_steps.len() {
                let chunk_end = (chunk_start + chunk_size).min(self.best_steps.len());
                let candidate = [&self.best_steps[..chunk_start], &self.best_steps[chunk_end..]].concat();
                if !self.try_candidate(candidate).await? {
                    chunk_start += chunk_size;
                }
            }
            if chunk_size > 1 || self.best_steps.len() == previous_length {
                chunk_size /= 2;
            }
        }
        Some(())
    }

    /// A step and its inverse can only be removed together. They are usually adjacent, or two uses of one toggle.
    async fn remove_pair(&mut self) -> Option<()> {
        let steps = self.best_steps.clone();
        if !(3..=MAX_STEPS_FOR_PAIR_REMOVAL).contains(&steps.len()) {
            return Some(());
        }
        let get_element = |index: usize| steps[index].get_target().map(Target::without_coordinates);
        for later_index in 0..steps.len() {
            for earlier_index in 0..later_index {
                if later_index != earlier_index + 1 && get_element(earlier_index) != get_element(later_index) {
                    continue;
                }
                let candidate =
                    [&steps[..earlier_index], &steps[earlier_index + 1..later_index], &steps[later_index + 1..]]
                        .concat();
                if self.try_candidate(candidate).await? {
                    return Some(());
                }
            }
        }
        Some(())
    }

    async fn simplify_steps(&mut self) -> Option<()> {
        let mut index = 0;
        while index < self.best_steps.len() {
            for replacement in list_simplifications(&self.best_steps[index]) {
                let candidate = [&self.best_steps[..index], &replacement, &self.best_steps[index + 1..]].concat();
                if self.try_candidate(candidate).await? {
                    break;
                }
            }
            index += 1;
        }
        Some(())
    }
}

/// Returns the sequences that may replace `step`, simplest first.
fn list_simplifications(step: &Action) -> Vec<Vec<Action>> {
    match step.clone() {
        Action::Burst { actions } => {
            let mut replacements = vec![actions.clone()];
            if actions.len() > 2 {
                for removed_index in 0..actions.len() {
                    let mut remaining_actions = actions.clone();
                    remaining_actions.remove(removed_index);
                    replacements.push(vec![Action::Burst { actions: remaining_actions }]);
                }
            }
            replacements
        }
        Action::Drag { target, delta, interruption: Some(interruption) } => {
            let interrupting_action = match interruption {
                Interruption::Key(key) => Action::Key { key, target: None },
                Interruption::Scroll(delta) => Action::Scroll { target: target.clone(), delta },
                Interruption::Resize(viewport) => Action::Resize { viewport },
            };
            let drag = Action::Drag { target, delta, interruption: None };
            vec![
                vec![drag.clone()],
                vec![interrupting_action.clone()],
                vec![drag.clone(), interrupting_action.clone()],
                vec![interrupting_action, drag],
            ]
        }
        Action::Click { target, kind: ClickKind::Double } => {
            vec![vec![Action::new_click(target.clone())], vec![Action::new_click(target); 2]]
        }
        Action::Drag { target, .. } | Action::Click { target, kind: ClickKind::Right } => {
            vec![vec![Action::new_click(target)]]
        }
        Action::Click { target, .. } => vec![vec![Action::Hover { target }]],
        Action::Key { key, target: Some(target) } if key.is_activation_key() => vec![vec![Action::new_click(target)]],
        Action::Type { target, text } => match text.split_once(' ') {
            Some((first_word, other_words)) => [first_word, other_words]
                .map(|text| vec![Action::Type { target: target.clone(), text: text.into() }])
                .into(),
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}
