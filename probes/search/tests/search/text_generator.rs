//! Generation of text for input fields.

use std::collections::BTreeSet;

use proptest::{option, prelude::*};
use soakd_probes::protocol::calls::Field;
use soakd_search::{ActionGenerator, Heuristics};

use crate::support::{create_proptest_config, parse_state};

/// Returns the distinct results of 100 calls.
fn generate_texts(state_toml: &str, field: &Field) -> BTreeSet<String> {
    let state = parse_state(state_toml);
    let mut generator = ActionGenerator::new(&state, 1, Heuristics::ALL);
    (0..100).map(|_| generator.generate_text(field)).collect()
}

fn create_field(kind: &str) -> Field {
    Field { kind: kind.into(), ..Field::default() }
}

#[test]
fn a_phrase_has_one_to_three_of_the_configured_words() {
    let phrases = generate_texts("words = ['la']", &create_field("text"));
    assert_eq!(phrases, ["la", "la la", "la la la"].map(String::from).into());
}

#[test]
fn an_email_address_is_valid_for_any_configured_words() {
    for address in generate_texts("words = ['東京', 'don’t stop', 'a@b']", &create_field("email")) {
        let local_part = address.strip_suffix("@example.com").unwrap();
        assert!(!local_part.is_empty(), "{address}");
        assert!(local_part.chars().all(|character| character.is_ascii_alphanumeric()), "{address}");
    }
}

#[test]
fn a_date_is_valid_with_either_the_day_or_the_month_first() {
    for date in generate_texts("", &create_field("date")) {
        let [first, second, year] =
            [&date[..2], &date[2..4], &date[4..]].map(|segment| segment.parse::<u32>().unwrap());
        assert!((1..=12).contains(&first) && (1..=12).contains(&second) && (2000..2100).contains(&year), "{date}");
    }
}

#[test]
fn numbers_include_both_bounds_of_the_range() {
    let field = Field { min: Some(0.0), max: Some(0.3), step: Some(0.1), ..create_field("number") };
    assert_eq!(generate_texts("", &field), ["0", "0.1", "0.2", "0.3"].map(String::from).into());
}

proptest! {
    #![proptest_config(create_proptest_config(128))]

    /// The arguments are in hundredths.
    #[test]
    fn a_number_satisfies_min_max_and_step(
        min in option::of(-5000..5000i32), range_length in option::of(0..5000i32), step in option::of(1..500i32),
    ) {
        let max = range_length.map(|length| min.unwrap_or(-2500) + length);
        let from_hundredths = |value: i32| f64::from(value) / 100.0;
        let field = Field {
            min: min.map(from_hundredths),
            max: max.map(from_hundredths),
            step: step.map(from_hundredths),
            ..create_field("number")
        };
        for text in generate_texts("", &field) {
            let value = (text.parse::<f64>().unwrap() * 100.0).round() as i32;
            prop_assert!(min.is_none_or(|min| value >= min) && max.is_none_or(|max| value <= max), "{}", text);
            prop_assert_eq!((value - min.unwrap_or(0)) % step.unwrap_or(100), 0, "{}", text);
        }
    }
}
