//! Chrome's command-line flags.

use rustix::process::geteuid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchMode {
    /// Headless, with V8's default settings.
    Normal,
    /// Headless. Each function is compiled once, on its first call, so that compiled code is not measured as growth.
    DeterministicHeap,
    /// With a window, for a user to operate. Requires full Chrome.
    Headed,
}

const COMMON_FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--no-default-browser-check",
    "--log-level=3",
    "--autoplay-policy=no-user-gesture-required",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-hang-monitor",
    "--disable-quic",
    "--disable-sync",
    // A walk navigates faster than Chrome's default rate limit allows.
    "--disable-ipc-flooding-protection",
    "--disable-back-forward-cache",
    // One renderer for the page and all its frames: counters are per process, and so are the page scripts.
    "--disable-site-isolation-trials",
    "--disable-features=IsolateOrigins,site-per-process,IsolateSandboxedIframes,OriginKeyedProcessesByDefault,\
     Translate,OptimizationHints,MediaRouter,AutofillServerCommunication,NetworkTimeServiceQuerying,PaintHolding,\
     DeferRendererTasksAfterInput,SpareRendererForSitePerProcess,OverscrollHistoryNavigation,Prerender2",
    "--allow-pre-commit-input",
    // Accepts any certificate from loopback, and from no other host.
    "--allow-insecure-localhost",
    // Deterministic rendering.
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-partial-raster",
    "--disable-skia-runtime-opts",
    "--disable-smooth-scrolling",
    "--disable-checker-imaging",
    "--font-render-hinting=none",
    "--force-color-profile=srgb",
];

const HEADLESS_FLAGS: &[&str] = &["--headless", "--hide-scrollbars", "--mute-audio"];

const BEGIN_FRAME_CONTROL_FLAGS: &[&str] = &[
    "--enable-begin-frame-control",
    "--run-all-compositor-stages-before-draw",
    "--disable-new-content-rendering-timeout",
    "--disable-threaded-animation",
];

const DETERMINISTIC_HEAP_FLAGS: &[&str] = &[
    // Animated images stay on their first frame, because this mode is also used for screenshots.
    "--blink-settings=imageAnimationPolicy=2",
    "--js-flags=--no-opt --no-maglev --always-sparkplug --no-lazy-feedback-allocation --no-flush-bytecode",
];

pub(crate) fn build_flags(mode: LaunchMode, has_begin_frame_control: bool) -> Vec<&'static str> {
    let mut flags = COMMON_FLAGS.to_vec();
    if mode != LaunchMode::Headed {
        flags.extend(HEADLESS_FLAGS);
    }
    if has_begin_frame_control {
        flags.extend(BEGIN_FRAME_CONTROL_FLAGS);
    }
    if mode == LaunchMode::DeterministicHeap {
        flags.extend(DETERMINISTIC_HEAP_FLAGS);
    }
    // Chrome does not start as root with its sandbox enabled.
    if geteuid().is_root() {
        flags.push("--no-sandbox");
        if has_begin_frame_control {
            // Without a sandbox the GPU process isolates nothing, and omitting it saves one IPC hop per frame.
            flags.push("--in-process-gpu");
        }
    }
    flags
}
