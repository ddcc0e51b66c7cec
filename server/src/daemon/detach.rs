//! Starts this program again, as a process that is not a descendant of this one.
//!
//! When some agents quit, they signal every descendant of their MCP servers. That must not end a
//! server that other agents share, nor the person's browser. So this does a double fork: the caller
//! starts an intermediate process, which starts the real one and exits at once.

use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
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
    let file = program::executable_path();
    let mut command = Command::new(&file);
    command
        .args(env::args_os().skip(1))
        .env_remove(INTERMEDIATE_VARIABLE);
    spawn_without_terminal(&mut command).context(format!("cannot run {}", file.display()))?;
    Ok(())
}

/// In a session of its own, it gets neither a Ctrl-C nor the hang-up of the caller's terminal.
#[cfg(unix)]
fn spawn_without_terminal(command: &mut Command) -> io::Result<Child> {
    rustix::process::setsid()?;
    command.spawn()
}

/// With a hidden console of its own, it gets no Ctrl-C, and outlives the caller's window.
#[cfg(windows)]
fn spawn_without_terminal(command: &mut Command) -> io::Result<Child> {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::System::Threading::{CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW};

    // An agent may keep its children in a job, which ends them all with it. Some jobs cannot be left.
    command.creation_flags(CREATE_NO_WINDOW | CREATE_BREAKAWAY_FROM_JOB);
    match command.spawn() {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            command.creation_flags(CREATE_NO_WINDOW).spawn()
        }
        spawned => spawned,
    }
}

/// On Windows a child inherits its parent's standard handles even if it is given others. A server
/// or a browser would then hold the caller's pipes open, and whoever reads them would wait for ever.
/// A child that is meant to share one still does, since `Command` gives it a copy.
#[cfg(windows)]
#[expect(
    unsafe_code,
    reason = "the standard library has no stable way to do this"
)]
pub(crate) fn keep_standard_handles_private() {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    let handles = [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ];
    for handle in handles {
        // SAFETY: the call touches no memory. It fails only for a missing handle, which no child
        // can inherit.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}
