//! `ask-user stop`: stops the workspace's server and waits for it to exit.

use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::json;

use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::discovery;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::daemon::server::DRAIN_TIMEOUT;
use crate::remote::client::Client;
use crate::remote::options::ClientOptions;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub(in crate::cli) async fn run(
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let Some(client) = Client::existing(options, folders)? else {
        output::print_result("No server is running.")?;
        return Ok(Exit::Success);
    };
    client
        .post::<IgnoredAny>(&["server", "stop"], json!({}))
        .await?;
    // Only a local server's exit can be seen.
    if options.url.is_none() {
        tokio::time::timeout(2 * DRAIN_TIMEOUT, wait_for_exit(folders))
            .await
            .map_err(|_| Failure::new("the server was told to stop, but is still running"))?;
    }
    output::print_result("Stopped. Pending questions are kept.")?;
    Ok(Exit::Success)
}

async fn wait_for_exit(folders: &Folders) {
    while discovery::is_running(&folders.data).unwrap_or(false) {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
