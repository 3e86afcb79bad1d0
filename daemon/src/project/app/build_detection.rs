//! Identifies the app's build: from its files if the config names any, otherwise from its HTTP responses.

use std::{path::Path, process::Command, sync::Arc};

use sha2::{Digest, Sha256};
use soakd_config::Config;
use soakd_reports::Build;

use super::{
    connection::App, error::AppUnavailableError, file_fingerprint::FileSet, mutex::lock_ignoring_poison,
    resource_fetch::fetch_resource,
};
use crate::support::blocking::run_blocking;

const BUILD_ID_BYTES: usize = 6;

impl App {
    /// Returns the app's current build, or `None` while the app is unavailable.
    pub async fn identify_build(&self, config: &Config) -> Option<Build> {
        let file_set = self.get_file_set(config);
        let content_hash = if file_set.root_paths.is_empty() {
            self.hash_responses(config).await.ok()?
        } else {
            run_blocking(move || file_set.hash_contents(&file_set.list_files())).await
        };
        // The local git commit is unrelated to a remote site, unless `watch.paths` names the site's sources.
        let commit = if self.is_local() || !config.watch.paths.is_empty() {
            let config_directory = config.get_directory().to_owned();
            run_blocking(move || read_head_commit(&config_directory)).await
        } else {
            None
        };
        Some(Build { id: format_build_id(content_hash), commit })
    }

    /// A number that changes when the app's content does. For files it uses only metadata, so it is cheaper than
    /// [`Self::identify_build`].
    pub async fn compute_fingerprint(&self, config: &Config) -> Result<u64, AppUnavailableError> {
        let file_set = self.get_file_set(config);
        self.check_reachable(config).await?;
        let Some(first_root) = file_set.root_paths.first().cloned() else {
            let digest = self.hash_responses(config).await?.finalize();
            return Ok(digest.iter().fold(0, |fingerprint, byte| (fingerprint << 8) | u64::from(*byte)));
        };
        let listing = run_blocking(move || file_set.list_files()).await;
        if listing.file_paths.is_empty() {
            return Err(AppUnavailableError::NoFiles(first_root));
        }
        Ok(listing.fingerprint)
    }

    /// Records that the content was unchanged for a whole run, so the earlier changes were builds, not dynamic content.
    pub fn mark_content_stable(&self) {
        // Must not block the runtime while another thread computes a fingerprint.
        if let Ok(mut fingerprinter) = self.url_fingerprinter.try_lock() {
            fingerprinter.reset_change_counts();
        }
    }

    /// The files of `app.serve` and `watch.paths`. The set has no roots if the app is known only by its URL.
    pub fn get_file_set(&self, config: &Config) -> FileSet {
        let served_directory = self.static_server.as_ref().map(|server| server.directory.clone());
        let watched_paths = config.watch.paths.iter().map(|path| config.get_directory().join(path));
        FileSet::new(served_directory.into_iter().chain(watched_paths)).exclude_soakd_files(config)
    }

    async fn hash_responses(&self, config: &Config) -> Result<Sha256, AppUnavailableError> {
        let fingerprinter = Arc::clone(&self.url_fingerprinter);
        let page_urls = self.list_page_urls(config);
        let credentials = lock_ignoring_poison(&self.credentials).clone();
        run_blocking(move || {
            lock_ignoring_poison(&fingerprinter)
                .hash_pages(&page_urls, |url| fetch_resource(url, credentials.as_deref()))
        })
        .await
    }
}

fn format_build_id(content_hash: Sha256) -> String {
    content_hash.finalize()[..BUILD_ID_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn read_head_commit(directory: &Path) -> Option<String> {
    let output = Command::new("git").arg("-C").arg(directory).args(["rev-parse", "--verify", "HEAD"]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
