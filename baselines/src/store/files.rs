//! File operations whose errors contain the path.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::Path,
};

use sha2::{Digest, Sha256};

use super::error::StoreError;
use crate::compare::read_file_with_size_limit;

/// Returns the SHA-256 hash of `bytes` in hexadecimal.
pub fn compute_sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Returns a function for `map_err`. Its error message is "cannot `operation` `path`".
pub fn wrap_io_error(operation: &'static str, path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |cause| StoreError::Io { operation, path: path.to_owned(), cause }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, StoreError> {
    read_file_with_size_limit(path).map_err(wrap_io_error("read", path))
}

pub fn read_file_if_exists(path: &Path) -> Result<Option<Vec<u8>>, StoreError> {
    ignore_not_found(read_file_with_size_limit(path)).map_err(wrap_io_error("read", path))
}

pub fn remove_file_if_exists(path: &Path) -> Result<(), StoreError> {
    ignore_not_found(fs::remove_file(path)).map_err(wrap_io_error("remove", path))?;
    Ok(())
}

fn ignore_not_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Creates the file and its parent directories if needed.
pub fn open_for_append(path: &Path) -> Result<File, StoreError> {
    create_parent_directory(path)?;
    File::options().create(true).append(true).open(path).map_err(wrap_io_error("open", path))
}

/// Does nothing if the file already contains `bytes`.
pub fn write_file_atomically(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    if read_file_with_size_limit(path).is_ok_and(|current_bytes| current_bytes == bytes) {
        return Ok(());
    }
    let directory = create_parent_directory(path)?;
    let write_and_rename = || {
        // `File::create_new` applies the umask. The default mode of `tempfile`, 0600, would exclude other users.
        let mut temporary_file = tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
        temporary_file.write_all(bytes)?;
        temporary_file.as_file().sync_data()?;
        temporary_file.persist(path)?;
        Ok(())
    };
    write_and_rename().map_err(wrap_io_error("write", path))
}

fn create_parent_directory(path: &Path) -> Result<&Path, StoreError> {
    let directory = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(directory).map_err(wrap_io_error("create", directory))?;
    Ok(directory)
}
