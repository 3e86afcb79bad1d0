//! "Did you mean" suggestions for misspelled names.

const MIN_SIMILARITY: f64 = 0.5;
/// Added to the similarity if one name contains the other.
const SUBSTRING_BONUS: f64 = 0.3;

/// Returns the name among `known_names` that is most similar to `name`, if any is similar enough.
pub(crate) fn find_closest_name<'a>(name: &str, known_names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    known_names
        .into_iter()
        .map(|known_name| (compute_similarity(&name, &known_name.to_lowercase()), known_name))
        .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
        .max_by(|(left, _), (right, _)| left.total_cmp(right))
        .map(|(_, known_name)| known_name)
}

fn compute_similarity(name: &str, known_name: &str) -> f64 {
    let is_substring = name.len() > 1 && (known_name.contains(name) || name.contains(known_name));
    let bonus = if is_substring { SUBSTRING_BONUS } else { 0.0 };
    strsim::normalized_damerau_levenshtein(name, known_name) + bonus
}

/// Returns the suffix for an error message, which is empty if there is no `suggestion`.
pub(crate) fn format_suggestion(suggestion: Option<&str>) -> String {
    suggestion.map_or_default(|name| format!("; did you mean `{name}`?"))
}

/// Adds a suggestion to serde's message "unknown field `a`, expected one of `b`, `c`". Only trims any other `message`.
pub(crate) fn rewrite_unknown_name_error(message: &str) -> String {
    if !message.starts_with("unknown field") && !message.starts_with("unknown variant") {
        return message.trim().to_owned();
    }
    let mut quoted_names = message.split('`').skip(1).step_by(2);
    let unknown_name = quoted_names.next().unwrap_or_default();
    let known_names: Vec<_> = quoted_names.collect();
    match find_closest_name(unknown_name, known_names.iter().copied()) {
        None => format!("`{unknown_name}` is not known here; use one of: {}", known_names.join(", ")),
        suggestion => format!("`{unknown_name}` is not known here{}", format_suggestion(suggestion)),
    }
}
