//! Checks that each release's commands and flags still work, by comparing their help pages.

use std::collections::BTreeMap;
use std::fs;

use super::{Breaks, assert_unbroken, releases};
use crate::support::binary::Machine;

#[tokio::test]
async fn every_released_command_and_flag_is_kept() {
    let mut machine = Machine::new();
    // Wide enough for each argument to take one line.
    machine.env = vec![("COLUMNS", "1000".into())];
    for release in releases() {
        let fixture = release.join("help.txt");
        let pages = fs::read_to_string(&fixture).unwrap();
        let mut breaks = Breaks::new();
        for page in pages.split("$ ask-user ").skip(1) {
            let (command, old_help) = page.split_once('\n').unwrap();
            assert!(arguments(old_help).contains_key("--help"), "{command}");
            let today = machine.run(&Vec::from_iter(command.split(' '))).await;
            if today.code != 0 {
                breaks.push(format!("{command}: {}", today.stderr));
                continue;
            }
            for found in help_breaks(old_help, &today.stdout) {
                breaks.push(format!("{command}: {found}"));
            }
        }
        assert_unbroken(&fixture, &breaks);
    }
}

/// A flag or a positional argument.
struct Argument<'a> {
    short: Option<&'a str>,
    takes_value: bool,
    is_required: bool,
    repeats: bool,
    variable: Option<&'a str>,
    default: Option<&'a str>,
    choices: Vec<&'a str>,
}

/// The arguments on a help page: flags by their long name, and the others by their position.
fn arguments(help: &str) -> BTreeMap<String, Argument<'_>> {
    let usage = help.lines().find(|line| line.starts_with("Usage:"));
    let required_words: Vec<&str> = usage.unwrap().split(' ').collect();
    let mut found = BTreeMap::new();
    let mut position = 0;
    for line in help.lines().map(str::trim) {
        if !line.starts_with(['-', '<', '[']) {
            continue;
        }
        let (syntax, description) = line.split_once("  ").unwrap_or((line, ""));
        let words: Vec<&str> = syntax.split([' ', ',']).collect();
        let long = words.iter().find(|word| word.starts_with("--"));
        let name = match long {
            Some(long) => long.to_string(),
            None => {
                position += 1;
                format!("argument {position}")
            }
        };
        let choices = note(description, "possible values");
        let argument = Argument {
            short: syntax.split_once(", ").map(|(short, _)| short),
            takes_value: syntax.contains(['<', '[']),
            is_required: long.map_or(syntax.starts_with('<'), |long| {
                required_words.contains(long)
            }),
            repeats: syntax.ends_with("..."),
            variable: note(description, "env").map(|name| name.trim_end_matches('=')),
            // A default of several words is a description, which may be reworded.
            default: note(description, "default").filter(|value| !value.contains(' ')),
            choices: choices.map_or(Vec::new(), |list| list.split(", ").collect()),
        };
        found.insert(name, argument);
    }
    found
}

/// The text of a note such as `[default: 60]`.
fn note<'a>(description: &'a str, label: &str) -> Option<&'a str> {
    let (_, rest) = description.split_once(&format!("[{label}: "))?;
    rest.split(']').next()
}

fn help_breaks(old_help: &str, new_help: &str) -> Breaks {
    let old_arguments = arguments(old_help);
    let new_arguments = arguments(new_help);
    let mut breaks = Breaks::new();
    for (name, old) in &old_arguments {
        let Some(new) = new_arguments.get(name) else {
            breaks.push(format!("{name} is gone"));
            continue;
        };
        for (what, before, now) in [
            ("short form", old.short, new.short),
            ("variable", old.variable, new.variable),
            ("default", old.default, new.default),
        ] {
            if before.is_some() && before != now {
                breaks.push(format!("{name} has lost its {what}"));
            }
        }
        if old.takes_value != new.takes_value || (old.repeats && !new.repeats) {
            breaks.push(format!("{name} takes another number of values"));
        }
        let keeps_choices = old
            .choices
            .iter()
            .all(|choice| new.choices.contains(choice));
        if !new.choices.is_empty() && (old.choices.is_empty() || !keeps_choices) {
            breaks.push(format!("{name} takes fewer values"));
        }
    }
    for (name, new) in &new_arguments {
        let was_required = old_arguments.get(name).is_some_and(|old| old.is_required);
        if new.is_required && !was_required {
            breaks.push(format!("{name} is now required"));
        }
    }
    breaks
}

mod tests {
    use super::*;

    const HELP: &str = "\
Usage: ask-user export [OPTIONS] [FILE]...

Arguments:
  [FILE]...  Where to write [default: the current folder]

Options:
  -f, --format <FORMAT>  What to write [env: FORMAT=] [default: a] [possible values: a, b]
      --label <TEXT>     A note
      --json             Print JSON
";

    #[test]
    fn additions_and_new_wording_are_harmless() {
        for (from, to) in [
            (
                "Print JSON",
                "Print it as JSON [env: JSON=]\n  --quiet  Say less",
            ),
            ("    --json", "-j, --json"),
            ("a, b", "c, b, a"),
            ("FILE", "PATH"),
            ("the current folder", "this folder"),
        ] {
            assert_eq!(help_breaks(HELP, &HELP.replace(from, to)), Breaks::new());
        }
    }

    #[test]
    fn each_breaking_change_is_reported() {
        for (from, to, expected) in [
            ("--json", "--as-json", "--json is gone"),
            ("-f, ", "", "--format has lost its short form"),
            ("FORMAT=", "KIND=", "--format has lost its variable"),
            ("default: a", "default: b", "--format has lost its default"),
            ("a, b", "a", "--format takes fewer values"),
            (
                "A note",
                "[possible values: x]",
                "--label takes fewer values",
            ),
            (
                "--json",
                "--json <X>",
                "--json takes another number of values",
            ),
            ("...", "", "argument 1 takes another number of values"),
            ("[FILE]", "<FILE>", "argument 1 is now required"),
            ("[OPTIONS]", "--label <TEXT>", "--label is now required"),
        ] {
            assert_eq!(help_breaks(HELP, &HELP.replace(from, to)), [expected]);
        }
    }
}
