//! `ask-user stop`

use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::json;

use super::serve::DRAIN_WITHIN;
use crate::cli::output;
use crate::daemon::config::Options;
use crate::daemon::discovery;
use crate::daemon::failure::{CliResult, Exit, Failure};
use crate::daemon::folders::Place;
use crate::remote::client::Client;

pub(in crate::cli) async fn run(options: &Options, place: &Place) -> CliResult<Exit> {
    let Some(client) = Client::existing(options, place)? else {
        output::print("No server is running.")?;
        return Ok(Exit::Success);
    };
    client
        .post::<IgnoredAny>(&["server", "stop"], json!({}))
        .await?;
    let gone = async {
        while options.url.is_none() && discovery::is_running(&place.data).unwrap_or(false) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    let timed_out = |_| Failure::new("the server was told to stop, but is still running");
    tokio::time::timeout(2 * DRAIN_WITHIN, gone)
        .await
        .map_err(timed_out)?;
    output::print("Stopped. Pending questions are kept.")?;
    Ok(Exit::Success)
}
