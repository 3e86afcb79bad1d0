//! The messages between the protocol server and the dispatcher.

use rmcp::model::ContentBlock;
use tokio::sync::oneshot;

use super::{runs::BackgroundRun, tools::ToolCall};

/// The receiver is dropped when the client cancels the call. An error is returned to the agent as text.
pub type ResponseSender = oneshot::Sender<anyhow::Result<ToolResponse>>;

pub struct ToolRequest {
    pub call: ToolCall,
    pub response_sender: ResponseSender,
}

pub enum ToolResponse {
    Complete(Vec<ContentBlock>),
    /// The response is the result of this run, once it ends.
    Running(BackgroundRun),
}

impl From<String> for ToolResponse {
    fn from(text: String) -> Self {
        Self::Complete(vec![ContentBlock::text(text)])
    }
}
