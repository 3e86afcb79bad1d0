//! One running Chrome.

use std::{path::Path, sync::Arc};

use chromiumoxide::cdp::browser_protocol::{browser::GetVersionParams, target::SetDiscoverTargetsParams};

use crate::{
    auto_attach,
    chrome_flags::LaunchMode,
    connection::Connection,
    context::ContextManager,
    error::{Error, LaunchError, Result},
    executable::supports_begin_frame_control,
    process::{self, ChromeProcess},
    profile,
    tab::Tab,
    tab_options::TabOptions,
    version::check_version,
};

/// A running Chrome. Dropping this value kills Chrome and removes the profile directory.
pub struct Browser {
    contexts: ContextManager,
    version: String,
    _process: ChromeProcess,
}

impl Browser {
    pub async fn launch(executable: &Path, mode: LaunchMode) -> Result<Self> {
        let has_begin_frame_control = supports_begin_frame_control(executable);
        let (mut process, writer, reader) = ChromeProcess::spawn(executable, mode, has_begin_frame_control)
            .map_err(|error| Error::Launch(LaunchError::Spawn(Arc::new(error))))?;
        let connection = Connection::new(writer, reader);
        let Ok(version) = connection.call_browser(GetVersionParams::default()).await else {
            return Err(Error::Launch(process.diagnose_launch_failure(executable)));
        };
        check_version(&version.product).map_err(Error::ChromeUnavailable)?;
        connection.call_browser(auto_attach::build_browser_command()).await?;
        connection.call_browser(SetDiscoverTargetsParams::new(true)).await?;
        Ok(Self {
            contexts: ContextManager::new(connection, has_begin_frame_control),
            version: version.product,
            _process: process,
        })
    }

    /// The product name and version, such as `HeadlessChrome/156.0.8078.159`.
    pub fn get_version(&self) -> &str {
        &self.version
    }

    /// Opens a blank tab in a fresh context. The mutable borrow allows one tab at a time, because the open tab's
    /// request policy applies to all of the browser's requests, including those of workers.
    pub async fn open_fresh_tab(&mut self, options: TabOptions) -> Result<Tab<'_>> {
        self.contexts.dispose_reusable_target();
        Tab::open(&self.contexts, options).await
    }

    /// Like [`Self::open_fresh_tab`], but reuses the tab from [`Tab::release_for_reuse`] if there is one. A reused tab
    /// still displays its previous document.
    pub async fn open_or_reuse_tab(&mut self, options: TabOptions) -> Result<Tab<'_>> {
        Tab::open(&self.contexts, options).await
    }

    /// Removes the profile directories of this user's terminated soakd processes. Only the first call has an effect.
    pub fn remove_stale_profiles() {
        profile::remove_stale_profiles();
    }

    /// The process group id of each Chrome that this process is running.
    pub fn list_process_groups() -> Vec<u32> {
        process::list_process_groups()
    }
}
