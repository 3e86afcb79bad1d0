//! The `menu` key of a state: weighted actions on selectors or keys.

use schemars::JsonSchema;
use serde::Deserialize;

use super::action_weights::{Weight, WeightError};
use crate::{
    trail::action::ActionKind,
    values::{expression::Expression, key::Key},
};

const DEFAULT_WEIGHT: f64 = 1.0;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "RawWeightedAction")]
pub struct WeightedAction {
    pub action: ActionSpec,
    pub weight: f64,
    /// The menu condition. While it is false, the action is chosen neither through this entry nor by action kind.
    pub condition: Option<Expression>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ActionSpec {
    /// An action of `kind` on an element that matches `selector`.
    Element { kind: ActionKind, selector: Expression },
    /// A press of one of these keys.
    Keys(Vec<Key>),
}

/// A weighted action. Needs exactly one of `click`, `drag`, `hover`, `scroll`, `type` and `keys`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub(super) struct RawWeightedAction {
    /// A selector for the elements to click.
    click: Option<Expression>,
    /// A selector for the elements to drag.
    drag: Option<Expression>,
    /// A selector for the elements to hover over.
    hover: Option<Expression>,
    /// A selector for the elements to scroll.
    scroll: Option<Expression>,
    /// A selector for the fields to type into.
    r#type: Option<Expression>,
    /// The keys to press, such as "ArrowUp" or "Control+z".
    #[schemars(with = "Option<Vec<String>>")]
    keys: Option<Vec<Key>>,
    /// The weight, relative to the other entries.
    #[schemars(extend("default" = DEFAULT_WEIGHT))]
    weight: Option<Weight>,
    /// A condition that enables the action.
    when: Option<Expression>,
}

#[derive(Debug, thiserror::Error)]
pub enum WeightedActionError {
    #[error("a menu entry needs exactly one of click, drag, hover, scroll, type and keys")]
    NotExactlyOneAction,
    #[error(transparent)]
    Weight(#[from] WeightError),
}

impl TryFrom<RawWeightedAction> for WeightedAction {
    type Error = WeightedActionError;

    fn try_from(raw_action: RawWeightedAction) -> Result<Self, WeightedActionError> {
        let mut actions = Vec::new();
        for (kind, selector) in [
            (ActionKind::Click, raw_action.click),
            (ActionKind::Drag, raw_action.drag),
            (ActionKind::Hover, raw_action.hover),
            (ActionKind::Scroll, raw_action.scroll),
            (ActionKind::Type, raw_action.r#type),
        ] {
            if let Some(selector) = selector {
                actions.push(ActionSpec::Element { kind, selector });
            }
        }
        if let Some(keys) = raw_action.keys.filter(|keys| !keys.is_empty()) {
            actions.push(ActionSpec::Keys(keys));
        }
        let [action] = actions.try_into().map_err(|_| WeightedActionError::NotExactlyOneAction)?;
        let weight = raw_action.weight.map_or(Ok(DEFAULT_WEIGHT), Weight::validate)?;
        Ok(Self { action, weight, condition: raw_action.when })
    }
}
