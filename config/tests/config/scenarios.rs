//! The scenario format, and setup chains.

use std::{fs, path::Path};

use proptest::prelude::*;
use soakd_config::{
    Action, Author, Checkpoint, ColorScheme, Config, ExpectedFinding, Mask, Scenario, ScenarioHeader, Target,
};

use crate::helpers::create_proptest_config;

const HEADER: &str = r#"{"soakd_scenario": 1, "state": "home"}"#;
const CLICK: &str = r#"{"do": "click", "target": {"name": "Details"}}"#;

fn load_project(scenarios: &[(&str, &str)], config: &str) -> Result<Config, String> {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir_all(Scenario::get_directory(directory.path())).unwrap();
    for (file, text) in scenarios {
        fs::write(Scenario::get_directory(directory.path()).join(file), text).unwrap();
    }
    Config::parse(&directory.path().join("soakd.toml"), config).map_err(|error| error.to_string())
}

fn build_scenario_text(state: &str) -> String {
    format!("{}\n{CLICK}", HEADER.replace("home", state))
}

#[test]
fn format_1_scenario_round_trips_byte_for_byte() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/scenario-1.jsonl");
    let scenario = Scenario::load(&path).unwrap();
    assert_eq!((scenario.name.as_str(), scenario.header.author), ("scenario-1", Author::User));
    assert_eq!(
        Action::format_sequence(&scenario.steps),
        "Open /login, fill #password from $PASSWORD, wait 300ms, fill Size with \"Large\", click Details, press Escape"
    );
    let dark_checkpoint =
        Checkpoint { element: Some("#panel".into()), scheme: ColorScheme::Dark, ..Checkpoint::new("panel") };
    assert_eq!((&scenario.checkpoints[1], scenario.loop_start_index), (&(5, dark_checkpoint), Some(4)));
    assert_eq!(scenario.to_jsonl(), fs::read_to_string(path).unwrap());
}

#[test]
fn comments_whitespace_bom_and_unrelated_files_are_ignored() {
    let unformatted_text = format!("\u{feff}# Opens the details\r\n{HEADER}\r\n\r\n  // then\r\n  {CLICK}  ");
    let files = [
        ("a.jsonl", &*build_scenario_text("home")),
        ("b.JSONL", &unformatted_text),
        (".#b.jsonl", "lock"),
        ("notes.md", "x"),
    ];
    let [formatted, unformatted] = load_project(&files, "").unwrap().scenarios.try_into().unwrap();
    assert_eq!(Scenario { name: "a".into(), ..unformatted }, formatted);
}

#[test]
fn scenario_error_names_the_line_and_the_cause() {
    for (line, expected_message) in [
        (r#"{"do": "clik", "target": {"name": "x"}}"#, "did you mean `click`?"),
        (r#"{"do": "click", "target": {}}"#, "a target needs"),
        (r#"{"checkpoint": "a", "fullPage": true}"#, "did you mean `full_page`?"),
        (r#"{"checkpoint": "first"}"#, "already a checkpoint"),
        (r#"{"checkpoint": "../a"}"#, "no `/`"),
        (r#"{"do": "fill", "target": {"name": "x"}, "text": "a", "env": "B"}"#, "not both"),
        (r#"{"loop": true}"#, "no step after it"),
        (r#"{"click": "Details"}"#, "a line is a step"),
        (r#"{"do": "click","#, "one JSON object"),
    ] {
        let error =
            load_project(&[("a.jsonl", &format!("{HEADER}\n{{\"checkpoint\": \"first\"}}\n{line}"))], "").unwrap_err();
        assert!(error.contains("a.jsonl:3: ") && error.contains(expected_message), "{line}: {error}");
    }
    assert!(load_project(&[("a.jsonl", &HEADER.replace('1', "2"))], "").unwrap_err().contains("newer soakd"));
}

#[test]
fn setup_chain_is_resolved_to_its_start_path() {
    let files = [("in.jsonl", &*build_scenario_text("login")), ("up.jsonl", &build_scenario_text("dashboard"))];
    let config =
        load_project(&files, "[states]\nlogin.path = '/login'\ndashboard.setup = 'in'\nsettings.setup = 'up'").unwrap();
    let settings = config.get_state("settings").unwrap();
    let names: Vec<_> = settings.setup_scenarios.iter().map(|scenario| scenario.name.as_str()).collect();
    assert_eq!((settings.path.as_str(), &names[..]), ("/login", &["in", "up"][..]));

    let config = load_project(&files, "defaults.setup = 'in'\n[states]\nlogin = {}\ndashboard = {}").unwrap();
    assert_eq!(config.states.iter().map(|state| state.setup_scenarios.len()).collect::<Vec<_>>(), [0, 1]);
    assert!(load_project(&files, "states.login.setup = 'in'").unwrap_err().contains("`setup` has a cycle"));
    assert!(load_project(&files, "states.login.setup = 'upp'").unwrap_err().contains("did you mean `up`?"));
}

#[test]
fn mask_is_a_selector_or_a_rectangle() {
    let masks = load_project(&[], "defaults.mask = ['.price', [1, 2, 30, 40]]").unwrap().defaults.masks;
    assert_eq!((&masks[0].as_selector().unwrap().source[..], &masks[1]), (".price", &Mask::Rectangle([1, 2, 30, 40])));
    assert!(load_project(&[], "defaults.mask = [[1, 2, 0, 4]]").unwrap_err().contains("x, y, width and height"));
}

#[test]
fn save_rejects_existing_files_and_invalid_names() {
    let directory = tempfile::tempdir().unwrap();
    let scenario = Scenario::from_jsonl("a", &build_scenario_text("home")).unwrap();
    let path = scenario.save(directory.path(), false).unwrap();
    assert!(Scenario { steps: Vec::new(), ..scenario.clone() }.save(directory.path(), false).is_err());
    assert_eq!(Scenario::load(&path).unwrap(), scenario);
    for name in ["../a", "", ".a", "a/b"] {
        assert!(Scenario { name: name.into(), ..scenario.clone() }.save(directory.path(), true).is_err(), "{name}");
    }
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn any_scenario_round_trips(
        lines in prop::collection::vec((any::<Option<u16>>(), ".+", any::<bool>()), 1..12),
        loop_start_index in any::<Option<prop::sample::Index>>(),
    ) {
        let create_step = |(ms, name, _): &(Option<u16>, String, bool)| match ms {
            Some(ms) => Action::Wait { ms: (*ms).into() },
            None => Action::new_click(Target { name: name.clone(), ..Target::default() }),
        };
        let lines_with_checkpoint = lines.iter().enumerate().filter(|(_, (_, _, has_checkpoint))| *has_checkpoint);
        let scenario = Scenario {
            name: "a".into(),
            header: ScenarioHeader { state: lines[0].1.clone(), ..ScenarioHeader::default() },
            steps: lines.iter().map(create_step).collect(),
            checkpoints: lines_with_checkpoint.map(|(index, _)| (index + 1, Checkpoint::new(format!("after {index}")))).collect(),
            loop_start_index: loop_start_index.map(|index| index.index(lines.len())),
        };
        prop_assert_eq!(Scenario::from_jsonl("a", &scenario.to_jsonl()), Ok(scenario));
    }
}

#[test]
fn original_steps_and_loop_are_restored_only_in_a_matching_trail() {
    let click = |name: &str| Action::new_click(Target { name: name.into(), ..Target::default() });
    let burst = |name| Action::Burst { actions: vec![click(name)] };
    let wait = |ms| Action::Wait { ms };
    let steps = vec![click("Open"), wait(300), burst("Next"), click("Close")];
    let scenario =
        Scenario { name: "tour".into(), steps: steps.clone(), loop_start_index: Some(2), ..Scenario::default() };
    let restore_steps = |actions, loop_start_index| {
        let mut trail = scenario.to_trail();
        trail.header.finding =
            Some(ExpectedFinding { id: "id".into(), kind: "leak".into(), loop_start_index, is_read_only: false });
        trail.actions = actions;
        scenario
            .restore_original_steps(&trail)
            .map(|restored| (restored.actions, restored.header.finding.unwrap().loop_start_index))
    };

    let edited = vec![click("Delete"), burst("Pay"), wait(3000)];
    assert_eq!(restore_steps(edited, None), Some(([&steps[..3], &[wait(3000)]].concat(), None)));
    assert_eq!(restore_steps(steps.clone(), Some(0)), Some((steps.clone(), Some(2))));
    assert_eq!(restore_steps(vec![click("Open")], Some(0)), None);
    assert_eq!(restore_steps(vec![click("Open"), Action::Back {}], None), None);
}
