//! Generates text that is valid for an input field's type.

use rand::{RngExt, seq::IndexedRandom};
use soakd_probes::protocol::calls::Field;

use super::rng::SeededRng;

const DEFAULT_WORDS: &str = include_str!("default_words.txt");
/// Compensates for floating-point error: 0.3 / 0.1 is slightly less than 3.
const STEP_COUNT_EPSILON: f64 = 1e-9;

pub struct TextGenerator {
    words: Vec<String>,
}

impl TextGenerator {
    /// Uses the default words if `configured_words` is empty.
    pub fn new(configured_words: &[String]) -> Self {
        let words = if configured_words.is_empty() {
            DEFAULT_WORDS.split_whitespace().map(str::to_owned).collect()
        } else {
            configured_words.to_vec()
        };
        Self { words }
    }

    /// Returns the keystrokes for a value of `field`. For a date, these are its digits in the order of its segments.
    pub fn generate_text(&self, field: &Field, rng: &mut SeededRng) -> String {
        // At most 12, so that a segment is valid as a day, a month or an hour in any locale.
        let mut next_segment = || format!("{:02}", rng.random_range(1..=12));
        match field.kind.as_str() {
            "number" => generate_number(field, rng),
            "date" => format!("{}{}20{}", next_segment(), next_segment(), next_segment()),
            "datetime-local" => {
                let date = format!("{}{}0020{}", next_segment(), next_segment(), next_segment());
                format!("{date}{}{}A", next_segment(), next_segment())
            }
            "time" => format!("{}{}A", next_segment(), next_segment()),
            "week" => format!("{}20{}", next_segment(), next_segment()),
            "month" => format!("{}20{}", rng.random_range(10..=12), rng.random_range(10..=30)),
            "tel" => format!("20255501{}", next_segment()),
            "email" => format!("{}@example.com", self.generate_ascii_word(rng)),
            "url" => format!("https://example.com/{}", self.generate_ascii_word(rng)),
            _ => self.generate_phrase(rng),
        }
    }

    fn generate_phrase(&self, rng: &mut SeededRng) -> String {
        let word_count = rng.random_range(1..=3);
        (0..word_count).filter_map(|_| self.words.choose(rng).cloned()).collect::<Vec<_>>().join(" ")
    }

    /// Returns the ASCII letters and digits of a random word. The result is never empty.
    fn generate_ascii_word(&self, rng: &mut SeededRng) -> String {
        let word = self.words.choose(rng).map_or("", String::as_str);
        let ascii_word: String = word.chars().filter(char::is_ascii_alphanumeric).collect();
        if ascii_word.is_empty() { "a".to_owned() } else { ascii_word }
    }
}

/// Returns a number that satisfies the `min`, `max` and `step` of `field`. An open range is 100 steps long.
fn generate_number(field: &Field, rng: &mut SeededRng) -> String {
    let step = field.step.filter(|step| *step > 0.0).unwrap_or(1.0);
    let min = field.min.unwrap_or_else(|| {
        let max_multiple = (field.max.unwrap_or(100.0) / step).floor().min(100.0);
        max_multiple * step - 100.0 * step
    });
    let step_count = field.max.map_or(100.0, |max| ((max - min) / step + STEP_COUNT_EPSILON).floor().clamp(0.0, 1e9));
    let value = min + step * f64::from(rng.random_range(0..=step_count as u32));
    format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Returns one to eight random letters, for a walk with the vocabulary heuristic disabled.
pub fn generate_letters(rng: &mut SeededRng) -> String {
    let letter_count = rng.random_range(1..=8);
    (0..letter_count).map(|_| rng.random_range('a'..='z')).collect()
}
