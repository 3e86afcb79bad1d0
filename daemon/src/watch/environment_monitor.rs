//! Polls the config, the disk, the app and the baselines. It performs the I/O that [`AppMonitor`] schedules.

use std::{
    collections::BTreeSet,
    mem,
    path::PathBuf,
    rc::Rc,
    time::{Duration, Instant},
};

use soakd_reports::DaemonPhase;
use tracing::info;

use super::{
    app_monitor::{AppMonitor, AppStatus, ContentState, FingerprintSample, PollSettings},
    build_context::BuildContext,
    config_loader::validate_states,
    config_reloader::{ConfigReloader, FILE_WRITE_DELAY, ReloadResult},
    context::DaemonContext,
    disk_space::check_disk_space,
    file_watcher::FileWatcher,
    server_supervisor::ServerSupervisor,
};
use crate::{
    project::{
        Project,
        app::{AppUnavailableError, FileSet, to_absolute_path},
    },
    support::{blocking::run_blocking, error::CliError, terminal::sanitize_text},
};

const MAX_POLL_INTERVAL: Duration = Duration::from_secs(1);
const STATE_DISCOVERY_RETRY_DELAY: Duration = Duration::from_secs(5);

pub struct EnvironmentMonitor {
    context: Rc<DaemonContext>,
    pub config_reloader: ConfigReloader,
    app_monitor: AppMonitor<Rc<BuildContext>>,
    server_supervisor: ServerSupervisor,
    file_watcher: FileWatcher,
    next_poll_at: Instant,
    build_id: Option<String>,
    /// Whether the config or the build has changed since `poll` last returned [`EnvironmentStatus::Ready`].
    has_new_config_or_build: bool,
    baselines_fingerprint: Option<u64>,
}

pub enum EnvironmentStatus {
    /// No run can start, and the runs in progress are invalid.
    Waiting(DaemonPhase),
    Ready {
        build_context: Rc<BuildContext>,
        has_new_config_or_build: bool,
    },
}

/// Why no run can use the app yet.
#[derive(Debug, thiserror::Error)]
enum AppWaitReason {
    #[error(transparent)]
    Unavailable(#[from] AppUnavailableError),
    #[error("{cause}; {server_failure}")]
    ServerFailed { cause: AppUnavailableError, server_failure: String },
    #[error("the app's content must stay unchanged for {} (`watch.quiet`)", humantime::format_duration(*.0))]
    Debouncing(Duration),
    #[error("the app stopped responding while its build was being identified")]
    BuildUnidentified,
    #[error("the app's server is restarting for a new build")]
    ServerRestarting,
    #[error("{}", sanitize_text(&_0.format_with_sources()))]
    BuildSetupFailed(#[from] CliError),
}

impl EnvironmentMonitor {
    pub fn new(context: Rc<DaemonContext>, config_reloader: ConfigReloader) -> Self {
        Self {
            context,
            config_reloader,
            app_monitor: AppMonitor::new(),
            server_supervisor: ServerSupervisor::default(),
            file_watcher: FileWatcher::default(),
            next_poll_at: Instant::now(),
            build_id: None,
            has_new_config_or_build: true,
            baselines_fingerprint: None,
        }
    }

    pub fn is_poll_due(&self) -> bool {
        Instant::now() >= self.next_poll_at
    }

    /// Waits for a file event, then brings the next poll forward. Cancel-safe.
    pub async fn wait_for_file_event(&mut self) {
        self.file_watcher.wait_for_event().await;
        self.next_poll_at = self.next_poll_at.min(Instant::now() + FILE_WRITE_DELAY);
        let Project { app, config, .. } = self.config_reloader.get_project();
        if !app.get_file_set(config).root_paths.is_empty() {
            self.app_monitor.expire_caches();
        }
    }

    /// Makes a poll due before the next run starts, with no cached results.
    pub fn request_immediate_poll(&mut self) {
        self.next_poll_at = Instant::now();
        self.app_monitor.expire_caches();
    }

    pub async fn poll(&mut self) -> EnvironmentStatus {
        self.reload_config().await;
        let project = self.config_reloader.get_project();
        if project.data_directory.is_dir() {
            // Restores the private permissions, in case the directory was deleted and then recreated without them.
            project.create_data_directory().ok();
        }
        let debounce_duration = project.config.watch.debounce_duration;
        let status = match check_disk_space(&project.data_directory) {
            Err(error) => EnvironmentStatus::Waiting(DaemonPhase::WaitingForDisk(error.to_string())),
            Ok(()) => match self.get_app_status().await {
                AppStatus::Waiting { reason } => EnvironmentStatus::Waiting(DaemonPhase::WaitingForApp(reason)),
                AppStatus::Ready(build_context) => EnvironmentStatus::Ready {
                    build_context,
                    has_new_config_or_build: mem::take(&mut self.has_new_config_or_build),
                },
            },
        };
        self.next_poll_at = Instant::now() + debounce_duration.clamp(FILE_WRITE_DELAY, MAX_POLL_INTERVAL);
        status
    }

    /// Whether a baseline file was written or removed since the previous call.
    pub async fn have_baselines_changed(&mut self) -> bool {
        let config_directory = self.config_reloader.get_project().config.get_directory();
        let baseline_files = FileSet::new([config_directory.join("soak/baselines")]);
        let fingerprint = run_blocking(move || baseline_files.list_files().fingerprint).await;
        self.baselines_fingerprint.replace(fingerprint).is_some_and(|previous| previous != fingerprint)
    }

    async fn reload_config(&mut self) {
        let ReloadResult::Reloaded { has_different_server } = self.config_reloader.reload_if_changed().await else {
            return;
        };
        if has_different_server {
            self.server_supervisor = ServerSupervisor::default();
            self.app_monitor.reset_content();
        }
        self.app_monitor.invalidate_build();
        self.has_new_config_or_build = true;
    }

    async fn get_app_status(&mut self) -> AppStatus<Rc<BuildContext>> {
        if let Some(status) = self.app_monitor.get_cached_status(Instant::now()) {
            return status;
        }
        let Project { app, config, .. } = self.config_reloader.get_project();
        let settings = PollSettings { debounce_duration: config.watch.debounce_duration, is_local: app.is_local() };
        let status = match self.poll_app(settings).await {
            Ok(build_context) => AppStatus::Ready(build_context),
            Err(reason) => AppStatus::Waiting { reason: reason.to_string() },
        };
        self.app_monitor.record_poll(status.clone(), Instant::now(), settings);
        status
    }

    async fn poll_app(&mut self, settings: PollSettings) -> Result<Rc<BuildContext>, AppWaitReason> {
        self.ensure_app_reachable().await?;
        if let Some(build_context) = self.app_monitor.get_cached_build(Instant::now()) {
            return Ok(build_context);
        }
        let project = self.config_reloader.get_project();
        project.share_credentials().await;
        let started_at = Instant::now();
        let fingerprint =
            project.app.compute_fingerprint(&project.config).await.inspect_err(|_| self.app_monitor.reset_content())?;
        let sample = FingerprintSample { fingerprint, started_at, finished_at: Instant::now() };
        match self.app_monitor.record_fingerprint(sample, settings) {
            ContentState::Debouncing { .. } => Err(AppWaitReason::Debouncing(settings.debounce_duration)),
            ContentState::Ready(build_context) => Ok(build_context),
            ContentState::NeedsBuild => {
                let build_context = Rc::new(self.create_build_context(fingerprint).await?);
                self.app_monitor.record_build(Rc::clone(&build_context));
                Ok(build_context)
            }
        }
    }

    /// If the app is unreachable, starts its server and fails.
    async fn ensure_app_reachable(&mut self) -> Result<(), AppWaitReason> {
        let Project { app, config, .. } = self.config_reloader.get_project();
        let Err(cause) = app.check_reachable(config).await else {
            self.server_supervisor.reset_backoff();
            return Ok(());
        };
        self.app_monitor.reset_content();
        if let Some(command) = app.get_start_command()
            && let Some(server_failure) = self.server_supervisor.ensure_running(command, config.get_directory())
        {
            return Err(AppWaitReason::ServerFailed { cause, server_failure: server_failure.to_owned() });
        }
        Err(cause.into())
    }

    async fn create_build_context(&mut self, app_fingerprint: u64) -> Result<BuildContext, AppWaitReason> {
        let mut project = self.config_reloader.create_project_for_next_build();
        let build = project.app.identify_build(&project.config).await.ok_or(AppWaitReason::BuildUnidentified)?;
        let is_new_build = self.build_id.as_ref() != Some(&build.id);
        let has_watched_paths = !project.config.watch.paths.is_empty();
        if self.server_supervisor.stop_if_stale(is_new_build && has_watched_paths) {
            self.app_monitor.reset_content();
            return Err(AppWaitReason::ServerRestarting);
        }
        if project.config.app.direct_manifest_path.is_some()
            && let Err(error) = resolve_direct_states(&mut project).await
        {
            tokio::time::sleep(STATE_DISCOVERY_RETRY_DELAY).await;
            return Err(error.into());
        }
        let batch_id = self.context.history.begin_batch(Some(&build)).map_err(CliError::from)?;
        if is_new_build {
            info!(build = build.id, commit = build.commit, "a new build");
            self.context.visited_screens.take();
            self.has_new_config_or_build = true;
        }
        self.build_id = Some(build.id.clone());
        self.context.status.update(|status| {
            status.build = Some(build);
            status.state_names = BuildContext::list_enabled_states(&project.config);
        });
        self.file_watcher.watch_directories(&list_directories_to_watch(&project).await);
        let url_argument = self.config_reloader.get_url_argument().cloned();
        Ok(BuildContext { project, app_fingerprint, batch_id, url_argument })
    }
}

async fn resolve_direct_states(project: &mut Project) -> Result<(), CliError> {
    project.resolve_states(None).await?;
    validate_states(project)
}

async fn list_directories_to_watch(project: &Project) -> BTreeSet<PathBuf> {
    let config_directory = to_absolute_path(project.config.get_directory());
    let app_files = project.app.get_file_set(&project.config);
    let soak_files = FileSet::new([config_directory.join("soak")]);
    // A rebuild may replace a whole root directory, which only a watch on its parent detects.
    let root_parents = app_files.root_paths.iter().filter_map(|root| root.parent());
    let mut directories: BTreeSet<_> =
        root_parents.filter(|parent| parent.starts_with(&config_directory)).map(ToOwned::to_owned).collect();
    directories.insert(config_directory);
    for file_set in [app_files, soak_files] {
        directories.extend(run_blocking(move || file_set.list_files().directory_paths).await);
    }
    directories
}
