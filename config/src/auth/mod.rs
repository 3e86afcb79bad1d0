//! The credentials of a login. They are kept only in memory, and their types have no `Debug`, so they cannot be logged.

pub(crate) mod credentials;
pub(crate) mod resolution;
pub(crate) mod storage_state;
