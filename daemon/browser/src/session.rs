//! Sends CDP commands to one page.

use std::time::Duration;

use chromiumoxide::Command;
use serde::de::IgnoredAny;

use crate::{
    connection::{Connection, PendingReply},
    context::PageTarget,
    error::{Error, Result},
    shared::Shared,
};

/// A reply whose result is ignored, and only signals that the command has completed.
pub(crate) type PendingAcknowledgement = PendingReply<IgnoredAny>;

#[derive(Clone, Copy)]
pub(crate) struct Session<'a> {
    pub connection: &'a Connection,
    pub target: &'a PageTarget,
    /// The default timeout of a command.
    pub timeout: Duration,
    /// Once this is set, each command fails with it immediately.
    pub crash_error: &'a Shared<Option<Error>>,
}

impl Session<'_> {
    pub fn send<C: Command>(self, command: C) -> PendingReply<C::Response> {
        self.send_with_timeout(command, self.timeout)
    }

    pub fn send_with_timeout<C: Command>(self, command: C, timeout: Duration) -> PendingReply<C::Response> {
        let reply = self.connection.send(Some(&self.target.session_id), command, timeout);
        if let Some(error) = &*self.crash_error.lock() {
            self.connection.fail_pending_commands(&self.target.session_id, error);
        }
        reply
    }

    pub fn send_ignoring_result(self, command: impl Command) -> PendingAcknowledgement {
        self.send(command).with_response_type()
    }

    /// Sends `command` and awaits its result.
    pub async fn call<C: Command>(self, command: C) -> Result<C::Response> {
        self.send(command).wait().await
    }
}

/// Awaits `acknowledgements` in order, and returns the first error.
pub(crate) async fn wait_for_all(acknowledgements: impl IntoIterator<Item = PendingAcknowledgement>) -> Result<()> {
    for mut acknowledgement in acknowledgements {
        acknowledgement.wait().await?;
    }
    Ok(())
}
