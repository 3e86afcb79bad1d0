//! Creates the directories whose content only the user may read.

use std::{
    fs,
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::Path,
};

use super::error::CliError;

const OWNER_ONLY_MODE: u32 = 0o700;

/// Makes `directory` readable only by its owner and ignored by git, also if it exists already.
pub fn create_private_directory(directory: &Path) -> Result<(), CliError> {
    let create_directory = || {
        fs::DirBuilder::new().recursive(true).mode(OWNER_ONLY_MODE).create(directory)?;
        // This fails for a mounted volume that another user owns.
        let _ = fs::set_permissions(directory, fs::Permissions::from_mode(OWNER_ONLY_MODE));
        let gitignore_path = directory.join(".gitignore");
        let is_ignored = fs::read(&gitignore_path).is_ok_and(|content| !content.is_empty());
        if is_ignored { Ok(()) } else { fs::write(gitignore_path, "*\n") }
    };
    create_directory()
        .map_err(|error| CliError::environment(error).with_context(format!("cannot create {}", directory.display())))
}
