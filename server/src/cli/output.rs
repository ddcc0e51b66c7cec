//! Results go to stdout and everything else to stderr. Neither may panic on a closed pipe.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use super::failure::{CliResult, Context};

pub(super) fn print(result: impl Display) -> CliResult<()> {
    writeln!(io::stdout(), "{result}").context("cannot write to standard output")
}

/// A message can quote an agent's input, whose control characters must not reach the terminal as commands.
pub(super) fn tell(message: impl Display) {
    let inert = message.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    // With stderr gone there is nobody left to tell.
    let _ = io::stderr().write_all(format!("{inert}\n").as_bytes());
}

/// Whether a person reads stderr. Anywhere else a sign-in link would end up in a log, or with an agent.
pub(super) fn is_attended() -> bool {
    io::stderr().is_terminal()
}
