//! Starts a server for a client that finds none.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use tokio::time::{Instant, sleep};

use super::discovery::{self, Announcement};
use super::failure::{CliResult, Context, Exit, Failure};
use super::options::Options;
use super::place::Place;
use super::{last_store, store};
use crate::private_fs::{self, Lock};

const POLL_EVERY: Duration = Duration::from_millis(10);

/// Long enough to read a very large journal from a slow disk.
const START_WITHIN: Duration = Duration::from_secs(60);

/// How long to look for a rival that took the store before this client's server could.
const RIVAL_WITHIN: Duration = Duration::from_secs(1);

/// However many clients call this at once, they end up with one server.
pub(super) async fn find_or_start(options: &Options, place: &Place) -> CliResult<Announcement> {
    let mut started: Option<(Child, Lock)> = None;
    let mut give_up_at = Instant::now() + START_WITHIN;
    let mut failure = None;
    loop {
        if let Some(server) = place.in_data(discovery::running(&place.data))? {
            if let Some((mut child, _)) = started {
                // Reaps it if it ends before this process does.
                std::thread::spawn(move || child.wait());
            }
            return store::check_same(&server, options).map(|()| server);
        }
        match &mut started {
            None => started = try_start(options, place)?,
            Some((child, _)) if failure.is_none() => {
                if let Some(status) = child.try_wait().context("cannot watch the server")? {
                    failure = Some(start_failure(place, status.code()));
                    give_up_at = Instant::now() + RIVAL_WITHIN;
                }
            }
            Some(_) => {}
        }
        if Instant::now() > give_up_at {
            return Err(failure.unwrap_or_else(|| {
                Failure::new(format!("the server did not start. See {}", log_path(place).display()))
            }));
        }
        sleep(POLL_EVERY).await;
    }
}

/// Returns the server and the lock that keeps other clients from starting one, or `None` if one of them is.
fn try_start(options: &Options, place: &Place) -> CliResult<Option<(Child, Lock)>> {
    let Some(turn) = place.in_data(discovery::take_turn(&place.data))? else {
        return Ok(None);
    };
    if place.in_data(discovery::is_running(&place.data))? {
        return Ok(None);
    }
    let options = last_store::applied(options, place)?;
    let log = log_path(place);
    // One generation is kept, since a crash is usually followed at once by a start.
    place.in_data(private_fs::if_present(fs::rename(&log, log.with_extension("log.old"))))?;

    let mut serve = Command::new(env::current_exe().context("cannot find this program's own file")?);
    serve.args(["serve", "--background", "--workspace"]).arg(&place.workspace).arg("--data").arg(&place.data);
    // Not as arguments, which any user of the machine can read: some of these addresses hold secrets.
    // A number that is the usual one is left out, and must then not be inherited either.
    for name in ["max-asks-per-minute", "max-streams", "max-waiters", "idle-seconds"] {
        serve.env_remove(variable(name));
    }
    serve.envs(options.for_server().into_iter().map(|(name, value)| (variable(name), value)));
    // --no-open is this one client's wish, and the server will outlive it.
    serve.env_remove("ASK_USER_NO_OPEN").current_dir(&place.workspace);
    detach(&mut serve).stderr(place.in_data(private_fs::open_or_create(&log))?);
    Ok(Some((serve.spawn().context("cannot start the server")?, turn)))
}

/// Keeps a child clear of this process's pipes, and of a Ctrl-C that is meant for this process.
pub(super) fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    {
        // A lock or pipe that the caller passed down, as `flock` does, would stay open for the child's whole life.
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
        std::os::unix::process::CommandExt::process_group(command, 0);
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null())
}

fn variable(option: &str) -> String {
    format!("ASK_USER_{}", option.to_uppercase().replace('-', "_"))
}

pub(super) fn log_path(place: &Place) -> PathBuf {
    discovery::folder(&place.data).join("server.log")
}

/// Passes on the last words of a server that did not start.
fn start_failure(place: &Place, code: Option<i32>) -> Failure {
    let path = log_path(place);
    let log = fs::read_to_string(&path).unwrap_or_default();
    let message = match log.lines().rev().find_map(|line| line.strip_prefix("error: ")) {
        Some(cause) => format!("the server could not start: {cause}"),
        None => format!("the server stopped while starting. See {}", path.display()),
    };
    if code == Some(Exit::BadInput as i32) { Failure::bad_input(message) } else { Failure::new(message) }
}
