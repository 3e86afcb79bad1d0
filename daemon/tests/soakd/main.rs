//! Runs the soakd executable and a real Chrome against the pages in `tests/pages`.
//!
//! `.config/nextest.toml` depends on two module names. A test whose verdict depends on timing belongs in a submodule
//! named `exclusive`, and runs while no other test does. `leak_corpus` is a separate step of `.ci/run`.

mod harness;

mod checks;
mod ci;
mod complex_apps;
mod cross_origin_requests;
mod dashboard;
mod data_directory;
mod demo;
mod direct;
mod disruptive_pages;
mod docs;
mod doctor;
mod errors;
mod export;
mod frames;
mod hooks;
mod init;
mod leak_corpus;
mod leaks;
mod llm_policy;
mod login;
mod login_state;
mod mcp;
mod process_cleanup;
mod record;
mod release_data;
mod replay;
mod reset;
mod review;
mod safety;
mod scenarios;
mod secrets;
mod states;
mod transport;
mod usage;
mod visual;
mod walk;
mod watch;
mod writes;
