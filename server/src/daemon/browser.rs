//! Launches the person's browser.
//!
//! A [detached](super::detach) process does it, so that the browser outlives the agent. It tries
//! each opener in turn: a command such as `xdg-open`, or one from `BROWSER`.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::detach;
use super::failure::{Context, Failure};

/// Gives the detached process its address.
const LINK_VARIABLE: &str = "ASK_USER_INTERNAL_OPEN";

/// What the detached process prints if an opener took the address.
const LAUNCHED: &str = "launched";

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// An opener that is still running after this long is taken to be the browser itself.
const OPENER_TIMEOUT: Duration = Duration::from_secs(1);

/// Whether this process seems to run on a desktop.
pub(crate) fn is_available() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_desktop = cfg!(any(target_os = "macos", windows)) && !is_set("SSH_CONNECTION");
    has_desktop
        || ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"]
            .into_iter()
            .any(is_set)
}

/// Returns whether some opener took the address. No shell ever sees it.
pub(crate) async fn launch(url: &str) -> bool {
    let Ok(output) = detach::spawn(detach::command().env(LINK_VARIABLE, url)) else {
        return false;
    };
    output.await.is_ok_and(|output| output.trim() == LAUNCHED)
}

/// The address, if this is the process that `launch` started.
pub(crate) fn link_to_open() -> Option<String> {
    env::var(LINK_VARIABLE).ok()
}

/// The whole job of the detached process.
pub(crate) fn try_openers(url: &str) -> Result<(), Failure> {
    let chosen = env::var("BROWSER").unwrap_or_default();
    let openers = if chosen.is_empty() {
        open::commands(url)
    } else {
        env::split_paths(&chosen)
            .filter_map(|entry| browser_command(&entry, url))
            .collect()
    };
    for mut opener in openers {
        opener
            .env_remove(LINK_VARIABLE)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        if opener.spawn().is_ok_and(|child| !fails_soon(child)) {
            return writeln!(io::stdout(), "{LAUNCHED}").context("cannot write to standard output");
        }
    }
    Err(Failure::new("no browser could be launched"))
}

fn fails_soon(mut opener: Child) -> bool {
    let started_at = Instant::now();
    while started_at.elapsed() < OPENER_TIMEOUT {
        match opener.try_wait() {
            Ok(None) => thread::sleep(POLL_INTERVAL),
            Ok(Some(status)) => return !status.success(),
            Err(_) => return true,
        }
    }
    false
}

/// The command for one entry of `BROWSER`. The address replaces `%s`, or else goes at the end.
fn browser_command(entry: &Path, url: &str) -> Option<Command> {
    let text = entry.to_str()?;
    // A program's path may hold spaces.
    let mut words = if entry.is_file() {
        vec![text]
    } else {
        text.split_whitespace().collect()
    };
    if !text.contains("%s") {
        words.push("%s");
    }
    let (program, arguments) = words.split_first()?;
    if arguments.is_empty() {
        return None;
    }
    let mut command = Command::new(program);
    command.args(arguments.iter().map(|word| word.replace("%s", url)));
    Some(command)
}
