//! Selects the candidates that an approval or a rejection applies to.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{candidate::Candidate, error::StoreError};

/// The version of a candidate that a reviewer saw. Its JSON form is `[name, fingerprint]`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "(String, String)")]
pub struct ReviewedCandidate {
    pub name: String,
    /// The result of [`Candidate::get_fingerprint`].
    pub fingerprint: String,
}

impl From<(String, String)> for ReviewedCandidate {
    fn from((name, fingerprint): (String, String)) -> Self {
        Self { name, fingerprint }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CandidateSelection {
    All,
    /// Selects by name: a candidate's full name, or a state's name, which selects all of the state's candidates.
    Names(Vec<String>),
    /// Selects exactly the versions of the candidates that a reviewer saw.
    Reviewed(Vec<ReviewedCandidate>),
}

impl CandidateSelection {
    /// The selected `candidates`, sorted by name and without duplicates. Fails if any name or fingerprint has no match.
    pub(super) fn select_candidates(&self, candidates: &[Candidate]) -> Result<Vec<Candidate>, StoreError> {
        let candidates_by_name: BTreeMap<_, _> =
            candidates.iter().map(|candidate| (&candidate.name, candidate)).collect();
        let create_unknown_name_error = |name: &String| StoreError::UnknownName {
            name: name.clone(),
            pending_names: candidates.iter().map(|candidate| candidate.name.clone()).collect(),
        };
        let mut selected_candidates: Vec<&Candidate> = Vec::new();
        match self {
            Self::All => selected_candidates.extend(candidates),
            Self::Names(names) => {
                for name in names {
                    let matches: Vec<_> = match candidates_by_name.get(name) {
                        Some(&candidate) => vec![candidate],
                        None => candidates.iter().filter(|candidate| candidate.belongs_to_state(name)).collect(),
                    };
                    if matches.is_empty() {
                        return Err(create_unknown_name_error(name));
                    }
                    selected_candidates.extend(matches);
                }
            }
            Self::Reviewed(reviewed_candidates) => {
                for ReviewedCandidate { name, fingerprint } in reviewed_candidates {
                    let candidate = candidates_by_name.get(name).ok_or_else(|| create_unknown_name_error(name))?;
                    if candidate.get_fingerprint() != *fingerprint {
                        return Err(StoreError::CandidateChanged { name: name.clone() });
                    }
                    selected_candidates.push(candidate);
                }
            }
        }
        selected_candidates.sort_by_key(|candidate| &candidate.name);
        selected_candidates.dedup();
        Ok(selected_candidates.into_iter().cloned().collect())
    }
}
