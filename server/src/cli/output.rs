//! Results go to stdout and everything else to stderr. Neither may panic on a closed pipe.
//!
//! Any text may come from an agent, so nothing leaves here that a terminal would obey, or that would reorder the text
//! around it. Each call writes one entry, and only an entry's first line starts at the left edge.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use crate::daemon::failure::{CliResult, Context};

/// For a program to read. JSON keeps its value.
pub(crate) fn print(result: impl Display) -> CliResult<()> {
    writeln!(io::stdout(), "{}", escaped(result)).context("cannot write to standard output")
}

/// For a person to read. A reader that has seen enough, such as `head`, is no failure.
pub(crate) fn show(text: impl Display) -> CliResult<()> {
    match io::stdout().write_all(entry(text).as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Like `show`, on stderr.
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
fn entry(text: impl Display) -> String {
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
pub(crate) fn is_attended() -> bool {
    io::stderr().is_terminal()
}

/// Returns once stdout is a pipe whose reader has gone, as when an agent's shell tool gives up.
pub(crate) async fn reader_gone() {
    #[cfg(unix)]
    {
        use rustix::event::{PollFd, PollFlags, poll};
        let (report, is_gone) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let stdout = io::stdout();
            let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
            let _ = rustix::io::retry_on_intr(|| poll(&mut watched, None));
            report.send(
                watched[0]
                    .revents()
                    .intersects(PollFlags::ERR | PollFlags::HUP),
            )
        });
        if is_gone.await == Ok(true) {
            return;
        }
    }
    std::future::pending().await
}
