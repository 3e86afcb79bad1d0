//! Golden tests of the text that is hashed into finding ids. Changing an expected value would unmute users' findings.

use soakd_config::{Action, Target};

#[rustfmt::skip]
const ACTION_KEYS: [(&str, &str); 26] = [
    (r#"{"do":"click","target":{"name":"Détails"}}"#, "click Détails"),
    (r#"{"do":"click","target":{"name":"A"},"how":"double"}"#, "double-click A"),
    (r#"{"do":"click","target":{"name":"A"},"how":"right"}"#, "right-click A"),
    (r#"{"do":"click","target":{"name":"A"},"how":"shift"}"#, "Shift-click A"),
    (r#"{"do":"click","target":{"name":"A"},"how":"control"}"#, "Control-click A"),
    (r#"{"do":"click","target":{"name":"A"},"how":"alt"}"#, "Alt-click A"),
    (r#"{"do":"click","target":{"name":"A"},"how":"meta"}"#, "Meta-click A"),
    (r#"{"do":"hover","target":{"name":"A"}}"#, "hover over A"),
    (r#"{"do":"drag","target":{"name":"A"},"by":[9,9]}"#, "drag A"),
    (r#"{"do":"drag","target":{"name":"A"},"by":[9,9],"interruption":{"key":"Escape"}}"#, "drag A and press Escape midway"),
    (r#"{"do":"drag","target":{"name":"A"},"by":[9,9],"interruption":{"scroll":[0,9]}}"#, "drag A and scroll midway"),
    (r#"{"do":"drag","target":{"name":"A"},"by":[9,9],"interruption":{"resize":"800x600"}}"#, "drag A and resize to 800x600 midway"),
    (r#"{"do":"scroll","target":{"name":"A"},"by":[0,9]}"#, "scroll A"),
    (r#"{"do":"key","key":"shift+meta+alt+control+z","target":{"name":"A"}}"#, "press Control+Alt+Meta+Shift+z"),
    (r#"{"do":"type","target":{"name":"A"},"text":"a \"b\""}"#, r#"type "a "b"" into A"#),
    (r#"{"do":"fill","target":{"name":"A"},"text":"a"}"#, r#"fill A with "a""#),
    (r#"{"do":"fill","target":{"name":"A"},"env":"PASSWORD"}"#, "fill A from $PASSWORD"),
    (r#"{"do":"open","path":"/login"}"#, "open /login"),
    (r#"{"do":"back"}"#, "go back"),
    (r#"{"do":"forward"}"#, "go forward"),
    (r#"{"do":"accept","text":"a"}"#, "accept the next dialog"),
    (r#"{"do":"resize","viewport":"390x844@2.5 touch"}"#, "resize to 390x844@2.5 touch"),
    (r#"{"do":"wait","ms":0}"#, "wait 0s"),
    (r#"{"do":"wait","ms":3661500}"#, "wait 1h 1m 1s 500ms"),
    (r#"{"do":"wait","ms":86400000}"#, "wait 1day"),
    (r#"{"do":"burst","actions":[{"do":"click","target":{"name":"A"}},{"do":"key","key":"Space"}]}"#, "click A + press Space in one frame"),
];

fn parse_action(json: &str) -> Action {
    serde_json::from_str(json).unwrap()
}

#[test]
fn action_keys_are_frozen() {
    for (json, expected_key) in ACTION_KEYS {
        assert_eq!(parse_action(json).stable_key(), expected_key);
    }
}

#[test]
fn target_keys_are_frozen() {
    for (json, expected_key) in [
        (r#"{"name":"Name","test_id":"id","selector":".a","path":"b","role":"button"}"#, "Name"),
        (r#"{"test_id":"id","selector":".a","path":"b"}"#, "id"),
        (r#"{"selector":".a","path":"b"}"#, ".a"),
        (r#"{"path":"main >>> div>canvas.plot"}"#, "canvas.plot"),
        (r#"{"path":"html > body"}"#, "the page"),
        (r#"{"path":"html"}"#, "the page"),
        (r#"{"role":"button","at":[1,2],"point":[3,4]}"#, "the page"),
    ] {
        assert_eq!(serde_json::from_str::<Target>(json).unwrap().stable_key(), expected_key);
    }
}

#[test]
fn sequence_keys_are_frozen() {
    let actions = [r#"{"do":"click","target":{"name":"Details"}}"#, r#"{"do":"key","key":"Escape"}"#].map(parse_action);
    assert_eq!(Action::get_sequence_stable_key(&actions), "Click Details, press Escape");
    assert_eq!(Action::get_sequence_stable_key(&[]), "");
}
