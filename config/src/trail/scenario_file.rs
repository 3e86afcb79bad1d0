//! Loads and saves the files in a project's `soak/scenarios` directory.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use super::{
    error::{ScenarioNameError, TrailError},
    scenario::Scenario,
    scenario_format::VERSION_KEY,
    trail_file::Trail,
};
use crate::text_file::read_text;

const FILE_EXTENSION: &str = "jsonl";
/// The max length of a scenario's name, in bytes.
const MAX_NAME_LENGTH: usize = 100;

impl Scenario {
    /// `project_directory` is the directory of the config file.
    pub fn get_directory(project_directory: &Path) -> PathBuf {
        project_directory.join("soak").join("scenarios")
    }

    /// Fails if `name` is not a valid file name on every platform.
    pub fn get_path(project_directory: &Path, name: &str) -> Result<PathBuf, ScenarioNameError> {
        let is_valid = name.len() <= MAX_NAME_LENGTH
            && name.starts_with(char::is_alphanumeric)
            && name.chars().all(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
        if !is_valid {
            return Err(ScenarioNameError { name: name.to_owned(), max_length: MAX_NAME_LENGTH });
        }
        Ok(Self::get_directory(project_directory).join(format!("{name}.{FILE_EXTENSION}")))
    }

    pub fn load(path: &Path) -> Result<Self, TrailError> {
        let text = read_text(path).map_err(|cause| TrailError::Unreadable { path: path.into(), cause })?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::from_jsonl(&name, &text).map_err(|error| TrailError::Malformed { path: path.into(), error })
    }

    /// Loads every scenario of the project, ordered by file name.
    pub fn load_all(project_directory: &Path) -> Result<Vec<Self>, TrailError> {
        let directory = Self::get_directory(project_directory);
        match list_scenario_paths(&directory) {
            Ok(paths) => paths.iter().map(|path| Self::load(path)).collect(),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(cause) => Err(TrailError::Unreadable { path: directory, cause }),
        }
    }

    /// Whether the file at `path` has the version key of a scenario, and not that of a trail.
    pub fn is_scenario_file(path: &Path) -> bool {
        read_text(path)
            .is_ok_and(|text| text.contains(&format!("\"{VERSION_KEY}\"")) && !text.contains("\"soakd_trail\""))
    }

    /// Loads a file of either format. A scenario is also returned as a trail.
    pub fn load_scenario_or_trail(path: &Path) -> Result<(Option<Self>, Trail), TrailError> {
        if !Self::is_scenario_file(path) {
            return Ok((None, Trail::load(path)?));
        }
        let scenario = Self::load(path)?;
        let trail = scenario.to_trail();
        Ok((Some(scenario), trail))
    }

    /// Writes the scenario's file atomically, and returns its path. Fails if the file exists, unless `may_overwrite`.
    pub fn save(&self, project_directory: &Path, may_overwrite: bool) -> io::Result<PathBuf> {
        let path = Self::get_path(project_directory, &self.name).map_err(io::Error::other)?;
        let directory = Self::get_directory(project_directory);
        fs::create_dir_all(&directory)?;
        // Unlike a default temporary file, this one gets the usual permissions.
        let temporary_file = tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
        fs::write(temporary_file.path(), self.to_jsonl())?;
        if may_overwrite {
            temporary_file.persist(&path)?;
        } else {
            temporary_file.persist_noclobber(&path)?;
        }
        Ok(path)
    }
}

/// Returns the sorted paths of the JSON Lines files in `directory`, except hidden files such as editors' lock files.
fn list_scenario_paths(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if !is_hidden && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(FILE_EXTENSION)) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}
