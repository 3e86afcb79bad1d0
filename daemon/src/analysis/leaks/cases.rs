//! The loops that have been examined, and what they account for.

use soakd_config::{Action, ActionKind};
use soakd_probes::{
    IterationSample, Metric, ReasonCode, ReproductionRate,
    leak::{
        retainer::Retainer,
        trend::{self, GrowthRates},
    },
};
use soakd_search::Loop;

/// What Chrome's undo stack may keep for one key or phrase.
const NODES_AN_EDIT: f64 = 5.0;

/// A loop that grew, and what was made of it.
pub struct Case {
    pub found: Loop,
    /// As screened, which is how other loops are compared with it.
    pub early_growth: GrowthRates,
    pub holders: Vec<Retainer>,
    pub outcome: Outcome,
}

pub enum Outcome {
    Leak {
        growth: GrowthRates,
        readings: Vec<IterationSample>,
        /// In fresh pages, that of the proof included.
        reproduced: ReproductionRate,
    },
    /// With the reason, as the end of a sentence.
    Harmless(ReasonCode, String),
    /// It adds what a person can see, here or in another view.
    Content,
    /// Chrome itself keeps what grows, as it does for its undo stack.
    Browsers,
    /// It may grow only because its writes were blocked.
    BlockedWrites,
    /// The same leak or cache as an earlier case.
    Duplicate,
    /// It did not grow again in a fresh page.
    Vanished,
    /// Its steps cannot be taken in a fresh page.
    Unreachable,
    /// There was no time to tell. Unless it `is_grave`, that weighs no more than a loop that was never tried.
    Undecided { is_grave: bool },
}

impl Outcome {
    /// Why the growth does no harm, as the end of a sentence.
    pub fn excuse(&self) -> Option<(ReasonCode, &str)> {
        match self {
            Self::Harmless(code, why) => Some((*code, why)),
            Self::Content => Some((ReasonCode::GrowthContent, "is content that a user can see")),
            Self::Browsers => Some((ReasonCode::GrowthBrowserOwned, "is retained by the browser, not by the app")),
            Self::BlockedWrites => {
                Some((ReasonCode::CausedByBlockedWrite, "may be caused by the writes that soakd blocked"))
            }
            Self::Leak { .. } | Self::Duplicate | Self::Vanished | Self::Unreachable | Self::Undecided { .. } => None,
        }
    }
}

#[derive(Default)]
pub struct Cases(pub Vec<Case>);

impl Cases {
    /// Adds a case that ended before any holder was looked for.
    pub fn close(&mut self, found: Loop, early_growth: GrowthRates, outcome: Outcome) {
        self.0.push(Case { found, early_growth, holders: Vec::new(), outcome });
    }

    /// Whether the known loops, where they are part of `steps`, explain all of `growth`.
    pub fn account_for(&self, steps: &[Action], growth: &GrowthRates) -> bool {
        let known: GrowthRates = self.0.iter().flat_map(|case| case.growth_in(steps)).collect();
        !known.is_empty() && trend::is_explained_by(growth, &known)
    }

    /// Whether a leak, or harmless loops taken often enough in `steps`, explain a `rise` in `metric`.
    pub fn explain(&self, metric: Metric, rise: i64, steps: &[Action]) -> bool {
        let harmless = self.0.iter().filter(|case| case.outcome.excuse().is_some());
        let explained: f64 = harmless.map(|case| trend::get_rate(&case.growth_in(steps), metric)).sum();
        // The walk also goes round a loop in ways that are not counted, by key or in a burst.
        let has_content =
            |case: &Case| matches!(case.outcome, Outcome::Content) && trend::get_rate(&case.early_growth, metric) > 0.0;
        // How much of the content is on show, or in the page at all, depends on the view that the walk ended in.
        self.have_leak_of(metric) || self.0.iter().any(has_content) || explained > 0.0 && explained * 3.0 >= rise as f64
    }

    pub fn have_leak_of(&self, metric: Metric) -> bool {
        self.0
            .iter()
            .any(|case| matches!(&case.outcome, Outcome::Leak { growth, .. } if trend::get_rate(growth, metric) > 0.0))
    }

    /// Whether these holders are all known leaks, or this is a known leak or cache reached another way.
    pub fn have_twin(&self, holders: &[Retainer], growth: &GrowthRates) -> bool {
        let has = |case: &Case, holder: &Retainer| {
            case.holders.iter().any(|known| known.to_specific_finding_key() == holder.to_specific_finding_key())
        };
        let is_known_leak =
            |holder| self.0.iter().any(|case| matches!(case.outcome, Outcome::Leak { .. }) && has(case, holder));
        let is_twin = |case: &Case| {
            holders.iter().any(|holder| has(case, holder)) && trend::is_explained_by(growth, &case.early_growth)
        };
        !holders.is_empty() && holders.iter().all(is_known_leak) || self.0.iter().any(is_twin)
    }
}

impl Case {
    /// What this loop would add over `steps`, going by how often its rarest step is among them.
    fn growth_in(&self, steps: &[Action]) -> GrowthRates {
        let inputs = || steps.iter().flat_map(Action::as_atomic_actions);
        let count = |part: &Action| inputs().filter(|step| gist(step) == gist(part)).count();
        let times = self.found.steps.iter().map(count).min().unwrap_or(0) as f64;
        let mut growth: GrowthRates = self.early_growth.iter().map(|(metric, rate)| (*metric, rate * times)).collect();
        // Once one edit has been seen to fill Chrome's undo stack, any other may.
        if matches!(self.outcome, Outcome::Browsers) {
            let edits = inputs().filter(|step| matches!(step.get_kind(), ActionKind::Type | ActionKind::Key)).count();
            growth.insert(0, (Metric::Nodes, edits as f64 * NODES_AN_EDIT));
        }
        growth.retain(|(_, rate)| *rate > 0.0);
        growth
    }
}

/// A step without its particulars, such as the text that was typed.
fn gist(step: &Action) -> (ActionKind, String) {
    let what = match step {
        Action::Key { key, .. } => key.to_string(),
        other => other.get_target().map_or_default(ToString::to_string),
    };
    (step.get_kind(), what)
}
