//! Parses the files that users write and commit into validated types.
//!
//! [`Config`] is `soakd.toml`: an [`AppConfig`] and its [`State`]s. A [`Trail`] is a list of [`Action`]s, one per JSON
//! line, and a [`Scenario`] is such a list with [`Checkpoint`]s.
//!
//! Dependencies go one way: `auth`, `file`, `trail`, `values`, `diagnostic`.

mod auth;
mod diagnostic;
mod file;
mod schema_alias;
pub mod secret_detection;
mod suggestion;
mod text_file;
mod trail;
mod unique_name;
mod values;

pub use auth::{
    credentials::Credentials,
    resolution::CredentialsError,
    storage_state::{Cookie, OriginStorage, StorageState},
};
pub use diagnostic::{ConfigError, SourceOffset};
pub use file::{
    action_weights::ActionKindWeights,
    agents::{AGENT_SECRET_PREFIX, AgentsConfig, ModelConfig},
    allowed_writes::AllowedWrites,
    app::{AppConfig, AppSource},
    checks::{Checks, ChecksError},
    config::Config,
    exploration::{ExplorationRequirements, Gesture},
    limits::{GrowthLimit, GrowthLimits},
    login::Login,
    mask::Mask,
    mute::Mute,
    rules::{Rule, RuleCondition},
    safety::SafetyConfig,
    state::{BUILT_IN_VALUES, State},
    transport::TransportConfig,
    watch::{WatchConfig, Webhook, WebhookError},
    weighted_actions::{ActionSpec, WeightedAction},
};
pub use trail::{
    action::{Action, ActionKind, ClickKind, Interruption},
    checkpoint::{Checkpoint, CheckpointError, ColorScheme, OPENING_CHECKPOINT},
    error::{FormatError, LineError, ScenarioNameError, TrailError},
    scenario::{Author, MAX_CHECKPOINT_COUNT, Scenario, ScenarioHeader},
    target::{Point, Target},
    trail_file::{ExpectedFinding, Trail, TrailHeader, TrailWriter},
};
pub use unique_name::create_unique_name;
pub use values::{
    duration::{DurationError, parse_duration},
    expression::Expression,
    key::{Key, KeyError},
    origins::{is_loopback, is_same_domain, is_same_host, is_same_server},
    template::{Template, TemplateError},
    url::{UrlError, parse_url},
    viewport::{Viewport, ViewportError},
};

/// The JSON schema of `soakd.toml`. It is generated from the serde types by the test in `file/schema.rs`.
pub const SCHEMA: &str = include_str!("../schema.json");
