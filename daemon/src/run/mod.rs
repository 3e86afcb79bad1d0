//! One run of one state: its screenshots, scenarios and walk, the analyses of what they found, and the verdict.
//!
//! Front ends describe a run as a [`Job`], and start it with [`execute_job`], directly or through a [`JobBatch`].

mod batch;
mod enabled_checks;
mod execution;
mod heartbeats;
mod job;
mod open_run;
mod pipeline;
mod verdict;

pub use batch::{JobBatch, execute_single_job, get_default_concurrency};
pub use enabled_checks::has_enabled_check;
pub use execution::execute_job;
pub use job::{Job, JobKind};
