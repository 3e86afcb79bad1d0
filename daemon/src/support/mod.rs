//! Utilities that depend on no other module of this crate.

pub mod blocking;
pub mod error;
pub mod http_client;
pub mod private_directory;
pub mod secret_urls;
pub mod signals;
pub mod terminal;
