//! `ask-user stop`: stops one server, or every background server, and waits for the exit.

use std::path::Path;
use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::json;

use crate::cli::args::StopArgs;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::inbox::earlier::EarlierInbox;
use crate::daemon::server::DRAIN_TIMEOUT;
use crate::daemon::{discovery, registry};
use crate::remote::client::Client;
use crate::remote::options::ClientOptions;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub(in crate::cli) async fn run(
    args: StopArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    if args.all {
        return stop_all(options, folders).await;
    }
    let Some(client) = Client::existing(options, folders)? else {
        output::print_result("No server is running.")?;
        return Ok(Exit::Success);
    };
    ask_to_stop(&client).await?;
    // Only a local server's exit can be seen.
    if options.url.is_none() {
        wait_for_exit(&folders.data).await?;
    }
    output::print_result("Stopped. Pending questions are kept.")?;
    Ok(Exit::Success)
}

/// Goes on after a server that does not stop, and fails at the end.
async fn stop_all(options: &ClientOptions, folders: &Folders) -> Result<Exit, Failure> {
    let registered = registry::running().context("cannot read the list of servers")?;
    let mut requests = Vec::new();
    for data in &registered {
        let asked = registry::ask_to_stop(data).context("cannot write to its data folder");
        requests.push((data.clone(), asked));
    }
    let mut local = options.clone();
    local.url = None;
    for folders in known_folders(folders) {
        let Ok(data) = dunce::canonicalize(&folders.data) else {
            continue;
        };
        if requests.iter().any(|(asked, _)| *asked == data) {
            continue;
        }
        let Ok(Some(server)) = discovery::running_server(&data) else {
            continue;
        };
        if !server.background {
            output::print_notice(output::one_line(format_args!(
                "The server of {} (process {}) runs in the foreground, so it is left running.",
                data.display(),
                server.pid
            )));
        } else if let Some(client) = Client::existing(&local, &folders)? {
            requests.push((data, ask_to_stop(&client).await));
        }
    }

    if requests.is_empty() {
        output::print_result("No background server is running.")?;
    }
    let mut exit = Exit::Success;
    for (data, asked) in requests {
        let name = output::one_line(data.display());
        let stopped = match asked {
            Ok(()) => wait_for_exit(&data).await,
            failed => failed,
        };
        match stopped {
            Ok(()) => output::print_text(format_args!(
                "Stopped the server of {name}. Pending questions are kept."
            ))?,
            Err(failure) => {
                let cause = failure.message;
                output::print_notice(format_args!(
                    "error: cannot stop the server of {name}: {cause}"
                ));
                exit = Exit::Failed;
            }
        }
    }
    Ok(exit)
}

/// Where a server may run that is not in the registry, as one of an earlier release is not.
fn known_folders(folders: &Folders) -> Vec<Folders> {
    let mut workspaces = EarlierInbox::known_workspaces();
    workspaces.push(folders.workspace.clone());
    let mut known = vec![folders.clone()];
    for workspace in workspaces {
        known.extend(Folders::resolve(Some(&workspace), None));
    }
    known.sort_by(|left, right| left.data.cmp(&right.data));
    known.dedup_by(|left, right| left.data == right.data);
    known
}

async fn ask_to_stop(client: &Client<'_>) -> Result<(), Failure> {
    let IgnoredAny = client.post(&["server", "stop"], json!({})).await?;
    Ok(())
}

async fn wait_for_exit(data: &Path) -> Result<(), Failure> {
    let exited = async {
        while discovery::is_running(data).unwrap_or(false) {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    tokio::time::timeout(2 * DRAIN_TIMEOUT, exited)
        .await
        .map_err(|_| Failure::new("the server was told to stop, but is still running"))
}
