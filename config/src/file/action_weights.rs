//! The `mix` table of a state: how often a walk chooses each kind of action.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::trail::action::ActionKind;

const MAX_WEIGHT: f64 = 1e6;

/// The positive weight of each enabled kind of action.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "BTreeMap<ActionKind, Weight>")]
#[schemars(inline)]
pub struct ActionKindWeights(BTreeMap<ActionKind, f64>);

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub(super) struct Weight(#[schemars(range(min = 0, max = MAX_WEIGHT))] f64);

#[derive(Debug, thiserror::Error)]
pub enum WeightError {
    #[error("a weight is above 0 and at most {MAX_WEIGHT}, not {0}")]
    OutOfRange(f64),
    #[error("the mix turns every kind of action off")]
    AllZero,
}

impl Weight {
    pub fn validate(self) -> Result<f64, WeightError> {
        if self.0 > 0.0 && self.0 <= MAX_WEIGHT { Ok(self.0) } else { Err(WeightError::OutOfRange(self.0)) }
    }
}

impl ActionKindWeights {
    pub fn iter(&self) -> impl Iterator<Item = (ActionKind, f64)> {
        self.0.iter().map(|(kind, weight)| (*kind, *weight))
    }

    pub fn contains(&self, kind: ActionKind) -> bool {
        self.0.contains_key(&kind)
    }
}

impl Default for ActionKindWeights {
    fn default() -> Self {
        Self(BTreeMap::from([
            (ActionKind::Click, 24.0),
            (ActionKind::Drag, 5.0),
            (ActionKind::Key, 6.0),
            (ActionKind::Type, 5.0),
            (ActionKind::Scroll, 2.0),
            (ActionKind::Hover, 4.0),
            (ActionKind::Resize, 1.0),
            (ActionKind::Wait, 0.5),
        ]))
    }
}

/// A weight of 0 disables its kind of action.
impl TryFrom<BTreeMap<ActionKind, Weight>> for ActionKindWeights {
    type Error = WeightError;

    fn try_from(raw_weights: BTreeMap<ActionKind, Weight>) -> Result<Self, WeightError> {
        let mut weights = BTreeMap::new();
        for (kind, weight) in raw_weights {
            if weight.0 != 0.0 {
                weights.insert(kind, weight.validate()?);
            }
        }
        if weights.is_empty() {
            return Err(WeightError::AllZero);
        }
        Ok(Self(weights))
    }
}
