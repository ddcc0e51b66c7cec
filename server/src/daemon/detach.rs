//! Starts this program again, as a process that is not a descendant of this one.
//!
//! When some agents quit, they signal every descendant of their MCP servers. That must not end a
//! server that other agents share, nor the person's browser. So this does a double fork: the caller
//! starts an intermediate process, which starts the real one and exits at once.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::{env, thread};

use tokio::sync::oneshot;

use super::failure::{Context, Failure};
use super::program;

/// Set in the intermediate process only.
const INTERMEDIATE_VARIABLE: &str = "ASK_USER_INTERNAL_DETACH";

/// A command for [`spawn`]. The detached process gets the arguments, variables, folder and standard
/// error that are set on it.
pub(super) fn command() -> Command {
    let mut command = Command::new(program::executable_path());
    command
        .env(INTERMEDIATE_VARIABLE, "1")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    command
}

/// The receiver gets the detached process's standard output, once that process has ended.
pub(super) fn spawn(command: &mut Command) -> io::Result<oneshot::Receiver<String>> {
    // A lock or pipe that this process inherited, as from `flock`, would otherwise stay open for as
    // long as the detached process runs.
    #[cfg(unix)]
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
    let mut intermediate = command.spawn()?;
    let stdout = intermediate.stdout.take();
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || {
        let _ = intermediate.wait();
        let mut output = String::new();
        if let Some(mut stdout) = stdout {
            let _ = stdout.read_to_string(&mut output);
        }
        let _ = sender.send(output);
    });
    Ok(receiver)
}

pub(crate) fn is_intermediate() -> bool {
    env::var_os(INTERMEDIATE_VARIABLE).is_some()
}

/// The whole job of the intermediate process: starts the real one with the same arguments.
pub(crate) fn run_intermediate() -> Result<(), Failure> {
    // In a session of its own, it gets neither a Ctrl-C nor the hang-up of the caller's terminal.
    #[cfg(unix)]
    rustix::process::setsid().context("cannot leave the terminal's session")?;
    let file = program::executable_path();
    Command::new(&file)
        .args(env::args_os().skip(1))
        .env_remove(INTERMEDIATE_VARIABLE)
        .spawn()
        .context(format!("cannot run {}", file.display()))?;
    Ok(())
}
