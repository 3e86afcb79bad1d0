//! Parses a shell line or a command synopsis into commands.

const COMMAND_SEPARATORS: [&str; 5] = ["|", "&", "&&", "||", ";"];

/// Returns the words of each command in each expansion of `line`, without leading variable assignments.
pub fn parse_commands(line: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    for expansion in expand_synopsis(line) {
        let words = shlex::split(&expansion).unwrap_or_else(|| panic!("`{line}` has an unclosed quote"));
        for command in words.split(|word| COMMAND_SEPARATORS.contains(&word.as_str())) {
            let command_words = command.iter().skip_while(|word| word.contains('='));
            commands.push(command_words.map(|word| word.trim_end_matches("...").to_owned()).collect::<Vec<_>>());
        }
    }
    commands.retain(|command| !command.is_empty());
    commands
}

/// Expands `line` with and without each `[optional part]`, and with each alternative of `(this | that)`.
fn expand_synopsis(line: &str) -> Vec<String> {
    for (opening, closing, is_optional) in [(" [", ']', true), (" (", ')', false)] {
        let Some((prefix, rest)) = line.split_once(opening) else { continue };
        let (group, suffix) = rest.split_once(closing).unwrap_or_else(|| panic!("`{line}` has an unclosed bracket"));
        let alternatives = group.split(" | ").chain(is_optional.then_some(""));
        return alternatives
            .flat_map(|alternative| expand_synopsis(&format!("{prefix} {alternative}{suffix}")))
            .collect();
    }
    vec![line.to_owned()]
}

#[test]
fn a_synopsis_expands_to_every_combination() {
    let commands: Vec<_> = parse_commands("X=1 a (-b | C...) [-d] # e").iter().map(|words| words.join(" ")).collect();
    assert_eq!(commands, ["a -b -d", "a C -d", "a -b", "a C"]);
}
