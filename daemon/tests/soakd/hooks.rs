//! soakd's hooks do not change how a page behaves.

use crate::harness::{FixtureServer, Project, format_click, format_wait};

#[test]
fn hooked_builtins_stringify_as_native_functions_on_the_real_and_the_virtual_clock() {
    let server = FixtureServer::start();
    let project = Project::for_click_only_page(&server, "/hooks/native.html", "ready = 'window.isChecked'");
    project.with_configured_checks().run_walk(10).assert_passed();
}

#[test]
fn two_thousand_parallel_requests_succeed() {
    let server = FixtureServer::start_with_page(
        "<script>
        const loadRow = (_, index) => fetch(`/rows/${index}`).then((response) => response.json());
        Promise.all(Array.from({ length: 2000 }, loadRow));
        </script>",
    );
    Project::for_page(&server, "/", "").replay_steps(&[1000; 15].map(format_wait)).assert_passed();
    assert!(server.list_log("GET /rows/").len() > 1300);
}

#[test]
fn a_popup_does_not_block_its_opener_and_cannot_write() {
    let server = FixtureServer::start_with_page(
        "<button>Open</button><script>
        if (opener) fetch('/from-popup', { method: 'POST' });
        document.querySelector('button').onclick = ({ target }) => {
          const popup = open(target.title ? '/' : '', '', 'width=300');
          if (popup.closed) return;
          popup.fetch('/through-popup', { method: 'POST' }).catch(() => {});
          const socket = new popup.WebSocket(`ws://${location.host}/socket`);
          socket.onopen = () => socket.send('through the popup');
          target.title = target.title ? '' : 'opened';
        };
        </script>",
    );
    let steps = ["Open"; 6].map(format_click);
    let project = Project::for_page(&server, "/", "");
    project.replay_steps(&steps).assert_passed();
    project.with_full_chrome().replay_steps(&steps).assert_passed();
    server.assert_no_writes();
}
