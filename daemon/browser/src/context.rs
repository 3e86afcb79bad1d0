//! Creates, reuses and disposes of browser contexts, each of which has one page.

use std::sync::Mutex;

use chromiumoxide::cdp::browser_protocol::{browser::BrowserContextId, target};
use serde::de::IgnoredAny;

use crate::{
    connection::{Connection, PendingReply, SessionId},
    constants::BROWSER_COMMAND_TIMEOUT,
    error::Result,
    shared::lock,
};

/// The ids of a page that is open in Chrome.
#[derive(Clone)]
pub(crate) struct PageTarget {
    pub context_id: BrowserContextId,
    /// Also the id of the page's main frame.
    pub target_id: String,
    pub session_id: SessionId,
}

pub(crate) struct ContextManager {
    pub connection: Connection,
    /// Whether pages render only on `HeadlessExperimental.beginFrame`.
    pub has_begin_frame_control: bool,
    reusable_target: Mutex<Option<PageTarget>>,
    /// The reply to the latest disposal of a context.
    pending_disposal: Mutex<Option<PendingReply<IgnoredAny>>>,
}

impl ContextManager {
    pub fn new(connection: Connection, has_begin_frame_control: bool) -> Self {
        Self {
            connection,
            has_begin_frame_control,
            reusable_target: Mutex::default(),
            pending_disposal: Mutex::default(),
        }
    }

    /// Returns the reusable target if there is one, and otherwise a blank page in a fresh context.
    pub async fn acquire_target(&self) -> Result<PageTarget> {
        // Until the previous page is closed, its writes could be attributed to the new page, whose load may write.
        let pending_disposal = lock(&self.pending_disposal).take();
        if let Some(mut reply) = pending_disposal {
            reply.wait().await.ok();
        }
        let reusable_target = lock(&self.reusable_target).take();
        match reusable_target {
            Some(target) => Ok(target),
            None => self.create_target().await,
        }
    }

    pub fn store_reusable_target(&self, target: PageTarget) {
        *lock(&self.reusable_target) = Some(target);
    }

    pub fn dispose_reusable_target(&self) {
        let reusable_target = lock(&self.reusable_target).take();
        if let Some(target) = reusable_target {
            self.dispose_context(target.context_id);
        }
    }

    pub fn dispose_context(&self, context_id: BrowserContextId) {
        let command = target::DisposeBrowserContextParams::new(context_id);
        let reply = self.connection.send(None, command, BROWSER_COMMAND_TIMEOUT);
        *lock(&self.pending_disposal) = Some(reply.with_response_type());
    }

    async fn create_target(&self) -> Result<PageTarget> {
        let connection = &self.connection;
        let context = connection.call_browser(target::CreateBrowserContextParams::default()).await?;
        let create_target = target::CreateTargetParams {
            browser_context_id: Some(context.browser_context_id.clone()),
            enable_begin_frame_control: self.has_begin_frame_control.then_some(true),
            ..target::CreateTargetParams::new("about:blank")
        };
        let target_id = connection.call_browser(create_target).await?.target_id;
        let attach = target::AttachToTargetParams { target_id: target_id.clone(), flatten: Some(true) };
        let session_id = connection.call_browser(attach).await?.session_id.as_ref().into();
        Ok(PageTarget { context_id: context.browser_context_id, target_id: target_id.into(), session_id })
    }
}
