//! Byte order marks, line endings and size limits.

use soakd_config::{Config, Trail};

use crate::helpers::{EXAMPLE_CONFIG, FORMAT_1_TRAIL, create_temp_file, parse_config};

/// Encodes `text` in the ways that editors and shells save files.
fn list_encodings(text: &str) -> [Vec<u8>; 5] {
    let text_with_bom = format!("\u{feff}{text}");
    [
        text_with_bom.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.trim_end().into(),
        text_with_bom.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text_with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[test]
fn config_is_equal_in_every_encoding() {
    let extract_settings = |config: Config| {
        let state = config.states[0].clone();
        (
            config.app.source,
            config.mutes,
            state.input_words,
            state.viewports,
            state.observed_expressions["notes"].source.clone(),
        )
    };
    for bytes in list_encodings(EXAMPLE_CONFIG) {
        assert_eq!(
            extract_settings(Config::load(create_temp_file(bytes).path()).unwrap()),
            extract_settings(parse_config(EXAMPLE_CONFIG))
        );
    }
}

#[test]
fn error_location_is_equal_in_every_encoding() {
    for bytes in list_encodings("# é\n[app]\n  uri = 1\n") {
        let error = Config::load(create_temp_file(bytes).path()).unwrap_err().to_string();
        assert!(error.contains(":3:3: `uri`") && !error.contains('\r'), "{error}");
    }
}

#[test]
fn trail_is_equal_in_every_encoding() {
    let original = Trail::load(create_temp_file(FORMAT_1_TRAIL).path()).unwrap();
    for bytes in list_encodings(FORMAT_1_TRAIL) {
        assert_eq!(Trail::load(create_temp_file(bytes).path()).unwrap(), original);
    }
}

#[test]
fn legacy_encoding_error_names_the_line_and_the_fix() {
    let error = Config::load(create_temp_file(b"[defaults]\nwords = ['caf\xe9']\n").path()).unwrap_err().to_string();
    assert!(error.contains("line 2") && error.contains("save it as UTF-8"), "{error}");
}

#[test]
fn oversized_config_error_names_the_limit() {
    let error = Config::load(create_temp_file(" ".repeat(5 << 20)).path()).unwrap_err().to_string();
    assert!(error.contains("limit of 4 MB"), "{error}");
}
