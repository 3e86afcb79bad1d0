//! `soakd watch`: the daemon.
//!
//! The `daemon` loop polls the `environment_monitor`, gets the next task from the `scheduler`, and spawns it. A run is
//! recorded in the history only if the app was unchanged and available, and the disk had free space, for its whole
//! duration. Concurrently, `cpu_throttle` enforces `watch.cpu`, `notifier` delivers notifications, and `maintenance`
//! enforces `watch.disk`.

mod app_monitor;
mod build_context;
pub mod canary;
mod config_loader;
mod config_reloader;
mod confirmation;
mod context;
mod cpu_throttle;
mod cpu_usage;
mod daemon;
mod data_lock;
mod disk_space;
mod environment_monitor;
mod file_watcher;
mod invalidation;
mod maintenance;
mod notification;
mod notifier;
mod scheduler;
mod server_supervisor;
mod startup;
mod task_run;
mod visited_screens;

pub use config_loader::ConfigLoader;
pub use disk_space::check_disk_space;
pub use startup::run_daemon;
