//! The trail format: a header line, followed by one JSON line for each action of a run.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    ops::Range,
    path::Path,
};

use serde::{Deserialize, Serialize};

use super::{
    action::Action,
    error::{FormatError, LineError, TrailError, format_json_error},
    validation::validate_action,
};
use crate::text_file::read_text_with_limit;

const FORMAT_VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Trail {
    pub header: TrailHeader,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrailHeader {
    /// The name of the state that the trail starts from.
    pub state: String,
    /// Present only for a run of a bare URL. A named state is opened with its current config.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The seed of the page's randomness.
    pub seed: u64,
    /// The name of the scenario that the steps come from. The trail has that scenario's viewports and author.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<ExpectedFinding>,
}

/// The finding that a trail reproduces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpectedFinding {
    pub id: String,
    pub kind: String,
    /// For a leak, the index of the loop's first step. The earlier steps are its setup.
    #[serde(rename = "loop_from", default, skip_serializing_if = "Option::is_none")]
    pub loop_start_index: Option<usize>,
    /// Whether the finding was found with writes blocked, so that a replay needs no writes.
    #[serde(rename = "read_only", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_read_only: bool,
}

#[derive(Serialize, Deserialize)]
struct VersionedHeader<T> {
    #[serde(rename = "soakd_trail")]
    format_version: u32,
    #[serde(flatten)]
    header: T,
}

impl Trail {
    pub fn load(path: &Path) -> Result<Self, TrailError> {
        let text = read_text_with_limit(path, MAX_FILE_BYTES)
            .map_err(|cause| TrailError::Unreadable { path: path.into(), cause })?;
        Self::from_jsonl(&text).map_err(|error| TrailError::Malformed { path: path.into(), error })
    }

    /// Reads the steps with the zero-based `indices` from a trail that soakd wrote. Streams a file of any size.
    pub fn read_steps(path: &Path, indices: Range<u64>) -> io::Result<Vec<Action>> {
        let step_lines = BufReader::new(File::open(path)?).split(b'\n').skip(1);
        let selected_lines = step_lines.skip(indices.start as usize).take(indices.count());
        selected_lines.map(|line| Ok(serde_json::from_slice(&line?)?)).collect()
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        let mut writer = TrailWriter::create(path, &self.header)?;
        self.actions.iter().try_for_each(|action| writer.append(action))
    }

    fn from_jsonl(text: &str) -> Result<Self, LineError> {
        let mut numbered_lines = (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
        let (header_line_number, header_line) = numbered_lines.next().ok_or(FormatError::EmptyFile.with_line(1))?;
        let header = parse_header(header_line).map_err(|problem| problem.with_line(header_line_number))?;
        let mut actions = Vec::new();
        for (line_number, line) in numbered_lines {
            actions.extend(parse_step(line).map_err(|problem| problem.with_line(line_number))?);
        }
        let loop_start_index = header.finding.as_ref().and_then(|finding| finding.loop_start_index);
        if loop_start_index.is_some_and(|index| index >= actions.len()) {
            return Err(FormatError::LoopStartOutOfRange.with_line(header_line_number));
        }
        Ok(Self { header, actions })
    }
}

/// Checks the version first, because another version may have other fields.
fn parse_header(line: &str) -> Result<TrailHeader, FormatError> {
    let convert_error = |error| FormatError::InvalidTrailHeader(format_json_error(&error));
    let VersionedHeader::<serde_json::Value> { format_version, header } =
        serde_json::from_str(line).map_err(convert_error)?;
    if format_version != FORMAT_VERSION {
        return Err(FormatError::UnsupportedVersion { file_kind: "trail", version: format_version.into() });
    }
    serde_json::from_value(header).map_err(convert_error)
}

/// Returns `None` for a last line that was truncated when its process was killed. That step was never executed.
fn parse_step(line: &str) -> Result<Option<Action>, FormatError> {
    match serde_json::from_str(line) {
        Ok(action) => {
            validate_action(&action)?;
            Ok(Some(action))
        }
        Err(error) if error.is_eof() && !line.ends_with('\n') => Ok(None),
        Err(error) => Err(FormatError::InvalidTrailStep(format_json_error(&error))),
    }
}

/// Writes each line unbuffered, so that the trail of a killed run has every step that was started.
pub struct TrailWriter(File);

impl TrailWriter {
    pub fn create(path: &Path, header: &TrailHeader) -> io::Result<Self> {
        let mut writer = Self(File::create(path)?);
        writer.write_line(&VersionedHeader { format_version: FORMAT_VERSION, header })?;
        Ok(writer)
    }

    pub fn append(&mut self, action: &Action) -> io::Result<()> {
        self.write_line(action)
    }

    fn write_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.0.write_all(&line)
    }
}
