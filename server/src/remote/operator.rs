//! Gives an operator's command a client: of the running server, or of a temporary one.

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

/// Starts no background server, which would outlast the command and block the real one.
pub(crate) async fn with_client<T>(
    options: &ClientOptions,
    folders: &Folders,
    work: impl AsyncFnOnce(&Client<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut start_lock = None;
    // A database is not locked, and may not be the one that this folder's server uses.
    while options.url.is_some() || (options.server.store.is_none() && start_lock.is_none()) {
        if options.url.is_none() {
            start_lock = folders.explain_data_error(discovery::try_lock_start(&folders.data))?;
        }
        if let Some(client) = Client::existing(options, folders)? {
            drop(start_lock);
            return work(&client).await;
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    let token = secret::generate()?;
    let plugin = store::open(&last_store::restore(&options.server, folders)?, folders)
        .await?
        .person_token(&token)
        .without_sweep()
        .build()
        .await?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .await
        .context("cannot listen on loopback")?;
    let address = listener.local_addr().context("cannot read the address")?;
    let url = format!("http://{address}")
        .parse()
        .context("cannot read the address")?;
    tokio::spawn(axum::serve(listener, plugin.router()).into_future());
    let client = Client::private(url, token, options, folders)?;
    work(&client).await
}
