//! Tests of the crate's public interface, on generated images.

mod approval;
mod baseline_check;
mod change_detection;
mod comparison_properties;
mod key_names;
mod png_formats;
mod proposals;
mod review;
mod seeded_config;
mod test_image;
mod test_project;
