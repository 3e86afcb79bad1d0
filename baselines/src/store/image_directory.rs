//! A directory of screenshots at `PLATFORM/STATE/CHECKPOINT.VIEWPORT.png`, each with a `.json` metadata file.

use std::{
    fs,
    io::ErrorKind,
    path::{MAIN_SEPARATOR, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use super::{
    error::StoreError,
    files::{read_file_if_exists, remove_file_if_exists, wrap_io_error, write_file_atomically},
    key::ScreenshotKey,
    metadata::ImageMetadata,
};

/// The number of path segments in an image's name.
const NAME_DEPTH: usize = 3;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Debug)]
pub struct ImageDirectory {
    root: PathBuf,
}

impl ImageDirectory {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn get_png_path(&self, name: &str) -> PathBuf {
        self.root.join(format!("{name}.png"))
    }

    fn get_metadata_path(&self, name: &str) -> PathBuf {
        self.root.join(format!("{name}.json"))
    }

    pub fn read_png(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        read_file_if_exists(&self.get_png_path(name))
    }

    /// `None` if the file is missing, is malformed (for example by a merge conflict), or has the key of another name.
    pub fn read_metadata(&self, name: &str) -> Result<Option<ImageMetadata>, StoreError> {
        let Some(json) = read_file_if_exists(&self.get_metadata_path(name))? else { return Ok(None) };
        let metadata = serde_json::from_slice::<ImageMetadata>(json.trim_prefix(BYTE_ORDER_MARK)).ok();
        Ok(metadata.filter(|metadata| metadata.key.get_name() == name))
    }

    /// The sorted names of all images. Symbolic links are not followed.
    pub fn list_names(&self) -> Result<Vec<String>, StoreError> {
        let mut names = Vec::new();
        for entry in WalkDir::new(&self.root).min_depth(NAME_DEPTH).max_depth(NAME_DEPTH) {
            match entry {
                Ok(entry) => names.extend(self.get_image_name(&entry)),
                Err(error) if error.io_error().is_some_and(|cause| cause.kind() == ErrorKind::NotFound) => {}
                Err(error) => return Err(wrap_io_error("list", &self.root)(error.into())),
            }
        }
        names.sort();
        Ok(names)
    }

    /// `None` unless `entry` is a regular `.png` file.
    fn get_image_name(&self, entry: &DirEntry) -> Option<String> {
        let name = entry.path().strip_prefix(&self.root).ok()?.to_str()?.strip_suffix(".png")?;
        entry.file_type().is_file().then(|| name.replace(MAIN_SEPARATOR, "/"))
    }

    /// The platforms that have an image for the state, checkpoint and viewport of `key`.
    pub fn list_platforms_with_image(&self, key: &ScreenshotKey) -> Vec<String> {
        let name = key.get_name_without_platform();
        let entries = WalkDir::new(&self.root).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
        entries
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .filter(|platform| self.get_png_path(&format!("{platform}/{name}")).is_file())
            .collect()
    }

    /// If `metadata` is `None`, removes any existing metadata file.
    pub fn write_image(&self, name: &str, png: &[u8], metadata: Option<&ImageMetadata>) -> Result<(), StoreError> {
        write_file_atomically(&self.get_png_path(name), png)?;
        let path = self.get_metadata_path(name);
        let Some(metadata) = metadata else { return remove_file_if_exists(&path) };
        let json =
            serde_json::to_string_pretty(metadata).map_err(|error| wrap_io_error("write", &path)(error.into()))?;
        write_file_atomically(&path, format!("{json}\n").as_bytes())
    }

    /// An image without both its PNG file and valid metadata is only removed.
    pub fn move_image(&self, name: &str, destination: &Self) -> Result<(), StoreError> {
        if let (Some(png), Some(metadata)) = (self.read_png(name)?, self.read_metadata(name)?) {
            destination.write_image(name, &png, Some(&metadata))?;
        }
        self.remove_image(name)
    }

    /// Also removes the state and platform directories if they become empty.
    pub fn remove_image(&self, name: &str) -> Result<(), StoreError> {
        let png_path = self.get_png_path(name);
        remove_file_if_exists(&png_path)?;
        remove_file_if_exists(&self.get_metadata_path(name))?;
        for directory in png_path.ancestors().skip(1).take(NAME_DEPTH - 1) {
            // Fails for a directory that is not empty.
            fs::remove_dir(directory).ok();
        }
        Ok(())
    }
}
