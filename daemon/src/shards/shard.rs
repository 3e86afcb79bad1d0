//! The value of `--shard`, and the runs that it selects.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

const MAX_SHARD_COUNT: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// The one-based index, at most the number of shards.
    pub index: usize,
    /// The number of shards.
    #[serde(rename = "total")]
    pub shard_count: usize,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("expected I/N, like 2/5, with I from 1 to N and N at most {MAX_SHARD_COUNT}")]
pub struct ParseShardError;

impl Shard {
    /// Returns this shard's part of `runs`, which are distributed round-robin.
    pub fn select_runs<T>(self, runs: Vec<T>) -> Vec<T> {
        runs.into_iter().skip(self.index - 1).step_by(self.shard_count).collect()
    }
}

impl FromStr for Shard {
    type Err = ParseShardError;

    fn from_str(text: &str) -> Result<Self, ParseShardError> {
        let parse_number = |digits: &str| digits.trim().parse().map_err(|_| ParseShardError);
        let (index_text, total_text) = text.split_once('/').ok_or(ParseShardError)?;
        let index = parse_number(index_text)?;
        let total = parse_number(total_text)?;
        if !(1..=total).contains(&index) || total > MAX_SHARD_COUNT {
            return Err(ParseShardError);
        }
        Ok(Self { index, shard_count: total })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.shard_count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_partitioned_evenly_between_shards() {
        for total in 1..9 {
            for run_count in 0..20 {
                let runs: Vec<usize> = (0..run_count).collect();
                let parts: Vec<_> =
                    (1..=total).map(|index| Shard { index, shard_count: total }.select_runs(runs.clone())).collect();
                assert!(parts.iter().all(|part| part.len().abs_diff(run_count / total) <= 1));
                let mut selected_runs = parts.concat();
                selected_runs.sort_unstable();
                assert_eq!(selected_runs, runs);
            }
        }
    }

    #[test]
    fn parsing_requires_an_index_from_one_to_the_total() {
        assert_eq!("2/5".parse(), Ok(Shard { index: 2, shard_count: 5 }));
        for text in ["0/5", "6/5", "2", "a/b", "1/0", "1/1001"] {
            assert_eq!(text.parse::<Shard>(), Err(ParseShardError), "{text}");
        }
    }
}
