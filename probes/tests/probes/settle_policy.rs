//! Adaptive waiting for timers and requests.

use soakd_probes::{
    page::settle_policy::SettlePolicy,
    protocol::calls::{PendingTimer, PendingWork},
};

use crate::support::from_millis;

/// Each timer is `(delay, remaining time)` in milliseconds.
fn create_pending_work(timers: &[(u32, u32)]) -> PendingWork {
    let timers = timers.iter().map(|&(delay_ms, remaining_ms)| PendingTimer { delay_ms, remaining_ms }).collect();
    PendingWork { timers, ..PendingWork::default() }
}

#[test]
fn a_delay_that_never_changes_the_structure_is_skipped() {
    let mut policy = SettlePolicy::default();
    let pending_work = create_pending_work(&[(300, 280), (200, 150)]);
    assert_eq!(policy.find_next_timer(&pending_work), Some((200, from_millis(150))));
    for _ in 0..5 {
        policy.record_timer_wait(200, false);
    }
    assert_eq!(policy.find_next_timer(&pending_work), Some((300, from_millis(280))));
}

#[test]
fn a_delay_that_is_very_short_or_often_changes_the_structure_is_always_awaited() {
    let mut policy = SettlePolicy::default();
    for wait_index in 0..9 {
        policy.record_timer_wait(200, wait_index % 2 == 0);
        policy.record_timer_wait(0, false);
        for delay_ms in [200, 0] {
            assert!(policy.find_next_timer(&create_pending_work(&[(delay_ms, 0)])).is_some());
        }
    }
}

#[test]
fn requests_that_time_out_shorten_the_timeout_until_one_completes() {
    let mut policy = SettlePolicy::default();
    let default_timeout = policy.get_request_timeout();
    for _ in 0..50 {
        policy.record_request_wait(false);
    }
    assert!(policy.get_request_timeout() < default_timeout / 10);
    policy.record_request_wait(true);
    assert_eq!(policy.get_request_timeout(), default_timeout);
}
