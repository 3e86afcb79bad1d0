//! The life cycle of a finding across runs, seeds and builds.

use std::{fmt, path::PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use soakd_probes::{Finding, FindingKind};

use crate::RunId;

const NEW_STATUS_DURATION: SignedDuration = SignedDuration::from_hours(24);
/// The consecutive passes that fix a flaky finding on a build other than `last_bad`.
const FLAKY_REQUIRED_PASSES: u32 = 3;
/// The consecutive passes that fix a flaky finding on `last_bad`. It doubles with each recurrence.
const FLAKY_REQUIRED_PASSES_ON_BAD_BUILD: u32 = 10;
const MAX_DOUBLING_COUNT: u32 = 16;

/// One version of the app.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// A hash of the app's content.
    pub id: String,
    pub commit: Option<String>,
}

impl Build {
    /// The abbreviated commit, or the abbreviated content hash if there is no commit.
    pub fn get_short_label(&self) -> String {
        self.commit.as_ref().map_or_else(|| self.to_string(), |commit| format!("{commit:.7}"))
    }
}

/// Formats like `9f2c41d (3fa9c01b)`. The content's hash is always there, since one commit can have many builds.
impl fmt::Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.commit {
            Some(commit) => write!(formatter, "{commit:.7} ({:.8})", self.id),
            None => write!(formatter, "{:.8}", self.id),
        }
    }
}

/// Ordered by urgency, highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingStatus {
    /// The finding occurred again after it was fixed.
    Regressed,
    /// The finding has occurred on one build only, for less than a day.
    New,
    Open,
    Muted,
    /// The finding's trail was replayed, and passed.
    Fixed,
}

impl FindingStatus {
    pub const ALL: [Self; 5] = [Self::Regressed, Self::New, Self::Open, Self::Muted, Self::Fixed];

    pub fn is_open(self) -> bool {
        self <= Self::Open
    }
}

impl fmt::Display for FindingStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A finding with its status across runs. It is stored as JSON, so a field that is added needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackedFinding {
    pub id: String,
    pub state: String,
    pub kind: FindingKind,
    pub summary: String,
    pub status: FindingStatus,
    /// The latest trail, relative to the data directory.
    pub trail: PathBuf,
    /// The latest run in which the finding occurred.
    pub run: RunId,
    /// The build on which the finding appeared, or last regressed.
    pub first_bad: Option<Build>,
    /// The last build before `first_bad` on which its state was tested without this finding.
    pub last_good: Option<Build>,
    /// The build of the finding's latest occurrence.
    pub last_bad: Option<Build>,
    /// The build that fixed the finding. Present while the status is `Fixed`.
    pub fixed_in: Option<Build>,
    /// The `reason` of its `[[mute]]` entry, while it is muted.
    #[serde(rename = "muted")]
    pub mute_reason: Option<String>,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    /// The time of the finding's latest [`StatusChange`].
    pub changed_at: Timestamp,
    /// The number of runs in which the finding occurred.
    #[serde(rename = "sightings")]
    pub occurrence_count: u64,
    #[serde(rename = "passed_on")]
    last_pass_build: Option<Build>,
    /// Passes since its last occurrence. Passes on `last_bad` are discarded when another build is tested.
    #[serde(default, rename = "passes")]
    pass_count: u32,
    /// The number of times that the finding occurred again on a build on which it had passed.
    #[serde(default, rename = "relapses")]
    recurrence_count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatusChangeKind {
    Appeared,
    Fixed,
    Regressed,
    Muted,
    Unmuted,
}

impl fmt::Display for StatusChangeKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A change of a finding's status, of which the daemon notifies users.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StatusChange {
    /// Increases with each change, and is never reused.
    #[serde(rename = "seq")]
    pub sequence_number: i64,
    pub kind: StatusChangeKind,
    #[serde(rename = "at")]
    pub changed_at: Timestamp,
    /// The finding as it was immediately after the change.
    pub finding: TrackedFinding,
    pub build: Option<Build>,
}

/// The properties of a finished run that a status change depends on.
pub(crate) struct RunContext {
    pub run: RunId,
    pub state: String,
    pub build: Option<Build>,
    pub finished_at: Timestamp,
}

impl RunContext {
    fn is_on_build(&self, build: &Option<Build>) -> bool {
        self.build.as_ref().zip(build.as_ref()).is_some_and(|(own, other)| own.id == other.id)
    }
}

impl TrackedFinding {
    /// Whether the finding has both passed and failed on one build. Its fix then needs several consecutive passes.
    pub fn is_flaky(&self) -> bool {
        self.recurrence_count > 0
    }

    pub(crate) fn from_first_occurrence(
        finding: &Finding,
        context: &RunContext,
        last_good: Option<Build>,
    ) -> (Self, StatusChangeKind) {
        let (status, change) = match finding.mute_reason {
            Some(_) => (FindingStatus::Muted, StatusChangeKind::Muted),
            None => (FindingStatus::New, StatusChangeKind::Appeared),
        };
        let tracked = Self {
            id: finding.id.clone(),
            state: context.state.clone(),
            kind: finding.kind,
            summary: finding.summary.clone(),
            status,
            trail: finding.trail_path.clone(),
            run: context.run,
            first_bad: context.build.clone(),
            last_good,
            last_bad: context.build.clone(),
            fixed_in: None,
            mute_reason: finding.mute_reason.clone(),
            first_seen: context.finished_at,
            last_seen: context.finished_at,
            changed_at: context.finished_at,
            occurrence_count: 1,
            last_pass_build: None,
            pass_count: 0,
            recurrence_count: 0,
        };
        (tracked, change)
    }

    /// `build_tested_since_fix` is the last other build on which its state was tested after the fix.
    pub(crate) fn record_occurrence(
        &mut self,
        finding: &Finding,
        context: &RunContext,
        build_tested_since_fix: Option<Build>,
    ) -> Option<StatusChangeKind> {
        if self.status == FindingStatus::Fixed {
            if context.is_on_build(&self.last_pass_build) {
                self.recurrence_count += 1;
            } else {
                self.first_bad = context.build.clone();
                self.recurrence_count = 0;
                self.last_good = build_tested_since_fix.or(self.last_pass_build.take());
            }
        }
        let is_still_new = context.is_on_build(&self.first_bad)
            && context.finished_at.duration_since(self.first_seen) < NEW_STATUS_DURATION;
        let (status, change) = match (self.status, finding.mute_reason.is_some()) {
            (FindingStatus::Muted, true) => (FindingStatus::Muted, None),
            (_, true) => (FindingStatus::Muted, Some(StatusChangeKind::Muted)),
            (FindingStatus::Muted, false) => (FindingStatus::Open, Some(StatusChangeKind::Unmuted)),
            (FindingStatus::Fixed, false) => (FindingStatus::Regressed, Some(StatusChangeKind::Regressed)),
            (FindingStatus::New, false) if !is_still_new => (FindingStatus::Open, None),
            (status, false) => (status, None),
        };
        self.status = status;
        self.mute_reason = finding.mute_reason.clone();
        self.fixed_in = None;
        self.pass_count = 0;
        self.summary = finding.summary.clone();
        self.trail = finding.trail_path.clone();
        self.run = context.run;
        self.last_bad = context.build.clone();
        self.last_seen = context.finished_at;
        self.occurrence_count += 1;
        if change.is_some() {
            self.changed_at = context.finished_at;
        }
        change
    }

    pub(crate) fn record_pass(&mut self, context: &RunContext) -> Option<StatusChangeKind> {
        if self.last_pass_build == self.last_bad && context.build != self.last_bad {
            self.pass_count = 0;
        }
        self.last_pass_build = context.build.clone();
        self.pass_count = self.pass_count.saturating_add(1);
        let required_pass_count = match self.recurrence_count {
            0 => 1,
            recurrence_count if context.is_on_build(&self.last_bad) => {
                FLAKY_REQUIRED_PASSES_ON_BAD_BUILD << recurrence_count.min(MAX_DOUBLING_COUNT)
            }
            _ => FLAKY_REQUIRED_PASSES,
        };
        if self.status == FindingStatus::Fixed || self.pass_count < required_pass_count {
            return None;
        }
        self.status = FindingStatus::Fixed;
        self.mute_reason = None;
        self.fixed_in = context.build.clone();
        self.changed_at = context.finished_at;
        Some(StatusChangeKind::Fixed)
    }
}
