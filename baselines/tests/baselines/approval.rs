//! Approval, rejection, pruning and undo.

use std::{assert_matches, fs, thread, time::UNIX_EPOCH};

use soakd_baselines::{CandidateSelection, LogAction, ScreenshotKey, StoreError};
use soakd_config::Viewport;

use crate::test_project::{TestProject, create_key, create_other_platform_key, create_screenshot, select_reviewed};

fn select_name(name: &str) -> CandidateSelection {
    CandidateSelection::Names(vec![name.into()])
}

#[test]
fn state_name_selects_all_its_candidates_and_full_name_selects_one() {
    let project = TestProject::new();
    let create_mobile_key = |state_name| ScreenshotKey { viewport: Viewport::new(390, 844), ..create_key(state_name) };
    for state_name in ["/Home", "editor"] {
        project.save_candidate(&create_key(state_name), 1);
        project.save_candidate(&create_mobile_key(state_name), 1);
    }
    assert_eq!(project.store.approve_candidates(&select_name("/Home")).unwrap().len(), 2);
    project.store.reject_candidates(&select_name(&create_key("editor").get_name())).unwrap();
    assert_eq!(project.list_candidate_keys(), [create_mobile_key("editor")]);
    let baseline_keys: Vec<_> =
        project.store.list_baselines().unwrap().into_iter().map(|baseline| baseline.key).collect();
    assert_eq!(baseline_keys, [Some(create_key("/Home")), Some(create_mobile_key("/Home"))]);
}

#[test]
fn unknown_name_approves_nothing_and_lists_the_pending_candidates() {
    let project = TestProject::new();
    let key = create_key("home");
    let error = project.store.approve_candidates(&select_name("hom")).unwrap_err();
    assert!(error.to_string().ends_with("nothing is waiting for approval"));

    project.save_candidate(&key, 1);
    let selection = CandidateSelection::Names(vec!["home".into(), "hom".into()]);
    let error = project.store.approve_candidates(&selection).unwrap_err();
    let expected = format!("no candidate or state is named `hom`; these are waiting:\n  {}", key.get_name());
    assert_eq!(error.to_string(), expected);
    assert_eq!(project.read_baseline(&key), None);
}

#[test]
fn one_modified_candidate_fails_the_whole_approval() {
    let project = TestProject::new();
    project.save_candidate(&create_key("a"), 1);
    let candidate = project.save_candidate(&create_key("b"), 1);
    fs::write(candidate.path, create_screenshot(2)).unwrap();
    assert_matches!(
        project.store.approve_candidates(&CandidateSelection::All),
        Err(StoreError::CandidateChanged { .. })
    );
    assert_eq!(project.store.list_baselines().unwrap(), []);
}

#[test]
fn approval_fails_if_the_candidate_was_replaced_after_review() {
    let project = TestProject::new();
    let key = create_key("home");
    let earlier_candidate = project.save_candidate(&key, 1);
    let later_candidate = project.save_candidate(&key, 2);
    assert_eq!(later_candidate.get_fingerprint(), later_candidate.sha256);
    assert_matches!(
        project.store.approve_candidates(&select_reviewed(&earlier_candidate)),
        Err(StoreError::CandidateChanged { .. })
    );
    project.store.approve_candidates(&select_reviewed(&later_candidate)).unwrap();
    assert_eq!(project.read_baseline(&key), Some(create_screenshot(2)));
}

#[test]
fn unchanged_baseline_is_neither_rewritten_nor_logged() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    let open_baseline = || fs::File::options().write(true).open(project.store.get_baseline_path(&key)).unwrap();
    open_baseline().set_modified(UNIX_EPOCH).unwrap();
    project.install_baseline(&key, 1);
    assert_eq!(open_baseline().metadata().unwrap().modified().unwrap(), UNIX_EPOCH);
    assert_eq!(project.store.read_log().unwrap().len(), 1);
}

#[test]
fn undo_reverts_approvals_in_reverse_order() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    project.install_baseline(&key, 2);
    project.store.undo_last_change().unwrap();
    assert_eq!(project.read_baseline(&key), Some(create_screenshot(1)));
    assert_eq!(fs::read(&project.store.list_candidates().unwrap()[0].path).unwrap(), create_screenshot(2));
    project.store.undo_last_change().unwrap();
    assert_eq!(project.read_baseline(&key), None);
    assert_matches!(project.store.undo_last_change(), Err(StoreError::NothingToUndo));
    let actions: Vec<_> = project.store.read_log().unwrap().iter().map(|entry| entry.action).collect();
    assert_eq!(actions, [LogAction::Approve, LogAction::Approve, LogAction::Undo, LogAction::Undo]);
}

#[test]
fn undo_keeps_an_externally_modified_baseline() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    fs::write(project.store.get_baseline_path(&key), create_screenshot(5)).unwrap();
    assert_matches!(project.store.undo_last_change(), Err(StoreError::BaselineChanged { .. }));
    assert_eq!(project.read_baseline(&key), Some(create_screenshot(5)));
}

#[test]
fn truncated_log_line_does_not_corrupt_the_next_entry() {
    let project = TestProject::new();
    let key = create_key("home");
    project.install_baseline(&key, 1);
    let log_path = project.directory.path().join(".soakd/approvals/log.jsonl");
    fs::write(&log_path, fs::read_to_string(&log_path).unwrap() + r#"{"at":"20"#).unwrap();
    project.install_baseline(&key, 2);
    project.store.undo_last_change().unwrap();
    assert_eq!(project.read_baseline(&key), Some(create_screenshot(1)));
}

#[test]
fn pruning_keeps_used_keys_on_every_platform_and_can_be_undone() {
    let project = TestProject::new();
    for state_name in ["home", "unused"] {
        project.install_baseline(&create_key(state_name), 1);
        project.install_baseline(&create_other_platform_key(state_name), 1);
    }
    let original_baselines = project.store.list_baselines().unwrap();
    let pruned = project.store.prune_baselines(&[create_key("home")]).unwrap();
    let pruned_keys: Vec<_> = pruned.into_iter().map(|baseline| baseline.key).collect();
    assert_eq!(pruned_keys, [Some(create_other_platform_key("unused")), Some(create_key("unused"))]);
    assert!(!project.store.get_baseline_path(&create_key("unused")).parent().unwrap().exists());
    assert_eq!(project.store.undo_last_change().unwrap().action, LogAction::Prune);
    assert_eq!(project.store.list_baselines().unwrap(), original_baselines);
}

#[test]
fn imported_candidates_are_approved_for_their_own_platform() {
    let ci_project = TestProject::new();
    let ci_key = create_other_platform_key("home");
    ci_project.save_candidate(&ci_key, 3);
    for subdirectory in ["", ".soakd", ".soakd/candidates"] {
        let project = TestProject::new();
        let store = project.store.clone().with_candidates_from(ci_project.directory.path().join(subdirectory)).unwrap();
        store.approve_candidates(&CandidateSelection::All).unwrap();
        assert_eq!(project.read_baseline(&ci_key), Some(create_screenshot(3)));
        assert_eq!(project.read_baseline(&create_key("home")), None);
    }
}

#[test]
fn importing_from_a_missing_directory_fails_with_its_path() {
    let project = TestProject::new();
    let error = project.store.with_candidates_from(project.directory.path().join("mistyped")).unwrap_err();
    assert!(error.to_string().contains("mistyped"));
}

#[test]
fn concurrent_writers_produce_a_consistent_log() {
    let project = TestProject::new();
    let key = create_key("home");
    let approve_versions = |writer_index: u32| {
        for iteration in 0..4 {
            project.save_candidate(&key, writer_index * 4 + iteration);
            project.store.list_candidates().unwrap();
            project.store.approve_candidates(&CandidateSelection::All).unwrap();
        }
    };
    thread::scope(|scope| {
        for writer_index in 0..4 {
            scope.spawn(move || approve_versions(writer_index));
        }
    });
    let changes: Vec<_> = project.store.read_log().unwrap().into_iter().flat_map(|entry| entry.changes).collect();
    assert!(changes.len() >= 4);
    assert!(changes.windows(2).all(|pair| pair[0].new_version == pair[1].old_version));
}
