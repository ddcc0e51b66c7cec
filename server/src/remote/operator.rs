//! Reaches the store for the operator's commands: through its server if one runs, else by itself.

use std::net::Ipv4Addr;
use std::time::Duration;

use tokio::net::TcpListener;

use super::client::Client;
use super::options::ClientOptions;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::{discovery, last_store, store};
use crate::util::secret;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// It starts no background server, which would outlast the command and stand in the way of the real one.
pub(crate) async fn with_client<T>(
    options: &ClientOptions,
    folders: &Folders,
    work: impl AsyncFnOnce(&Client<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut _start_lock = None;
    // A database is not locked, and may not be the one that this folder's server uses.
    while options.url.is_some() || (options.server.store.is_none() && _start_lock.is_none()) {
        let lock = if options.url.is_some() {
            None
        } else {
            folders.data_context(discovery::try_lock_start(&folders.data))?
        };
        if let Some(client) = Client::existing(options, folders)? {
            drop(lock);
            return work(&client).await;
        }
        _start_lock = lock;
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    let token = secret::generate()?;
    let plugin = store::open(&last_store::restore(&options.server, folders)?, folders)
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
        folders,
    )?)
    .await
}
