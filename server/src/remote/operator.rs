//! Reaches the store for the operator's commands: through its server if one runs, else by itself.

use std::net::Ipv4Addr;
use std::time::Duration;

use tokio::net::TcpListener;

use super::client::Client;
use crate::daemon::config::Options;
use crate::daemon::failure::{CliResult, Context};
use crate::daemon::folders::Place;
use crate::daemon::{discovery, last_store, store};
use crate::util::secret;

const POLL_EVERY: Duration = Duration::from_millis(20);

/// It starts no background server, which would outlast the command and stand in the way of the real one.
pub(crate) async fn with_client<T>(
    options: &Options,
    place: &Place,
    work: impl AsyncFnOnce(&Client<'_>) -> CliResult<T>,
) -> CliResult<T> {
    let mut _turn = None;
    // A database is not locked, and may not be the one that this folder's server uses.
    while options.url.is_some() || (options.store.is_none() && _turn.is_none()) {
        let turn = if options.url.is_some() {
            None
        } else {
            place.in_data(discovery::take_turn(&place.data))?
        };
        if let Some(client) = Client::existing(options, place)? {
            drop(turn);
            return work(&client).await;
        }
        _turn = turn;
        tokio::time::sleep(POLL_EVERY).await;
    }
    let token = secret::generate()?;
    let plugin = store::open(&last_store::applied(options, place)?, place)
        .await?
        .person_token(&token)
        .build()
        .await?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .await
        .context("cannot listen on loopback")?;
    let url = format!(
        "http://{}",
        listener.local_addr().context("cannot read the address")?
    );
    tokio::spawn(axum::serve(listener, plugin.router()).into_future());
    work(&Client::private(
        url.parse().context("cannot read the address")?,
        token,
        options,
        place,
    )?)
    .await
}
