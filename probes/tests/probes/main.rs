//! Tests of the analyses, on synthetic observations and explicit times.

mod build_independence;
mod coverage;
mod direct;
mod expressions;
mod finding_ids;
mod heap;
mod logged_error;
mod metric;
mod noise;
mod retainer;
mod routes;
mod rules;
mod sample_analysis;
mod sampling;
mod settle_policy;
mod stack;
mod support;
mod transport;
mod trend;
