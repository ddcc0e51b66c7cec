//! Writes a command's results to standard output, safely for a terminal.
//!
//! Everything else goes to standard error, through [`tell`]. Nothing panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

use crate::daemon::failure::{Context, Failure};
use crate::util::terminal::{entry, escaped};
pub(super) use crate::util::terminal::{one_line, tell};

/// For a program to read. JSON keeps its value.
pub(super) fn print(result: impl Display) -> Result<(), Failure> {
    writeln!(io::stdout(), "{}", escaped(result)).context("cannot write to standard output")
}

/// For a person to read. A reader that has seen enough, such as `head`, is no failure.
pub(super) fn show(text: impl Display) -> Result<(), Failure> {
    match io::stdout().write_all(entry(text).as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Returns once stdout is a pipe whose reader has gone, as when an agent's shell tool gives up.
pub(super) async fn reader_gone() {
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
