//! Starts a server for a client that finds none.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::config::ServerConfig;
use super::discovery::{self, ServerInfo};
use super::failure::{Context, Failure};
use super::folders::Folders;
use super::{detach, last_store, store};
use crate::util::private_fs::{self, Lock};

const POLL_EVERY: Duration = Duration::from_millis(10);

/// Long enough to read a very large journal from a slow disk.
const START_WITHIN: Duration = Duration::from_secs(60);

/// How long to look for a rival that took the store before this client's server could.
const RIVAL_WITHIN: Duration = Duration::from_secs(1);

/// A server that this client has started.
struct Starting {
    /// Gets the server's report, if it ends.
    ended: oneshot::Receiver<String>,
    /// Keeps other clients from starting one too.
    _turn: Lock,
}

/// However many clients call this at once, they end up with one server.
pub(crate) async fn find_or_start(
    config: &ServerConfig,
    folders: &Folders,
) -> Result<ServerInfo, Failure> {
    let mut started: Option<Starting> = None;
    let mut give_up_at = Instant::now() + START_WITHIN;
    let mut failure = None;
    loop {
        if let Some(server) = folders.data_context(discovery::running_server(&folders.data))? {
            return store::check_same(&server, config).map(|()| server);
        }
        match &mut started {
            None => started = try_start(config, folders)?,
            Some(server) => {
                if let Ok(report) = server.ended.try_recv() {
                    failure = Some(start_failure(folders, &report));
                    give_up_at = Instant::now() + RIVAL_WITHIN;
                }
            }
        }
        if Instant::now() > give_up_at {
            return Err(failure.unwrap_or_else(|| {
                Failure::new(format!(
                    "the server did not start. See {}",
                    log_path(folders).display()
                ))
            }));
        }
        sleep(POLL_EVERY).await;
    }
}

/// `None` if another client is starting one.
fn try_start(config: &ServerConfig, folders: &Folders) -> Result<Option<Starting>, Failure> {
    // Going on would make the folder again, with an empty store in it.
    if !folders.workspace.is_dir() {
        return Err(Failure::new(format!(
            "the workspace {} was moved or deleted. Start the agent or command again where the project is now",
            folders.workspace.display()
        )));
    }
    let Some(turn) = folders.data_context(discovery::try_lock_start(&folders.data))? else {
        return Ok(None);
    };
    if folders.data_context(discovery::is_running(&folders.data))? {
        return Ok(None);
    }
    let config = last_store::restore(config, folders)?;
    let log = log_path(folders);
    // One generation is kept, since a crash is usually followed at once by a start.
    folders.data_context(private_fs::if_present(fs::rename(
        &log,
        log.with_extension("log.old"),
    )))?;

    let mut serve = detach::command();
    serve
        .args(["serve", "--background", "--workspace"])
        .arg(&folders.workspace)
        .arg("--data")
        .arg(&folders.data);
    // Not as arguments, which any user of the machine can read: some of these addresses hold secrets.
    // A number that is the usual one is left out, and must then not be inherited either.
    for name in [
        "max-asks-per-minute",
        "max-streams",
        "max-waiters",
        "idle-seconds",
    ] {
        serve.env_remove(variable(name));
    }
    serve.envs(
        config
            .for_server()
            .into_iter()
            .map(|(name, value)| (variable(name), value)),
    );
    // --no-open is this one client's wish, and the server will outlive it.
    serve
        .env_remove("ASK_USER_NO_OPEN")
        .current_dir(&folders.workspace);
    serve.stderr(folders.data_context(private_fs::open_or_create(&log))?);
    let ended = detach::spawn(&mut serve).context("cannot start the server")?;
    Ok(Some(Starting { ended, _turn: turn }))
}

fn variable(option: &str) -> String {
    format!("ASK_USER_{}", option.to_uppercase().replace('-', "_"))
}

pub(crate) fn log_path(folders: &Folders) -> PathBuf {
    discovery::folder(&folders.data).join("server.log")
}

/// Called in a server that cannot start, to tell the client that started it.
pub(crate) fn report_to_starter(failure: &Failure) {
    // The client may have gone.
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(failure));
}

fn start_failure(folders: &Folders, report: &str) -> Failure {
    let Ok(report) = serde_json::from_str::<Failure>(report) else {
        return Failure::new(format!(
            "the server stopped while starting. See {}",
            log_path(folders).display()
        ));
    };
    let message = format!("the server could not start: {}", report.message);
    if report.is_bad_input {
        Failure::bad_input(message)
    } else {
        Failure::new(message)
    }
}
