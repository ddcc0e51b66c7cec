//! Makes text safe for a terminal, and writes notices to standard error.
//!
//! Any text may come from an agent, so characters that a terminal would obey, or that would reorder
//! the text around them, are replaced.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

/// Writes a notice for a person to standard error.
pub(crate) fn print_notice(message: impl Display) {
    // If standard error is closed, there is nowhere to report that.
    let _ = io::stderr().write_all(safe_lines(message).as_bytes());
}

/// Makes a name or a path safe, and keeps it on one line.
pub(crate) fn one_line(text: impl Display) -> String {
    replace_unsafe(text).replace('\n', "\\n")
}

/// Writes each unsafe character as `\uXXXX`. This does not change the value of JSON, which can hold
/// such a character only inside a string.
pub(crate) fn escaped(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        if is_unsafe(character) {
            safe.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            safe.push(character);
        }
    }
    safe
}

fn replace_unsafe(text: impl Display) -> String {
    text.to_string().replace(is_unsafe, "\u{fffd}")
}

/// Makes a message safe and ends it with a line break. Every line but the first is indented, so
/// that an agent's text cannot pass for a separate message.
pub(crate) fn safe_lines(text: impl Display) -> String {
    const INDENT: &str = "  ";
    let mut lines = String::new();
    for (index, line) in replace_unsafe(text).split('\n').enumerate() {
        if index > 0 && !line.is_empty() && !line.starts_with(INDENT) {
            lines.push_str(INDENT);
        }
        lines.push_str(line);
        lines.push('\n');
    }
    lines
}

fn is_unsafe(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        // These change the direction of text.
        '\u{061c}'
        | '\u{200e}'
        | '\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}' => true,
        // Unicode's own line and paragraph breaks.
        '\u{2028}' | '\u{2029}' => true,
        _ => character.is_control(),
    }
}

/// Whether a person reads standard error. Otherwise a sign-in link that is written there would end
/// up in a log, or with an agent.
pub(crate) fn stderr_is_terminal() -> bool {
    io::stderr().is_terminal()
}
