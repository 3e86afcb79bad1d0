//! A state machine that decides when to poll the app, and when its content has been stable for long enough to run on.
//!
//! It performs no I/O: the caller passes in the time and the results of its requests. The type parameter `Build` is
//! whatever the caller creates once per stable fingerprint and config. A fingerprint is a hash of the app's content.

use std::time::{Duration, Instant};

const LOCAL_POLL_INTERVAL: Duration = Duration::from_secs(1);
const REMOTE_POLL_INTERVAL: Duration = Duration::from_secs(15);
/// The interval between fingerprints is this multiple of the time that the last one took to compute.
const FINGERPRINT_INTERVAL_FACTOR: u32 = 20;
const MAX_FINGERPRINT_INTERVAL: Duration = Duration::from_secs(60);

pub struct AppMonitor<Build> {
    /// The app's content is `None` before the first fingerprint, and while the app is unavailable.
    content: Option<Content<Build>>,
    last_poll: Option<CachedPoll<Build>>,
    /// Until this time, the content is assumed unchanged as long as the app responds.
    fingerprint_valid_until: Option<Instant>,
}

struct Content<Build> {
    fingerprint: u64,
    state: ContentState<Build>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ContentState<Build> {
    /// The content changed less than the debounce duration ago.
    Debouncing {
        until: Instant,
    },
    /// The content is stable. The caller must create a build and pass it to [`AppMonitor::record_build`].
    NeedsBuild,
    Ready(Build),
}

struct CachedPoll<Build> {
    status: AppStatus<Build>,
    expires_at: Instant,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AppStatus<Build> {
    Ready(Build),
    Waiting { reason: String },
}

#[derive(Clone, Copy)]
pub struct PollSettings {
    /// The value of `watch.quiet`.
    pub debounce_duration: Duration,
    /// Whether the app is on a loopback address.
    pub is_local: bool,
}

#[derive(Clone, Copy)]
pub struct FingerprintSample {
    pub fingerprint: u64,
    pub started_at: Instant,
    pub finished_at: Instant,
}

impl<Build: Clone> AppMonitor<Build> {
    pub fn new() -> Self {
        Self { content: None, last_poll: None, fingerprint_valid_until: None }
    }

    /// The result of the last poll, or `None` if a poll is due.
    pub fn get_cached_status(&self, now: Instant) -> Option<AppStatus<Build>> {
        let last_poll = self.last_poll.as_ref()?;
        (now < last_poll.expires_at).then(|| last_poll.status.clone())
    }

    /// The current build, or `None` if the caller must compute a fingerprint.
    pub fn get_cached_build(&self, now: Instant) -> Option<Build> {
        match &self.content.as_ref()?.state {
            ContentState::Ready(build) if now < self.fingerprint_valid_until? => Some(build.clone()),
            _ => None,
        }
    }

    pub fn record_fingerprint(&mut self, sample: FingerprintSample, settings: PollSettings) -> ContentState<Build> {
        let FingerprintSample { fingerprint, started_at, finished_at } = sample;
        let interval = (finished_at - started_at) * FINGERPRINT_INTERVAL_FACTOR;
        self.fingerprint_valid_until = Some(started_at + interval.min(MAX_FINGERPRINT_INTERVAL));

        let mut state = match self.content.take() {
            Some(content) if content.fingerprint == fingerprint => content.state,
            _ => ContentState::Debouncing { until: finished_at + settings.debounce_duration },
        };
        if matches!(state, ContentState::Debouncing { until } if finished_at >= until) {
            state = ContentState::NeedsBuild;
        }
        self.content = Some(Content { fingerprint, state: state.clone() });
        state
    }

    /// `build` belongs to the last recorded fingerprint.
    pub fn record_build(&mut self, build: Build) {
        if let Some(content) = &mut self.content {
            content.state = ContentState::Ready(build);
        }
    }

    /// Caches `status` until the next poll is due.
    pub fn record_poll(&mut self, status: AppStatus<Build>, now: Instant, settings: PollSettings) {
        let is_waiting_for_build = self.content.is_some() && matches!(status, AppStatus::Waiting { .. });
        let interval = if is_waiting_for_build {
            settings.debounce_duration.min(LOCAL_POLL_INTERVAL)
        } else if settings.is_local {
            LOCAL_POLL_INTERVAL
        } else {
            REMOTE_POLL_INTERVAL
        };
        self.last_poll = Some(CachedPoll { status, expires_at: now + interval });
    }

    /// Called after an outage or a server restart. The next fingerprint is debounced even if it equals the last one.
    pub fn reset_content(&mut self) {
        self.content = None;
    }

    /// Called after a config change. The next poll is due at once and needs a new build, but is not debounced again.
    pub fn invalidate_build(&mut self) {
        self.last_poll = None;
        if let Some(content) = &mut self.content
            && matches!(content.state, ContentState::Ready(_))
        {
            content.state = ContentState::NeedsBuild;
        }
    }

    /// Makes the next poll due at once, with a new fingerprint.
    pub fn expire_caches(&mut self) {
        self.last_poll = None;
        self.fingerprint_valid_until = None;
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);
    const LOCAL: PollSettings = PollSettings { debounce_duration: Duration::from_secs(2), is_local: true };
    const REMOTE: PollSettings = PollSettings { is_local: false, ..LOCAL };

    type Monitor = AppMonitor<&'static str>;

    fn record_fingerprint_at(monitor: &mut Monitor, fingerprint: u64, now: Instant) -> ContentState<&'static str> {
        monitor.record_fingerprint(FingerprintSample { fingerprint, started_at: now, finished_at: now }, LOCAL)
    }

    /// Returns a monitor with the fingerprint 1 and the build `first`, and the current time.
    fn create_ready_monitor() -> (Monitor, Instant) {
        let mut monitor = Monitor::new();
        let start = Instant::now();
        let now = start + LOCAL.debounce_duration;
        record_fingerprint_at(&mut monitor, 1, start);
        record_fingerprint_at(&mut monitor, 1, now);
        monitor.record_build("first");
        (monitor, now)
    }

    #[test]
    fn each_content_change_restarts_the_debounce_period() {
        let (mut monitor, now) = create_ready_monitor();
        let mut record =
            |fingerprint, seconds| record_fingerprint_at(&mut monitor, fingerprint, now + SECOND * seconds);
        assert_eq!(record(1, 0), ContentState::Ready("first"));
        assert_eq!(record(2, 1), ContentState::Debouncing { until: now + SECOND * 3 });
        assert_eq!(record(3, 2), ContentState::Debouncing { until: now + SECOND * 4 });
        assert_eq!(record(3, 3), ContentState::Debouncing { until: now + SECOND * 4 });
        assert_eq!(record(3, 4), ContentState::NeedsBuild);
        assert_eq!(record(3, 5), ContentState::NeedsBuild);
    }

    #[test]
    fn zero_debounce_duration_accepts_the_first_fingerprint() {
        let now = Instant::now();
        let sample = FingerprintSample { fingerprint: 1, started_at: now, finished_at: now };
        let settings = PollSettings { debounce_duration: Duration::ZERO, ..LOCAL };
        assert_eq!(Monitor::new().record_fingerprint(sample, settings), ContentState::NeedsBuild);
    }

    #[test]
    fn unchanged_content_is_debounced_again_after_an_outage() {
        let (mut monitor, now) = create_ready_monitor();
        monitor.reset_content();
        assert_matches!(record_fingerprint_at(&mut monitor, 1, now), ContentState::Debouncing { .. });
    }

    #[test]
    fn config_change_needs_a_new_build_and_neither_starts_nor_ends_a_debounce_period() {
        let (mut monitor, now) = create_ready_monitor();
        monitor.record_poll(AppStatus::Ready("first"), now, LOCAL);
        monitor.invalidate_build();
        assert_eq!(monitor.get_cached_status(now), None);
        assert_eq!(record_fingerprint_at(&mut monitor, 1, now), ContentState::NeedsBuild);

        record_fingerprint_at(&mut monitor, 2, now);
        monitor.invalidate_build();
        assert_matches!(record_fingerprint_at(&mut monitor, 2, now + SECOND), ContentState::Debouncing { .. });
    }

    #[test]
    fn fingerprint_interval_is_proportional_to_its_cost_up_to_a_maximum() {
        for (cost, expected_interval) in [(SECOND / 10, SECOND * 2), (SECOND * 10, MAX_FINGERPRINT_INTERVAL)] {
            let (mut monitor, now) = create_ready_monitor();
            let sample = FingerprintSample { fingerprint: 1, started_at: now, finished_at: now + cost };
            monitor.record_fingerprint(sample, LOCAL);
            assert_eq!(monitor.get_cached_build(now + expected_interval - SECOND / 100), Some("first"));
            assert_eq!(monitor.get_cached_build(now + expected_interval), None);
        }
    }

    #[test]
    fn remote_app_is_polled_less_often_except_while_debouncing() {
        let assert_interval = |monitor: &mut Monitor, status: &AppStatus<_>, settings, expected_interval: Duration| {
            let now = Instant::now();
            monitor.record_poll(status.clone(), now, settings);
            assert_eq!(monitor.get_cached_status(now + expected_interval - SECOND / 100).as_ref(), Some(status));
            assert_eq!(monitor.get_cached_status(now + expected_interval), None);
        };
        let ready = AppStatus::Ready("first");
        let waiting = AppStatus::Waiting { reason: "reason".into() };
        let (mut monitor, now) = create_ready_monitor();
        assert_interval(&mut monitor, &ready, LOCAL, LOCAL_POLL_INTERVAL);
        assert_interval(&mut monitor, &ready, REMOTE, REMOTE_POLL_INTERVAL);

        record_fingerprint_at(&mut monitor, 2, now);
        assert_interval(&mut monitor, &waiting, REMOTE, LOCAL_POLL_INTERVAL);
        assert_interval(&mut monitor, &waiting, PollSettings { debounce_duration: SECOND / 10, ..REMOTE }, SECOND / 10);

        monitor.reset_content();
        assert_interval(&mut monitor, &waiting, REMOTE, REMOTE_POLL_INTERVAL);
    }

    #[test]
    fn expiring_the_caches_forces_a_fingerprint_but_keeps_the_build_of_unchanged_content() {
        let (mut monitor, now) = create_ready_monitor();
        monitor.record_fingerprint(
            FingerprintSample { fingerprint: 1, started_at: now, finished_at: now + SECOND },
            LOCAL,
        );
        let now = now + SECOND;
        monitor.record_poll(AppStatus::Ready("first"), now, LOCAL);
        monitor.expire_caches();
        assert_eq!(monitor.get_cached_status(now), None);
        assert_eq!(monitor.get_cached_build(now), None);
        assert_eq!(record_fingerprint_at(&mut monitor, 1, now), ContentState::Ready("first"));
    }
}
