//! Constants that several modules share.

use std::time::Duration;

/// The time between two rendering frames on a 60 Hz display.
pub const FRAME_INTERVAL: Duration = Duration::from_millis(16);

/// The timeout of commands that the browser process handles itself, regardless of the renderer's load.
pub(crate) const BROWSER_COMMAND_TIMEOUT: Duration = Duration::from_secs(30);
/// The timeout of the commands that set up a tab, and the minimum timeout of a navigation's response.
pub(crate) const LOAD_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) const ISOLATED_WORLD_NAME: &str = "soakd";
/// The group of all remote object handles that this crate creates. A handle retains its object until it is released.
pub(crate) const OBJECT_GROUP: &str = "soakd";

/// The CDP binding of the realm script, which deletes this global function before the page's own code runs.
pub(crate) const REALM_BINDING_NAME: &str = "soakdRealmReport";
/// The CDP binding of an interactive session. It exists only in the isolated world, so the page cannot call it.
pub(crate) const INTERACTIVE_BINDING_NAME: &str = "soakdReport";

/// The HTTP status text by which the realm script recognizes a simulated response.
pub(crate) const SIMULATED_STATUS_TEXT: &str = "Simulated by soakd";

/// The first Chrome version whose `Runtime.getHeapUsage` reports `backingStorageSize`.
pub(crate) const MIN_CHROME_VERSION: u32 = 134;
