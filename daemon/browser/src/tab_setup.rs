//! Configures a page when a tab opens, and resets it for reuse.

use chromiumoxide::cdp::{
    browser_protocol::{browser, emulation::SetFocusEmulationEnabledParams, fetch, log, network, page, storage},
    js_protocol::runtime,
};
use url::Origin;

use crate::{
    auto_attach,
    constants::REALM_BINDING_NAME,
    emulation,
    error::Result,
    evaluation::{Evaluator, build_isolated_script_command},
    request_policy::RequestPolicy,
    session::{Session, wait_for_all},
    tab_options::TabOptions,
};

/// Clears `sessionStorage` and `window.name`, which outlive a navigation, and evaluates to the page's origin.
const CLEAR_TAB_STORAGE_EXPRESSION: &str = "sessionStorage.clear(), (name = ''), origin";

/// Enables request interception and the CDP domains, and installs the scripts. Returns the ids of the scripts.
pub(crate) async fn configure_page(
    session: Session<'_>,
    options: TabOptions,
    realm_script: String,
) -> Result<Vec<page::ScriptIdentifier>> {
    enable_interception(session, &options.request_policy, &[]).await?;
    set_context_permissions(session).await?;

    // With buffers of size 0, Chrome retains no response bodies for this client.
    let enable_network = network::EnableParams {
        max_total_buffer_size: Some(0),
        max_resource_buffer_size: Some(0),
        ..Default::default()
    };
    let mut acknowledgements = vec![
        session.send_ignoring_result(page::EnableParams::default()),
        session.send_ignoring_result(runtime::EnableParams::default()),
        session.send_ignoring_result(enable_network),
        // A worker's errors reach the page's session only as log entries.
        session.send_ignoring_result(log::EnableParams::default()),
        session.send_ignoring_result(page::SetInterceptFileChooserDialogParams { enabled: true, cancel: Some(true) }),
        session.send_ignoring_result(SetFocusEmulationEnabledParams::new(true)),
        session.send_ignoring_result(runtime::AddBindingParams::new(REALM_BINDING_NAME)),
        session.send_ignoring_result(auto_attach::build_child_command()),
    ];
    let script_replies = [
        session.send(build_isolated_script_command(options.isolated_world_script)),
        session.send(page::AddScriptToEvaluateOnNewDocumentParams::new(realm_script)),
        session.send(page::AddScriptToEvaluateOnNewDocumentParams::new(options.main_world_script)),
    ];
    if let Some((name, value)) = options.cookie {
        acknowledgements.push(session.send_ignoring_result(network::SetCookieParams {
            url: Some(options.request_policy.app_origin.ascii_serialization()),
            http_only: Some(true),
            ..network::SetCookieParams::new(name, value)
        }));
    }
    acknowledgements.extend(emulation::send_viewport_commands(session, options.viewport));
    wait_for_all(acknowledgements).await?;

    let mut script_ids = Vec::new();
    for mut reply in script_replies {
        script_ids.push(reply.wait().await?.identifier);
    }
    Ok(script_ids)
}

/// Makes Chrome pause each request that `policy` may block, and every request to `extra_origins`.
pub(crate) async fn enable_interception(
    session: Session<'_>,
    policy: &RequestPolicy,
    extra_origins: &[Origin],
) -> Result<()> {
    use network::ResourceType::{CspViolationReport, Document, Fetch, Other, Ping, Xhr};

    let mut patterns = Vec::new();
    if policy.allows_external_reads {
        // Pausing a request costs a round trip, so the resource types that can only read are not intercepted.
        for resource_type in [Document, Xhr, Fetch, Ping, CspViolationReport, Other] {
            patterns.push(fetch::RequestPattern { resource_type: Some(resource_type), ..Default::default() });
        }
    } else {
        // The default pattern matches every request.
        patterns.push(fetch::RequestPattern::default());
    }
    for origin in extra_origins {
        let url_pattern = Some(format!("{}/*", origin.ascii_serialization()));
        patterns.push(fetch::RequestPattern { url_pattern, ..Default::default() });
    }
    session.connection.call_browser(fetch::EnableParams { patterns: Some(patterns), ..Default::default() }).await?;
    Ok(())
}

async fn set_context_permissions(session: Session<'_>) -> Result<()> {
    let mut deny_downloads = browser::SetDownloadBehaviorParams::new(browser::SetDownloadBehaviorBehavior::Deny);
    deny_downloads.browser_context_id = Some(session.target.context_id.clone());
    session.connection.call_browser(deny_downloads).await?;

    // A user's click may write to the clipboard. Denying that would cause errors that are not the app's.
    let clipboard = browser::PermissionDescriptor::new("clipboard-write");
    let mut allow_clipboard = browser::SetPermissionParams::new(clipboard, browser::PermissionSetting::Granted);
    allow_clipboard.browser_context_id = Some(session.target.context_id.clone());
    session.connection.call_browser(allow_clipboard).await?;
    Ok(())
}

/// Clears the page's storage and cookies, and removes the scripts with `script_ids`.
pub(crate) async fn reset_page(evaluator: Evaluator<'_>, script_ids: &[page::ScriptIdentifier]) -> Result<()> {
    let session = evaluator.session;
    let origin = evaluator.evaluate_isolated(CLEAR_TAB_STORAGE_EXPRESSION).await?;
    let mut acknowledgements = vec![
        session.send_ignoring_result(storage::ClearDataForOriginParams::new(origin, "all")),
        session.send_ignoring_result(network::ClearBrowserCookiesParams::default()),
    ];
    for script_id in script_ids {
        let remove_script = page::RemoveScriptToEvaluateOnNewDocumentParams::new(script_id.clone());
        acknowledgements.push(session.send_ignoring_result(remove_script));
    }
    wait_for_all(acknowledgements).await
}
