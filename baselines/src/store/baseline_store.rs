//! The store's directories and its lock.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    candidate::Candidate,
    error::StoreError,
    files::{open_for_append, wrap_io_error},
    image_directory::ImageDirectory,
    key::ScreenshotKey,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    pub name: String,
    pub path: PathBuf,
    /// `key` and `browser` are `None` if the PNG file has no valid metadata file.
    pub key: Option<ScreenshotKey>,
    pub browser: Option<String>,
}

#[derive(Clone, Debug)]
pub struct BaselineStore {
    pub(super) baselines: ImageDirectory,
    /// Where this project's runs save their candidates.
    pub(super) local_candidates: ImageDirectory,
    /// Another run's candidates. If present, they are reviewed instead of `local_candidates`.
    imported_candidates: Option<ImageDirectory>,
    /// The last rejected candidate of each name, so that a rejection can be undone.
    pub(super) rejected_candidates: ImageDirectory,
    pub(super) project_root: PathBuf,
    pub(super) data_directory: PathBuf,
}

impl BaselineStore {
    /// Creates the store of the project at `project_root`, without accessing the file system.
    pub fn new(project_root: impl AsRef<Path>) -> Self {
        let project_root = project_root.as_ref();
        let data_directory = project_root.join(".soakd");
        Self {
            baselines: ImageDirectory::new(project_root.join("soak").join("baselines")),
            local_candidates: ImageDirectory::new(data_directory.join("candidates")),
            imported_candidates: None,
            rejected_candidates: ImageDirectory::new(data_directory.join("rejected")),
            project_root: project_root.to_owned(),
            data_directory,
        }
    }

    /// Reviews the candidates of another run. `directory` is a copy of that run's `candidates` directory, data
    /// directory or project root. Approval does not modify it.
    pub fn with_candidates_from(self, directory: impl AsRef<Path>) -> Result<Self, StoreError> {
        let directory = directory.as_ref();
        // A mistyped path must be an error, not an empty list of candidates.
        directory.read_dir().map_err(wrap_io_error("read", directory))?;
        let subdirectories = [directory.join(".soakd").join("candidates"), directory.join("candidates")];
        let root = subdirectories.into_iter().find(|path| path.is_dir()).unwrap_or_else(|| directory.to_owned());
        Ok(Self { imported_candidates: Some(ImageDirectory::new(root)), ..self })
    }

    /// Returns the path of the baseline for `key`, whether or not the file exists.
    pub fn get_baseline_path(&self, key: &ScreenshotKey) -> PathBuf {
        self.baselines.get_png_path(&key.get_name())
    }

    /// The baselines of all platforms, sorted by name.
    pub fn list_baselines(&self) -> Result<Vec<Baseline>, StoreError> {
        let mut baselines = Vec::new();
        for name in self.baselines.list_names()? {
            let metadata = self.baselines.read_metadata(&name)?;
            baselines.push(Baseline {
                path: self.baselines.get_png_path(&name),
                name,
                key: metadata.as_ref().map(|metadata| metadata.key.clone()),
                browser: metadata.map(|metadata| metadata.browser),
            });
        }
        Ok(baselines)
    }

    /// The candidates under review, sorted by name.
    pub fn list_candidates(&self) -> Result<Vec<Candidate>, StoreError> {
        let directory = self.get_review_directory();
        let mut candidates = Vec::new();
        for name in directory.list_names()? {
            if let Some(metadata) = directory.read_metadata(&name)? {
                candidates.push(Candidate::from_metadata(directory, metadata));
            }
        }
        Ok(candidates)
    }

    pub(super) fn get_review_directory(&self) -> &ImageDirectory {
        self.imported_candidates.as_ref().unwrap_or(&self.local_candidates)
    }

    /// Blocks until the lock is free. It is held until the returned file is dropped or the process exits.
    pub(super) fn acquire_lock(&self) -> Result<File, StoreError> {
        let path = self.data_directory.join("baselines.lock");
        let file = open_for_append(&path)?;
        file.lock().map_err(wrap_io_error("lock", &path))?;
        Ok(file)
    }
}
