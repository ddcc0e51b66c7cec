//! `ask-user stop`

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

pub(in crate::cli) async fn run(
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let Some(client) = Client::existing(options, folders)? else {
        output::print("No server is running.")?;
        return Ok(Exit::Success);
    };
    client
        .post::<IgnoredAny>(&["server", "stop"], json!({}))
        .await?;
    let gone = async {
        while options.url.is_none() && discovery::is_running(&folders.data).unwrap_or(false) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    let timed_out = |_| Failure::new("the server was told to stop, but is still running");
    tokio::time::timeout(2 * DRAIN_TIMEOUT, gone)
        .await
        .map_err(timed_out)?;
    output::print("Stopped. Pending questions are kept.")?;
    Ok(Exit::Success)
}
