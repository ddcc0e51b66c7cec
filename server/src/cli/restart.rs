//! Restarts `ask-user mcp` without the empty variables that Gemini CLI gives it.
//!
//! If an entry names a variable that is not set, Gemini CLI sets it to the empty string. Libraries
//! would take that for an empty password or file name. A process cannot safely change its own
//! environment, so it starts itself again.

use std::process::Command;
use std::{env, io};

use crate::clients::variables;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::program;

/// Returns `Ok` only if there is no need to restart.
pub(super) fn without_empty_variables() -> Result<(), Failure> {
    let empty: Vec<&str> = variables::SECRET_LOOKING
        .into_iter()
        .filter(|name| env::var_os(name).is_some_and(|value| value.is_empty()))
        .collect();
    if empty.is_empty() {
        return Ok(());
    }
    let mut command = Command::new(program::executable_path());
    command.args(env::args_os().skip(1));
    for name in empty {
        command.env_remove(name);
    }
    Err(replace_process(&mut command)).context("cannot start again without the empty variables")
}

/// Returns only if it fails.
#[cfg(unix)]
fn replace_process(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(super::exit::Exit::Failed as i32)),
        Err(error) => error,
    }
}
