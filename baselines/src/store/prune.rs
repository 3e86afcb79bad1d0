//! Removes unused baselines.

use std::collections::HashSet;

use super::{
    baseline_store::{Baseline, BaselineStore},
    error::StoreError,
    key::ScreenshotKey,
    log::LogAction,
};

impl BaselineStore {
    /// Removes and returns the baselines that match none of `used_keys`. The removal can be undone.
    ///
    /// A key matches on every platform, because one machine cannot determine which other platforms are in use.
    pub fn prune_baselines(&self, used_keys: &[ScreenshotKey]) -> Result<Vec<Baseline>, StoreError> {
        let _lock = self.acquire_lock()?;
        let used_names: HashSet<_> = used_keys.iter().map(ScreenshotKey::get_name_without_platform).collect();
        let mut unused_baselines = self.list_baselines()?;
        unused_baselines.retain(|baseline| {
            baseline.name.split_once('/').is_some_and(|(_platform, name)| !used_names.contains(name))
        });
        let changes = unused_baselines.iter().map(|baseline| self.prepare_change(&baseline.name, None));
        self.commit_changes(LogAction::Prune, &changes.collect::<Result<Vec<_>, _>>()?, &[])?;
        Ok(unused_baselines)
    }
}
