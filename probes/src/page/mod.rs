//! Policies and statistics of one open page.

pub mod coverage;
pub mod logged_error;
pub mod network;
pub mod routes;
pub mod sampling;
pub mod settle_policy;
