//! Tests of action generation, loop detection and shrinking, on simulated pages.

mod action_generator;
mod heuristics;
mod loops;
mod routes;
mod safety;
mod shrink;
mod simulation;
mod support;
mod text_generator;
mod write_tracker;
