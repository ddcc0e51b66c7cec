//! Results go to stdout and everything else to stderr. Neither may panic on a closed pipe.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use super::failure::{CliResult, Context};

pub(super) fn print(result: impl Display) -> CliResult<()> {
    writeln!(io::stdout(), "{result}").context("cannot write to standard output")
}

/// For a person to read, so safe for text from outside. A reader that has seen enough, such as `head`, is no failure.
pub(super) fn show(text: impl Display) -> CliResult<()> {
    match writeln!(io::stdout(), "{}", inert(text)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// An agent's control characters must not reach the terminal as commands.
fn inert(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}")
}

pub(super) fn tell(message: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = io::stderr().write_all(format!("{}\n", inert(message)).as_bytes());
}

/// Whether a person reads stderr. Anywhere else a sign-in link would end up in a log, or with an agent.
pub(super) fn is_attended() -> bool {
    io::stderr().is_terminal()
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
            report.send(watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP))
        });
        if is_gone.await == Ok(true) {
            return;
        }
    }
    std::future::pending().await
}
