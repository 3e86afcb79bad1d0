//! The `[[mute]]` tables.

use jiff::civil::date;

use crate::helpers::{get_config_error, parse_config};

fn build_mute_table(other_keys: &str) -> String {
    format!("[[mute]]\nid = ' Leak-3FA9C01B7E '\n{other_keys}")
}

#[test]
fn mute_expires_after_its_last_day() {
    for until in ["2030-01-31", "'2030-01-31'"] {
        let config = parse_config(&build_mute_table(&format!("reason = 'known'\nuntil = {until}")));
        assert_eq!(config.find_mute("leak-3fa9c01b7e", date(2030, 1, 31)).unwrap().reason, "known");
        assert_eq!(config.find_mute("leak-3fa9c01b7e", date(2030, 2, 1)), None);
    }
}

#[test]
fn mute_without_date_never_expires_and_matches_only_its_id() {
    let config = parse_config(&build_mute_table("reason = 'known'"));
    assert!(config.find_mute("leak-3fa9c01b7e", date(9999, 1, 1)).is_some());
    assert_eq!(config.find_mute("leak-3fa9c01b7", date(2030, 1, 1)), None);
}

#[test]
fn expired_mute_does_not_shadow_a_later_one() {
    let config =
        parse_config(&(build_mute_table("reason = 'old'\nuntil = 2020-01-01\n") + &build_mute_table("reason = 'new'")));
    assert_eq!(config.find_mute("leak-3fa9c01b7e", date(2030, 1, 1)).unwrap().reason, "new");
}

#[test]
fn mute_requires_a_reason() {
    assert!(get_config_error(&build_mute_table("")).contains("`reason`"));
    assert!(get_config_error(&build_mute_table("reason = ' '")).contains("give the reason"));
}

#[test]
fn ambiguous_or_invalid_date_is_rejected() {
    for until in ["01/02/2030", "2030-02-30", "soon"] {
        let error = get_config_error(&build_mute_table(&format!("reason = 'known'\nuntil = '{until}'")));
        assert!(error.starts_with("soakd.toml:4:9:") && error.contains("year-month-day"), "{error}");
    }
}
