//! Links each cross-origin child frame to its owner element in the parent document.

use chromiumoxide::cdp::{
    browser_protocol::{dom, page::FrameId},
    js_protocol::runtime::ExecutionContextId,
};

use crate::{
    constants::OBJECT_GROUP,
    error::Result,
    evaluation::{Evaluator, ignore_recoverable_error},
};

/// Evaluates to `"true"` in a cross-origin child frame, whose `frameElement` is null.
const IS_CROSS_ORIGIN_EXPRESSION: &str = "String(!frameElement)";

/// Classifies each new child frame. Calls `build_function(world_id)` on the owner element of each cross-origin one.
pub(crate) async fn register_cross_origin_frames(
    evaluator: Evaluator<'_>,
    build_function: impl Fn(i64) -> String,
) -> Result<()> {
    loop {
        let Some(world) = evaluator.worlds.lock().find_unclassified_world() else { return Ok(()) };
        let is_cross_origin =
            evaluator.evaluate_in_child_frame(world.id, IS_CROSS_ORIGIN_EXPRESSION).await?.as_deref() == Some("true");
        if is_cross_origin {
            let function = build_function(world.id);
            ignore_recoverable_error(call_on_owner_element(evaluator, &world.frame_id, &function).await)?;
        }
        evaluator.worlds.lock().set_cross_origin(world.id, is_cross_origin);
    }
}

/// Calls `function` on the owner of the frame `frame_id` in each world that can access it, until it returns `"true"`.
async fn call_on_owner_element(evaluator: Evaluator<'_>, frame_id: &str, function: &str) -> Result<()> {
    let session = evaluator.session;
    let owner_node_id = session.call(dom::GetFrameOwnerParams::new(FrameId::new(frame_id))).await?.backend_node_id;
    let world_ids = evaluator.worlds.lock().list_origin_root_ids();
    for world_id in world_ids {
        let resolve_node = dom::ResolveNodeParams::builder()
            .backend_node_id(owner_node_id)
            .object_group(OBJECT_GROUP)
            .execution_context_id(ExecutionContextId::new(world_id))
            .build();
        // The node resolves to null in a world of another origin.
        let resolved_node = ignore_recoverable_error(session.call(resolve_node).await)?;
        let object_id = resolved_node.and_then(|resolved_node| resolved_node.object.object_id);
        if object_id.is_some() && evaluator.call_function_on(object_id, function).await? == "true" {
            break;
        }
    }
    Ok(())
}
