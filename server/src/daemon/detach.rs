//! Starts this program again, as a process that is nobody's descendant.
//!
//! When some agents quit, they signal every descendant of their MCP servers. That must not end a server that other
//! agents share, nor the person's browser. So the caller starts a go-between, which starts the real process and exits
//! at once. The system then adopts the orphan.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::{env, thread};

use tokio::sync::oneshot;

use super::failure::{Context, Failure};
use super::program;

/// Set for the go-between only.
const GO_BETWEEN: &str = "ASK_USER_INTERNAL_DETACH";

/// A command for `spawn`. The detached process gets the arguments, variables, folder and stderr that it is given.
pub(crate) fn command() -> Command {
    let mut command = Command::new(program::file());
    command
        .env(GO_BETWEEN, "1")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    command
}

/// The receiver gets what the detached process wrote to stdout, once that process has ended.
pub(crate) fn spawn(command: &mut Command) -> io::Result<oneshot::Receiver<String>> {
    // A lock or pipe that the caller passed down, as `flock` does, would stay open for the process's whole life.
    #[cfg(unix)]
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
    let mut go_between = command.spawn()?;
    let stdout = go_between.stdout.take();
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || {
        let _ = go_between.wait();
        let mut output = String::new();
        if let Some(mut stdout) = stdout {
            let _ = stdout.read_to_string(&mut output);
        }
        let _ = sender.send(output);
    });
    Ok(receiver)
}

pub(crate) fn is_go_between() -> bool {
    env::var_os(GO_BETWEEN).is_some()
}

/// All that the go-between does.
pub(crate) fn start_orphan() -> Result<(), Failure> {
    // In a session of its own, it gets neither a Ctrl-C nor the hang-up of the caller's terminal.
    #[cfg(unix)]
    rustix::process::setsid().context("cannot leave the terminal's session")?;
    let file = program::file();
    let mut orphan = Command::new(&file);
    orphan.args(env::args_os().skip(1)).env_remove(GO_BETWEEN);
    orphan
        .spawn()
        .map(drop)
        .context(format!("cannot run {}", file.display()))
}
