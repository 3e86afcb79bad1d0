//! The inputs from which the site's pages are rendered.

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
};

use jiff::{Timestamp, ZonedDateTime};

use crate::{DaemonStatus, History, HistoryError, RunId, html::assets};

pub struct Site<'a> {
    pub(super) history: &'a History,
    pub(super) data_directory: &'a Path,
    /// Times are shown in this value's time zone.
    pub(super) now: ZonedDateTime,
    /// The daemon that serves the pages. `None` when the pages are written to disk.
    pub(super) daemon: Option<Daemon>,
    /// The runs that have a page, when the pages are written to disk.
    pub(super) runs_with_pages: Option<HashSet<RunId>>,
}

pub(super) struct Daemon {
    pub(super) status: DaemonStatus,
    pub(super) candidate_count: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum SiteError {
    #[error(transparent)]
    History(#[from] HistoryError),
    #[error("cannot render a page: {0}")]
    Render(#[from] askama::Error),
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("{0} contains files that are not a report of soakd. Specify an empty or new directory")]
    DirectoryNotEmpty(PathBuf),
}

impl<'a> Site<'a> {
    /// The path and the text of the script that keeps a served page up to date.
    pub const LIVE_SCRIPT: (&'static str, &'static str) = ("live.js", assets::LIVE_SCRIPT);

    pub fn new(history: &'a History, data_directory: &'a Path, now: ZonedDateTime) -> Self {
        Self { history, data_directory, now, daemon: None, runs_with_pages: None }
    }

    /// Adds the daemon's progress and controls. `candidate_count` is the number of screenshots that await review.
    pub fn with_daemon_status(self, status: DaemonStatus, candidate_count: usize) -> Self {
        Self { daemon: Some(Daemon { status, candidate_count }), ..self }
    }

    /// Formats `time` like "today 03:12". A page on disk may be read on any day, so it always includes the date.
    pub(super) fn format_time(&self, time: Timestamp) -> String {
        let time = time.to_zoned_datetime(self.now.time_zone().clone());
        let format = match (self.now.date() - time.date()).get_days() {
            0 if self.daemon.is_some() => "today %H:%M",
            1 if self.daemon.is_some() => "yesterday %H:%M",
            ..180 => "%-d %b %H:%M",
            _ => "%-d %b %Y",
        };
        time.strftime(format).to_string()
    }
}
