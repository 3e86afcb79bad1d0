//! Writes the chunks of a heap snapshot to a temporary file.

use std::{
    fs::File,
    io::{Seek, Write},
};

use crate::error::HeapSnapshotError;

pub(crate) struct SnapshotSink {
    file: File,
    max_bytes: u64,
    received_bytes: u64,
    /// The first error. Later chunks are discarded.
    error: Option<HeapSnapshotError>,
}

impl SnapshotSink {
    pub fn create(max_bytes: u64) -> Result<Self, HeapSnapshotError> {
        Ok(Self { file: tempfile::tempfile()?, max_bytes, received_bytes: 0, error: None })
    }

    pub fn write_chunk(&mut self, chunk: &str) {
        if self.error.is_some() {
            return;
        }
        self.received_bytes += chunk.len() as u64;
        if self.received_bytes > self.max_bytes {
            self.error = Some(HeapSnapshotError::TooLarge { max_bytes: self.max_bytes });
        } else if let Err(error) = self.file.write_all(chunk.as_bytes()) {
            self.error = Some(error.into());
        }
    }

    /// Returns the file, rewound to its start.
    pub fn into_file(mut self) -> Result<File, HeapSnapshotError> {
        if let Some(error) = self.error {
            return Err(error);
        }
        self.file.rewind()?;
        Ok(self.file)
    }
}

#[cfg(test)]
mod tests {
    use std::{assert_matches, io::read_to_string};

    use super::*;

    fn write_chunks(chunks: &[&str], max_bytes: u64) -> Result<File, HeapSnapshotError> {
        let mut sink = SnapshotSink::create(max_bytes)?;
        for chunk in chunks {
            sink.write_chunk(chunk);
        }
        sink.into_file()
    }

    #[test]
    fn snapshot_may_reach_but_not_exceed_max_bytes() {
        assert_eq!(read_to_string(write_chunks(&["ab", "cd"], 4).unwrap()).unwrap(), "abcd");
        assert_matches!(write_chunks(&["ab", "cde", ""], 4), Err(HeapSnapshotError::TooLarge { max_bytes: 4 }));
    }
}
