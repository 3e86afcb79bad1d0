//! Wakes the daemon when a file may have changed. The next poll of the environment determines what changed.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

#[derive(Default)]
pub struct FileWatcher {
    event_signal: Arc<Notify>,
    watcher: Option<RecommendedWatcher>,
}

impl FileWatcher {
    /// Replaces the watched set. Directories are watched instead of files because editors save by renaming, and
    /// non-recursively so that `node_modules` needs no watches.
    pub fn watch_directories(&mut self, directories: &BTreeSet<PathBuf>) {
        self.watcher = None;
        match self.create_watcher(directories) {
            Ok(watcher) => self.watcher = Some(watcher),
            Err(error) => tracing::warn!(problem = %error, "cannot watch files, so only polling detects changes"),
        }
    }

    pub async fn wait_for_event(&self) {
        self.event_signal.notified().await;
    }

    fn create_watcher(&self, directories: &BTreeSet<PathBuf>) -> notify::Result<RecommendedWatcher> {
        let event_signal = Arc::clone(&self.event_signal);
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(move |_| event_signal.notify_one(), config)?;
        for directory in directories.iter().filter(|directory| directory.is_dir()) {
            watcher.watch(directory, RecursiveMode::NonRecursive)?;
        }
        Ok(watcher)
    }
}
