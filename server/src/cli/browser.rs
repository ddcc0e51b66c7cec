//! Launches the person's browser.

use std::env;
use std::process::Command;
use std::time::Duration;

use tokio::sync::oneshot;

use super::background::detach;

/// An opener that has not failed by now is taken to be the browser itself.
const FAILS_WITHIN: Duration = Duration::from_secs(1);

pub(super) fn is_available() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_desktop = cfg!(any(target_os = "macos", windows)) && !is_set("SSH_CONNECTION");
    has_desktop || ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].into_iter().any(is_set)
}

/// Returns whether some opener took the address. No shell ever sees it.
pub(super) async fn launch(url: &str) -> bool {
    let chosen = env::var("BROWSER").unwrap_or_default();
    let openers = if chosen.is_empty() { open::commands(url) } else { chosen_commands(&chosen, url) };
    for mut opener in openers {
        let Ok(mut child) = detach(&mut opener).spawn() else { continue };
        let (report, succeeded) = oneshot::channel();
        std::thread::spawn(move || report.send(child.wait().is_ok_and(|status| status.success())));
        if !matches!(tokio::time::timeout(FAILS_WITHIN, succeeded).await, Ok(Ok(false))) {
            return true;
        }
    }
    false
}

/// `BROWSER` is a list of commands, in which `%s` may stand for the address.
fn chosen_commands(list: &str, url: &str) -> Vec<Command> {
    let command = |entry: std::path::PathBuf| {
        let text = entry.to_str()?;
        let mut words = if entry.is_file() { vec![text] } else { text.split_whitespace().collect() };
        if !text.contains("%s") {
            words.push("%s");
        }
        let (program, arguments) = words.split_first().filter(|(_, arguments)| !arguments.is_empty())?;
        let mut command = Command::new(program);
        command.args(arguments.iter().map(|word| word.replace("%s", url)));
        Some(command)
    };
    env::split_paths(list).filter_map(command).collect()
}
