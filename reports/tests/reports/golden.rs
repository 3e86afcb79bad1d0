//! Compares JSON with a file in `tests/golden`.

use std::{env, fs, path::Path};

use serde_json::Value;

/// With `SOAKD_UPDATE_GOLDEN=1`, overwrites the file first.
#[track_caller]
pub fn assert_matches_golden_file(file_name: &str, actual: &Value) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(file_name);
    if env::var_os("SOAKD_UPDATE_GOLDEN").is_some() {
        fs::write(&path, format!("{actual:#}\n")).unwrap();
    }
    let expected: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert!(*actual == expected, "{} differs from the actual value:\n{actual:#}", path.display());
}
