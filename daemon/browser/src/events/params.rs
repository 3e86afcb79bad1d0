//! Parsing of event parameters, and the parameter types that several domains share.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

/// Returns `None` if `params` does not match `T`. The event is then ignored.
pub(super) fn parse_params<T: DeserializeOwned>(params: &RawValue) -> Option<T> {
    serde_json::from_str(params.get()).ok()
}

/// The values of CDP's `Network.ResourceType` that the handlers distinguish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(super) enum ResourceType {
    Document,
    Stylesheet,
    Media,
    Script,
    #[serde(rename = "XHR")]
    Xhr,
    Fetch,
    EventSource,
    Ping,
    #[serde(rename = "CSPViolationReport")]
    CspViolationReport,
    /// CDP's own value `Other`, as for a favicon or a worker's script.
    Other,
    /// A missing value, or one that is not listed here.
    #[default]
    #[serde(other)]
    Unlisted,
}
