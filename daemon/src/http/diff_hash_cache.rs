//! Caches the diff hash of each candidate, because computing one decodes two screenshots.

use std::{
    collections::HashMap,
    mem,
    sync::{Mutex, PoisonError},
    time::SystemTime,
};

use soakd_baselines::{BaselineStore, Candidate, Rect, StoreError, compute_diff_hash};

/// All inputs of a diff hash.
#[derive(PartialEq, Eq, Hash)]
struct CacheKey {
    /// The candidate's name and fingerprint, separated by a space.
    candidate_id: String,
    masks: Vec<Rect>,
    baseline_modified_at: Option<SystemTime>,
}

#[derive(Default)]
pub struct DiffHashCache {
    entries: Mutex<HashMap<CacheKey, Option<u64>>>,
}

impl DiffHashCache {
    /// Maps `NAME FINGERPRINT` of each pending candidate to its diff hash, which is equal for identical changes. A
    /// candidate without a hash is omitted. The hashes are strings because a JavaScript number cannot hold 64 bits.
    pub fn get_diff_hashes(&self, store: &BaselineStore) -> Result<HashMap<String, String>, StoreError> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let candidates = store.list_pending_candidates()?;
        // Evicts the entries of candidates that are not pending.
        let previous_entries = mem::take(&mut *entries);
        let mut diff_hashes = HashMap::new();
        for candidate in candidates {
            let baseline_metadata = store.get_baseline_path(&candidate.key).metadata();
            let key = CacheKey {
                candidate_id: format!("{} {}", candidate.name, candidate.get_fingerprint()),
                masks: candidate.metadata.masks.clone(),
                baseline_modified_at: baseline_metadata.and_then(|metadata| metadata.modified()).ok(),
            };
            let diff_hash = previous_entries.get(&key).copied().unwrap_or_else(|| hash_candidate(store, &candidate));
            if let Some(diff_hash) = diff_hash {
                diff_hashes.insert(key.candidate_id.clone(), diff_hash.to_string());
            }
            entries.insert(key, diff_hash);
        }
        Ok(diff_hashes)
    }
}

/// Returns `None` for a proposal, a candidate without a baseline, or an unreadable file. The review page reports the
/// read error when the candidate is opened.
fn hash_candidate(store: &BaselineStore, candidate: &Candidate) -> Option<u64> {
    if candidate.metadata.proposal.is_some() {
        return None;
    }
    let details = store.load_candidate_details(&candidate.name, &candidate.get_fingerprint()).ok()?;
    compute_diff_hash(&details.baseline_png?, &details.png, &candidate.metadata.masks).ok()?
}
