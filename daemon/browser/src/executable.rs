//! Locates the Chrome executable.

use std::path::{Path, PathBuf};

use chromiumoxide::detection::{DetectionOptions, default_executable};

use crate::error::{Error, ExecutableError, Result};

/// The environment variables that may hold Chrome's path, in order of precedence.
const PATH_VARIABLES: [&str; 2] = ["SOAKD_CHROME", "CHROME"];
const HEADLESS_SHELL_NAMES: [&str; 3] = ["chrome-headless-shell", "chromium-headless-shell", "headless_shell"];

/// Tries `configured_path`, the environment variables, a headless shell on `PATH`, and any installed Chrome, in that
/// order. If the user specified an invalid path, there is no fallback.
pub fn find_chrome(configured_path: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = configured_path {
        return resolve_executable(path.to_owned(), "`chrome` in the config");
    }
    for variable in PATH_VARIABLES {
        if let Some(path) = std::env::var_os(variable).filter(|value| !value.is_empty()) {
            return resolve_executable(path.into(), variable);
        }
    }
    HEADLESS_SHELL_NAMES
        .into_iter()
        .find_map(|name| which::which(name).ok())
        .or_else(|| detect_installed_chrome().filter(|path| path.is_file()))
        .ok_or(Error::ChromeUnavailable(ExecutableError::NotFound))
}

/// Like [`find_chrome`], but skips the headless shell, which cannot open a window.
pub fn find_headed_chrome(configured_path: Option<&Path>) -> Result<PathBuf> {
    let executable = find_chrome(configured_path)?;
    if !is_headless_shell(&executable) {
        return Ok(executable);
    }
    detect_installed_chrome()
        .filter(|path| !is_headless_shell(path))
        .ok_or(Error::ChromeUnavailable(ExecutableError::HeadlessShellOnly))
}

/// Only the headless shell supports `HeadlessExperimental.beginFrame`, and not on macOS.
pub(crate) fn supports_begin_frame_control(executable: &Path) -> bool {
    !cfg!(target_os = "macos") && is_headless_shell(executable)
}

fn resolve_executable(path: PathBuf, setting_name: &'static str) -> Result<PathBuf> {
    which::which(&path).map_err(|_| Error::ChromeUnavailable(ExecutableError::InvalidPath { setting_name, path }))
}

fn detect_installed_chrome() -> Option<PathBuf> {
    default_executable(DetectionOptions::default()).ok()
}

fn is_headless_shell(executable: &Path) -> bool {
    executable.file_name().is_some_and(|name| name.to_string_lossy().contains("headless"))
}
