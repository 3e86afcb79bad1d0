//! Calls the probe script in a page, and relays the probe's own calls to cross-origin child frames.

use soakd_browser::{Tab, secrets};
use soakd_probes::protocol::calls::{Call, END_ANIMATION_FRAME_WAIT_EXPRESSION, RelayRequest};

use super::error::{PageError, Result};

pub(super) async fn call_probe<C: Call>(tab: &Tab<'_>, call: C) -> Result<C::Response> {
    tab.register_cross_origin_frames(RelayRequest::build_register_frame_function).await?;
    parse_response::<C>(evaluate_with_relay(tab, None, call.to_expression()).await?)
}

/// Renders an animation frame, and then returns the probe's response to `call`. The call is sent first and waits in
/// the page, which saves a round trip.
pub(super) async fn call_probe_after_frame<C: Call>(tab: &Tab<'_>, call: C) -> Result<C::Response> {
    tab.register_cross_origin_frames(RelayRequest::build_register_frame_function).await?;
    let render_frame = async {
        let render_result = tab.advance_frame().await;
        tab.evaluate_isolated_without_waiting(END_ANIMATION_FRAME_WAIT_EXPRESSION);
        render_result
    };
    let evaluation = evaluate_with_relay(tab, None, call.to_expression_after_frame());
    let (response, render_result) = tokio::join!(biased; evaluation, render_frame);
    render_result?;
    parse_response::<C>(response?)
}

fn parse_response<C: Call>(json: Option<String>) -> Result<C::Response> {
    let mut json = json.unwrap_or_default();
    secrets::redact_json(&mut json);
    serde_json::from_str(&json).map_err(|cause| PageError::InvalidProbeResponse { call_name: C::NAME, cause })
}

/// Evaluates `expression` in the child frame with `context_id`, or else in the top frame. Returns `None` if the
/// child frame has been removed.
async fn evaluate_with_relay(tab: &Tab<'_>, context_id: Option<i64>, mut expression: String) -> Result<Option<String>> {
    loop {
        let response = match context_id {
            Some(context_id) => tab.evaluate_in_child_frame(context_id, &expression).await?,
            None => Some(tab.evaluate_isolated(&expression).await?),
        };
        let Some(request) = response.as_deref().and_then(RelayRequest::parse) else { return Ok(response) };
        let child_frame_response =
            Box::pin(evaluate_with_relay(tab, Some(request.context_id), request.expression.into())).await?;
        expression = RelayRequest::build_reply_expression(child_frame_response.as_deref());
    }
}
