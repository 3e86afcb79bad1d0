//! Generates one test for each row of a TSV table.

use std::collections::BTreeSet;

/// Defines a test for each name, which calls `$check` with that name in kebab case, and `TEST_NAMES`, the list of names.
macro_rules! define_table_tests {
    ($check:path: $($name:ident),+ $(,)?) => {
        pub const TEST_NAMES: &[&str] = &[$(stringify!($name)),+];
        $(
            #[test]
            fn $name() {
                $check(&stringify!($name).replace('_', "-"));
            }
        )+
    };
}
pub(crate) use define_table_tests;

/// Returns the cells of each row after the header. Panics if the header is not `column_names`.
#[track_caller]
pub fn parse_table<const COLUMN_COUNT: usize>(
    tsv: &'static str,
    column_names: [&str; COLUMN_COUNT],
) -> Vec<[&'static str; COLUMN_COUNT]> {
    let mut lines = tsv.lines();
    assert_eq!(lines.next(), Some(column_names.join("\t").as_str()), "unexpected table header");
    let parse_row = |line: &'static str| {
        let cells: Vec<_> = line.split('\t').collect();
        cells.try_into().unwrap_or_else(|_| panic!("expected {COLUMN_COUNT} columns in the row `{line}`"))
    };
    lines.map(parse_row).collect()
}

/// Asserts that the table is not empty, that each row has a test, and that each test has a row.
#[track_caller]
pub fn assert_tests_match_table<'a>(test_names: &[&str], row_names: impl IntoIterator<Item = &'a str>) {
    let expected_names: BTreeSet<_> = row_names.into_iter().map(|name| name.replace('-', "_")).collect();
    assert!(!expected_names.is_empty(), "the table has no rows");
    let actual_names: BTreeSet<_> = test_names.iter().map(|name| name.to_string()).collect();
    assert_eq!(actual_names, expected_names, "the tests (left) differ from the table's rows (right)");
}
