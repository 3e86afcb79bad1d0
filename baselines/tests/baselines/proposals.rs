//! Candidates that propose a scenario.

use std::{assert_matches, fs, path::PathBuf};

use soakd_baselines::{
    Candidate, CandidateMetadata, CandidateSelection, ProposalError, Rect, ScreenshotKey, StoreError,
};

use crate::test_project::{BROWSER, TestProject, create_key, create_screenshot, select_reviewed};

/// The text of the scenario `tour`.
const SCENARIO: &str = r#"{"soakd_scenario":1,"state":"home","by":"walk"}
{"do":"key","key":"Enter"}
{"checkpoint":"menu"}
{"checkpoint":"dialog"}
"#;

fn save_proposal(project: &TestProject, checkpoint: &str, scenario_text: &str) -> Candidate {
    let metadata = CandidateMetadata {
        masks: vec![Rect::new(1, 2, 3, 4)],
        proposal: Some(scenario_text.into()),
        ..CandidateMetadata::default()
    };
    let key = ScreenshotKey { checkpoint: checkpoint.into(), ..create_key("home") };
    project.store.save_candidate(&key, &create_screenshot(1), BROWSER, &metadata).unwrap()
}

fn get_scenario_path(project: &TestProject) -> PathBuf {
    project.directory.path().join("soak/scenarios/tour.jsonl")
}

#[test]
fn imported_proposal_is_added_as_a_scenario_and_not_stored_with_the_baseline() {
    let ci_project = TestProject::new();
    let candidate = save_proposal(&ci_project, "tour/menu", SCENARIO);
    save_proposal(&ci_project, "tour/dialog", SCENARIO);
    let project = TestProject::new();
    let store = project.store.clone().with_candidates_from(ci_project.directory.path()).unwrap();
    assert_eq!(store.list_pending_candidates().unwrap()[1].metadata, candidate.metadata);

    store.approve_candidates(&CandidateSelection::All).unwrap();
    assert_eq!(fs::read_to_string(get_scenario_path(&project)).unwrap(), SCENARIO);
    let metadata_json = fs::read_to_string(store.get_baseline_path(&candidate.key).with_extension("json")).unwrap();
    assert!(metadata_json.contains("masks") && !metadata_json.contains("proposal"), "{metadata_json}");
    assert_eq!(store.list_pending_candidates().unwrap(), []);

    fs::remove_file(get_scenario_path(&project)).unwrap();
    assert_eq!(store.list_pending_candidates().unwrap().len(), 2);
}

#[test]
fn undoing_the_approval_that_added_a_scenario_removes_it_unless_it_was_edited() {
    let project = TestProject::new();
    let scenario_path = get_scenario_path(&project);
    let candidates = ["tour/dialog", "tour/menu"].map(|checkpoint| save_proposal(&project, checkpoint, SCENARIO));
    for candidate in &candidates {
        project.store.approve_candidates(&select_reviewed(candidate)).unwrap();
    }
    project.store.undo_last_change().unwrap();
    assert!(scenario_path.exists());
    project.store.undo_last_change().unwrap();
    assert!(!scenario_path.exists());
    assert_eq!(project.store.list_candidates().unwrap(), candidates);

    project.store.approve_candidates(&CandidateSelection::All).unwrap();
    fs::write(&scenario_path, format!("# Edited\n{SCENARIO}")).unwrap();
    project.store.undo_last_change().unwrap();
    assert!(scenario_path.exists());
}

#[test]
fn invalid_proposal_fails_the_whole_approval() {
    for (checkpoint, scenario_text, expected_message) in [
        ("tour/menu", SCENARIO.replace("walk", "person"), "exempt it from the safety filter"),
        ("tour/menu", SCENARIO.replace(r#","by":"walk""#, ""), "exempt it from the safety filter"),
        ("tour/menu", SCENARIO.replace("home", "admin"), "another state"),
        ("tour/menu", SCENARIO.replace("Enter", "Entre"), "line 2"),
        ("tour/other", SCENARIO.into(), "no checkpoint named `other`"),
        ("../menu", SCENARIO.into(), "cannot name a scenario"),
        ("menu", SCENARIO.into(), "cannot name a scenario"),
    ] {
        let project = TestProject::new();
        project.save_candidate(&create_key("a"), 1);
        save_proposal(&project, checkpoint, &scenario_text);
        let message = project.store.approve_candidates(&CandidateSelection::All).unwrap_err().to_string();
        assert!(message.contains(expected_message), "{message}");
        assert!(!project.directory.path().join("soak").exists());
    }
}

#[test]
fn existing_scenario_with_the_same_name_is_not_replaced() {
    let existing_text = SCENARIO.replace("Enter", "Tab");
    for file_name in ["tour.jsonl", "Tour.JSONL"] {
        let project = TestProject::new();
        let existing_path = get_scenario_path(&project).with_file_name(file_name);
        fs::create_dir_all(existing_path.parent().unwrap()).unwrap();
        fs::write(&existing_path, &existing_text).unwrap();
        save_proposal(&project, "tour/menu", SCENARIO);
        assert_matches!(
            project.store.approve_candidates(&CandidateSelection::All),
            Err(StoreError::InvalidProposal { cause: ProposalError::NameConflict { .. }, .. })
        );
        assert_eq!(fs::read_to_string(existing_path).unwrap(), existing_text);
        assert_eq!(project.store.list_baselines().unwrap(), []);
    }
}

#[test]
fn different_proposals_with_the_same_name_conflict() {
    let project = TestProject::new();
    save_proposal(&project, "tour/menu", SCENARIO);
    save_proposal(&project, "tour/dialog", &SCENARIO.replace("Enter", "Tab"));
    assert_matches!(
        project.store.approve_candidates(&CandidateSelection::All),
        Err(StoreError::InvalidProposal { cause: ProposalError::NameConflict { .. }, .. })
    );
}

#[test]
fn approval_fails_if_only_the_proposal_changed_after_review() {
    let project = TestProject::new();
    let reviewed_candidate = save_proposal(&project, "tour/menu", SCENARIO);
    save_proposal(&project, "tour/menu", &SCENARIO.replace("Enter", "Tab"));
    assert_matches!(
        project.store.approve_candidates(&select_reviewed(&reviewed_candidate)),
        Err(StoreError::CandidateChanged { .. })
    );
}
