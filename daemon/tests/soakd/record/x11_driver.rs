//! Sends real mouse and keyboard input to the recorder's window, with Xvfb and xdotool.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process};

use crate::harness::{FixtureServer, wait_until};

const VIEWPORT_HEIGHT: i32 = 600;
/// The height of each row of `record/form.html`.
const ROW_HEIGHT: i32 = 40;
/// The distance from the top of a row to the pointer.
const ROW_POINTER_OFFSET: i32 = 16;
/// A row in which moving the pointer has no effect.
const NEUTRAL_ROW: i32 = 9;
const SHORTCUT_RETRY_INTERVAL: Duration = Duration::from_secs(10);
const POPUP_RETRY_INTERVAL: Duration = Duration::from_millis(700);

/// An Xvfb process on a free display number.
pub struct VirtualDisplay {
    xvfb: Child,
    /// The value of `DISPLAY`.
    pub name: String,
}

impl VirtualDisplay {
    pub fn start() -> Self {
        let mut xvfb = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("this test requires Xvfb");
        let mut stdout_lines = BufReader::new(xvfb.stdout.take().unwrap()).lines();
        let display_number = stdout_lines.next().expect("Xvfb did not start").unwrap();
        Self { xvfb, name: format!(":{display_number}") }
    }

    /// Returns xdotool's stdout.
    fn run_xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool").args(shlex::split(arguments).unwrap()).env("DISPLAY", &self.name).output();
        String::from_utf8(output.expect("this test requires xdotool").stdout).unwrap().trim().to_owned()
    }
}

impl Drop for VirtualDisplay {
    fn drop(&mut self) {
        // After SIGKILL, Xvfb's socket file would remain.
        let _ = kill_process(Pid::from_child(&self.xvfb), Signal::TERM);
        let _ = self.xvfb.wait();
    }
}

/// Controls the window that shows `record/form.html`.
pub struct X11Driver<'a> {
    display: &'a VirtualDisplay,
    server: &'a FixtureServer,
    window_id: String,
    /// The height of Chrome's own UI above the viewport.
    toolbar_height: i32,
}

impl<'a> X11Driver<'a> {
    /// Waits until the recording has started, and focuses its window.
    pub fn attach(display: &'a VirtualDisplay, server: &'a FixtureServer) -> Self {
        wait_until("the recording has started", || server.has_request("/recorder/toast-1"));
        let window_id = display.run_xdotool("search --onlyvisible --name recorded-form");
        let geometry = display.run_xdotool(&format!("windowfocus {window_id} getwindowgeometry --shell {window_id}"));
        let window_height: i32 = geometry.lines().find_map(|line| line.strip_prefix("HEIGHT=")?.parse().ok()).unwrap();
        Self { display, server, window_id, toolbar_height: window_height - VIEWPORT_HEIGHT }
    }

    /// Runs the xdotool `commands`.
    pub fn send(&self, commands: &str) -> &Self {
        self.display.run_xdotool(commands);
        self
    }

    /// Moves the pointer to `x` in the row at `row_index`, then runs the xdotool `commands`.
    pub fn send_at(&self, x: i32, row_index: i32, commands: &str) -> &Self {
        let y = self.toolbar_height + row_index * ROW_HEIGHT + ROW_POINTER_OFFSET;
        self.send(&format!("mousemove --window {} {x} {y} sleep 0.05 {commands}", self.window_id))
    }

    /// Repeats the xdotool `commands` until the page requests a URL that contains `url_text`.
    /// Chrome's native popups ignore input at first, and do not signal when they are ready.
    #[track_caller]
    pub fn send_until_request(&self, commands: &str, url_text: &str) {
        wait_until(&format!("the page has requested {url_text}"), || {
            thread::sleep(POPUP_RETRY_INTERVAL);
            let has_request = self.server.has_request(url_text);
            if !has_request {
                self.send(commands);
            }
            has_request
        });
    }

    pub fn resize_viewport(&self, width: i32) -> &Self {
        self.send(&format!("windowsize {} {width} {}", self.window_id, self.toolbar_height + VIEWPORT_HEIGHT))
    }

    /// Presses `shortcut` and waits for the document with the one-based `document_number`.
    /// A document that has just loaded may miss a shortcut, so it is pressed again after a long interval.
    #[track_caller]
    pub fn navigate_by_shortcut(&self, shortcut: &str, document_number: usize) -> &Self {
        let mut next_press_time = Instant::now();
        wait_until(&format!("{shortcut} has opened document {document_number}"), || {
            if Instant::now() >= next_press_time {
                self.send(&format!("key {shortcut}"));
                next_press_time = Instant::now() + SHORTCUT_RETRY_INTERVAL;
            }
            self.probe_document(document_number)
        });
        self
    }

    #[track_caller]
    pub fn wait_for_request(&self, url_text: &str) -> &Self {
        wait_until(&format!("the page has requested {url_text}"), || self.server.has_request(url_text));
        self
    }

    /// Chrome drops input until a new document is rendered.
    #[track_caller]
    pub fn wait_for_document(&self, document_number: usize) -> &Self {
        wait_until(&format!("document {document_number} receives input"), || self.probe_document(document_number));
        self
    }

    /// Moves the pointer, and returns whether at least `document_number` documents have received pointer input.
    fn probe_document(&self, document_number: usize) -> bool {
        self.send_at(150, NEUTRAL_ROW, "").send_at(160, NEUTRAL_ROW, "");
        self.server.list_log("GET /recorder/first-input").len() >= document_number
    }
}
