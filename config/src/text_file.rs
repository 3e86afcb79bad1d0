//! Reads text files that are encoded in UTF-8, or as their byte order mark specifies.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

const DEFAULT_MAX_BYTES: u64 = 4 << 20;

pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    read_text_with_limit(path, DEFAULT_MAX_BYTES)
}

pub(crate) fn read_text_with_limit(path: &Path, max_bytes: u64) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > max_bytes {
        return Err(io::Error::other(format!("it is larger than the limit of {} MB", max_bytes >> 20)));
    }
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file.take(max_bytes));
    let mut bytes = Vec::new();
    decoder.read_to_end(&mut bytes)?;
    String::from_utf8(bytes).or_else(|error| {
        let valid_prefix = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        // The trail of a killed process can end within a character.
        let is_truncated = error.utf8_error().error_len().is_none();
        if is_truncated {
            return Ok(valid_prefix.into_owned());
        }
        let line_number = valid_prefix.matches('\n').count() + 1;
        Err(io::Error::other(format!("line {line_number} is in another encoding; save it as UTF-8")))
    })
}
