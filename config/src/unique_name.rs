//! Generates unique names for states, scenarios and variables.

/// Returns the first of `stem`, `stem-2`, `stem-3` and so on that is not taken, with `separator` for the hyphen.
pub fn create_unique_name(stem: &str, separator: char, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = stem.to_owned();
    let mut suffix = 1;
    while is_taken(&name) {
        suffix += 1;
        name = format!("{stem}{separator}{suffix}");
    }
    name
}
