//! Writes a command's results to standard output, safely for a terminal.
//!
//! Everything else goes to standard error, through [`print_notice`]. Nothing panics on a closed
//! pipe.

use std::fmt::Display;
use std::io::{self, Write};

use crate::daemon::failure::{Context, Failure};
use crate::util::terminal::{escaped, safe_lines};
pub(super) use crate::util::terminal::{one_line, print_notice};

/// Prints a command's result, and fails if nobody is there to read it.
///
/// Unsafe characters become `\uXXXX`, so JSON still parses to the same value.
pub(super) fn print_result(result: impl Display) -> Result<(), Failure> {
    writeln!(io::stdout(), "{}", escaped(result)).context("cannot write to standard output")
}

/// Prints text for a person to read. It is not a failure if the reader, such as `head`, has left.
pub(super) fn print_text(text: impl Display) -> Result<(), Failure> {
    match io::stdout().write_all(safe_lines(text).as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Returns once stdout is a pipe whose reader has gone, as when an agent's shell tool gives up.
/// On Windows it never returns, and the next write fails instead.
pub(super) async fn reader_gone() {
    #[cfg(unix)]
    {
        use rustix::event::{PollFd, PollFlags, poll};
        let (sender, is_closed) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let stdout = io::stdout();
            // Linux reports a hang-up unasked, but macOS watches nothing unless it is asked.
            let mut watched = [PollFd::new(&stdout, PollFlags::HUP)];
            let _ = rustix::io::retry_on_intr(|| poll(&mut watched, None));
            let events = watched[0].revents();
            sender.send(events.intersects(PollFlags::ERR | PollFlags::HUP))
        });
        if is_closed.await == Ok(true) {
            return;
        }
    }
    std::future::pending().await
}
