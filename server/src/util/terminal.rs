//! Makes text safe for a terminal, and writes notices to standard error.
//!
//! Any text may come from an agent, so characters that a terminal would obey, or that would reorder
//! the text around them, are replaced.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

/// Writes a notice for a person to standard error.
pub(crate) fn tell(message: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = io::stderr().write_all(entry(message).as_bytes());
}

/// For a name or a path, which must stay on its line.
pub(crate) fn one_line(text: impl Display) -> String {
    neutralised(text).replace('\n', "\\n")
}

/// Writes each unsafe character as `\uXXXX`. JSON can hold one only inside a string, where that means the same.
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

fn neutralised(text: impl Display) -> String {
    text.to_string().replace(is_unsafe, "\u{fffd}")
}

/// The text with every line after its first indented, so that none can pass for an entry of its own.
pub(crate) fn entry(text: impl Display) -> String {
    const INDENT: &str = "  ";
    let mut entry = String::new();
    for (index, line) in neutralised(text).split('\n').enumerate() {
        if index > 0 && !line.is_empty() && !line.starts_with(INDENT) {
            entry.push_str(INDENT);
        }
        entry.push_str(line);
        entry.push('\n');
    }
    entry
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

/// Whether a person reads stderr. Anywhere else a sign-in link would end up in a log, or with an agent.
pub(crate) fn stderr_is_terminal() -> bool {
    io::stderr().is_terminal()
}
