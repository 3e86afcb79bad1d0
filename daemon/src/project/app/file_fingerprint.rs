//! Lists and hashes the files that make up a build.

use std::{
    fs::File,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read},
    os::{fd::AsFd, unix::fs::MetadataExt},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};
use soakd_config::Config;
use walkdir::{DirEntry, WalkDir, os::unix::MetadataExt as _};

const IGNORED_PREFIXES: [char; 2] = ['.', '#'];
const IGNORED_SUFFIXES: [&str; 3] = ["~", ".log", ".tmp"];
const READ_BUFFER_BYTES: usize = 1 << 16;

/// The files under `roots`, except hidden files, temporary files, logs and `node_modules`.
#[derive(Clone, Default)]
pub struct FileSet {
    /// Absolute paths of files or directories.
    pub root_paths: Vec<PathBuf>,
    excluded_paths: Vec<PathBuf>,
}

#[derive(Default)]
pub struct FileListing {
    pub file_paths: Vec<PathBuf>,
    pub directory_paths: Vec<PathBuf>,
    /// A hash of the files' metadata. It changes whenever a file is written, even with the same content.
    pub fingerprint: u64,
}

/// Canonicalizes `path` if it exists. An empty path is the working directory.
pub fn to_absolute_path(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    path.canonicalize().unwrap_or(path)
}

impl FileSet {
    pub fn new(roots: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { root_paths: roots.into_iter().map(|root| to_absolute_path(&root)).collect(), excluded_paths: Vec::new() }
    }

    /// Excludes the config file and the `soak` directory, which may be inside a served directory.
    pub fn exclude_soakd_files(mut self, config: &Config) -> Self {
        let config_directory = to_absolute_path(config.get_directory());
        if let Some(config_file_name) = config.file_path.as_deref().and_then(Path::file_name) {
            self.excluded_paths.push(config_directory.join(config_file_name));
        }
        self.excluded_paths.push(config_directory.join("soak"));
        self
    }

    pub fn list_files(&self) -> FileListing {
        // If soakd's output is redirected to a file under a root, each log line would otherwise be a new build.
        let output_file_ids = [get_stream_file_id(io::stdout()), get_stream_file_id(io::stderr())];
        let mut listing = FileListing::default();
        let mut hasher = DefaultHasher::new();
        for root in &self.root_paths {
            let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
            for entry in entries.filter_entry(|entry| entry.depth() == 0 || !self.is_excluded(entry)).flatten() {
                let Ok(metadata) = entry.metadata() else { continue };
                if metadata.is_dir() {
                    listing.directory_paths.push(entry.into_path());
                } else if metadata.is_file() && !output_file_ids.contains(&Some((metadata.dev(), metadata.ino()))) {
                    (entry.path(), metadata.len(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
                    listing.file_paths.push(entry.into_path());
                }
            }
        }
        FileListing { fingerprint: hasher.finish(), ..listing }
    }

    /// Hashes each file's content and its path relative to its root, so the result is independent of the roots' paths.
    pub fn hash_contents(&self, listing: &FileListing) -> Sha256 {
        let mut hasher = Sha256::new();
        for path in &listing.file_paths {
            let relative_path = self.root_paths.iter().find_map(|root| path.strip_prefix(root).ok()).unwrap_or(path);
            hasher.update(relative_path.as_os_str().as_encoded_bytes());
            hasher.update([0]);
            // An unreadable file cannot be served either, so it is hashed as empty.
            hasher.update(hash_file(path).unwrap_or_default().finalize());
        }
        hasher
    }

    fn is_excluded(&self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        name.starts_with(IGNORED_PREFIXES)
            || name == "node_modules"
            || IGNORED_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
            || self.excluded_paths.iter().any(|path| path == entry.path())
    }
}

/// The device and inode numbers of the file that `stream` is connected to.
fn get_stream_file_id(stream: impl AsFd) -> Option<(u64, u64)> {
    let metadata = File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()?;
    Some((metadata.dev(), metadata.ino()))
}

fn hash_file(path: &Path) -> io::Result<Sha256> {
    let mut file = File::open(path)?;
    let mut hasher = Sha256::new();
    let mut buffer = [0; READ_BUFFER_BYTES];
    while let length @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
    }
    Ok(hasher)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn write_file(directory: &Path, relative_path: &str, text: &str) {
        let path = directory.join(relative_path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn hash_directory(directory: &Path) -> Vec<u8> {
        let config = Config::parse(&directory.join("soakd.toml"), "").unwrap();
        let file_set = FileSet::new([directory.to_owned()]).exclude_soakd_files(&config);
        file_set.hash_contents(&file_set.list_files()).finalize().to_vec()
    }

    #[test]
    fn hash_depends_only_on_the_relative_paths_and_contents_of_included_files() {
        let directories = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
        let [first, second] = directories.each_ref().map(|directory| directory.path());
        write_file(first, "app.js", "one");
        write_file(second, "app.js", "one");
        for path in ["soakd.toml", "soak/baselines/a.png", ".soakd/a", ".git/HEAD", "node_modules/a.js", "app.js~"] {
            write_file(second, path, "excluded");
        }
        assert_eq!(hash_directory(first), hash_directory(second));
        write_file(second, "app.js", "two");
        assert_ne!(hash_directory(first), hash_directory(second));
        write_file(first, "app.js", "two");
        write_file(second, "docs/soak/index.html", "");
        assert_ne!(hash_directory(first), hash_directory(second));
    }
}
