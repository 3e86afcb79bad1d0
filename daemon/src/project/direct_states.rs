//! Reads the states that an app lists through its Direct bridge.

use soakd_browser::LaunchMode;
use soakd_config::{Config, Expression, State};
use soakd_probes::rules::direct;

use crate::{
    engine::{PageError, PageOptions, RunContext, open_page},
    support::error::CliError,
};

/// The state at `manifest_path`, which is ready when its page has the bridge. It has only the timeouts of `defaults`.
pub(super) fn create_bridge_state(manifest_path: &str, defaults: &State) -> State {
    let ready_condition = Some(Expression::new(direct::HAS_BRIDGE_EXPRESSION));
    State {
        path: manifest_path.to_owned(),
        ready_condition,
        hang_timeout: defaults.hang_timeout,
        ready_timeout: defaults.ready_timeout,
        ..State::default()
    }
}

/// The state of `context` must come from [`create_bridge_state`]. The states of `config` override the listed ones.
pub(super) async fn read_direct_states(context: RunContext<'_>, config: &Config) -> Result<Vec<State>, CliError> {
    let mut browser = context.options.create_browser(LaunchMode::Normal);
    let page = match open_page(&mut browser, context, PageOptions::REPLAY).await {
        Err(PageError::NotReady(_)) => {
            return Err(CliError::environment(format!("{} has no Direct bridge", context.spec.url)));
        }
        result => result?,
    };
    let bridge_json = page.get_tab().evaluate_in_main_world(direct::READ_BRIDGE_EXPRESSION).await?;
    direct::build_states(&bridge_json, &context.spec.state.path, &config.defaults, &config.states)
        .map_err(CliError::environment)
}
