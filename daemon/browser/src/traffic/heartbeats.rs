//! Learns heartbeats: the WebSocket messages that a page repeats while it is idle, which cannot contain generated input.

use std::collections::HashMap;

const MAX_TEMPLATE_COUNT: usize = 200;
const MAX_MESSAGE_LENGTH: usize = 2000;
const PLACEHOLDER: char = '\0';

/// The templates, by pattern: the message with each word that contains a digit replaced by [`PLACEHOLDER`].
#[derive(Default)]
pub(super) struct Heartbeats(HashMap<String, Template>);

struct Template {
    /// The replaced words, in order. `None` for one that has varied, as a timestamp or a counter does.
    words: Vec<Option<String>>,
    /// The page that last sent the message.
    page_id: u64,
    /// Whether one page has sent the message twice in succession.
    has_recurred: bool,
}

impl Heartbeats {
    /// Records a message that the page with `page_id` sent while it was idle.
    pub fn record_message(&mut self, message: &str, page_id: u64) {
        let (pattern, words) = split_message(message);
        if let Some(template) = self.0.get_mut(&pattern) {
            // A message that every page sends once is not periodic.
            template.has_recurred |= template.page_id == page_id;
            template.page_id = page_id;
            for (known_word, word) in template.words.iter_mut().zip(words) {
                known_word.take_if(|known_word| known_word != word);
            }
        } else if self.0.len() < MAX_TEMPLATE_COUNT && message.len() <= MAX_MESSAGE_LENGTH {
            let words = words.into_iter().map(|word| Some(word.to_owned())).collect();
            self.0.insert(pattern, Template { words, page_id, has_recurred: false });
        }
    }

    pub fn contains(&self, message: &str) -> bool {
        let (pattern, words) = split_message(message);
        let Some(template) = self.0.get(&pattern) else { return false };
        let mut word_pairs = template.words.iter().zip(words);
        template.has_recurred
            && word_pairs.all(|(expected, word)| expected.as_ref().is_none_or(|expected| expected == word))
    }
}

/// Returns the pattern of `message` and the words that were replaced in it.
fn split_message(message: &str) -> (String, Vec<&str>) {
    let is_word_character = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '.');
    let mut pattern = String::new();
    let mut words = Vec::new();
    for segment in message.split_inclusive(|character| !is_word_character(character)) {
        let word = segment.trim_end_matches(|character| !is_word_character(character));
        if word.contains(|character: char| character.is_ascii_digit()) {
            words.push(word);
            pattern.push(PLACEHOLDER);
            pattern.push_str(&segment[word.len()..]);
        } else {
            pattern.push_str(segment);
        }
    }
    (pattern, words)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_the_fields_that_varied_while_idle_may_vary_later(time: u32, later_time: u32, count in 1..u32::MAX, text in "[a-z]+") {
            let format_message = |time: u64, count: u32, text: &str| format!(r#"{{"t":{time},"count":{count},"text":"{text}"}}"#);
            let mut heartbeats = Heartbeats::default();
            heartbeats.record_message(&format_message(time.into(), 0, ""), 1);
            heartbeats.record_message(&format_message(u64::from(time) + 1, 0, ""), 1);
            prop_assert!(heartbeats.contains(&format_message(later_time.into(), 0, "")));
            prop_assert!(!heartbeats.contains(&format_message(later_time.into(), count, "")));
            prop_assert!(!heartbeats.contains(&format_message(later_time.into(), 0, &text)));
        }
    }

    #[test]
    fn message_sent_once_per_page_is_not_a_heartbeat() {
        let mut heartbeats = Heartbeats::default();
        heartbeats.record_message("like", 1);
        heartbeats.record_message("like", 2);
        assert!(!heartbeats.contains("like"));
    }
}
