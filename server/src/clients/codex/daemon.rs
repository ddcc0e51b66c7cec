//! Connects to the daemon that Codex's terminal is a client of: a WebSocket over a Unix socket.

use std::path::PathBuf;

use serde_json::json;

use super::folder;
use crate::clients::relay::peer::{Events, Peer};
use crate::clients::relay::{Relay, RelayResult, failed};
use crate::util::private_fs::{self, Lock};

fn control_folder() -> RelayResult<PathBuf> {
    Ok(folder().map_err(failed)?.join("app-server-control"))
}

/// Makes this process the only one that relays the daemon. `None` if another one is, or if no
/// daemon has ever run.
pub(super) fn try_lock() -> RelayResult<Option<Lock>> {
    let lock = private_fs::try_lock(&control_folder()?.join("ask-user.lock"));
    Ok(private_fs::if_present(lock).map_err(failed)?.flatten())
}

/// `None` if no daemon runs.
pub(super) async fn connect(relay: &Relay) -> RelayResult<Option<(Peer, Events)>> {
    let Some((peer, events)) = open_socket(relay).await? else {
        return Ok(None);
    };
    let client = json!({"name": "ask-user", "version": env!("CARGO_PKG_VERSION")});
    let params = json!({"clientInfo": client, "capabilities": {"experimentalApi": true}});
    peer.call("initialize", params).await?;
    peer.send(&json!({"method": "initialized"}))?;
    Ok(Some((peer, events)))
}

#[cfg(unix)]
async fn open_socket(relay: &Relay) -> RelayResult<Option<(Peer, Events)>> {
    use futures_util::{SinkExt, StreamExt, TryStreamExt, future};
    use tokio_tungstenite::tungstenite::{Error, Message};

    let path = control_folder()?.join("app-server-control.sock");
    let Ok(stream) = tokio::net::UnixStream::connect(path).await else {
        return Ok(None);
    };
    let (socket, _) = tokio_tungstenite::client_async("ws://localhost/", stream)
        .await
        .map_err(failed)?;
    let (outgoing, incoming) = socket.split();
    let outgoing = outgoing.with(|text: String| future::ok::<_, Error>(Message::text(text)));
    let incoming = incoming.try_filter_map(|message| {
        future::ok(match message {
            Message::Text(text) => Some(text.to_string()),
            _ => None,
        })
    });
    Ok(Some(Peer::start(incoming, outgoing, relay)))
}

#[cfg(not(unix))]
async fn open_socket(_: &Relay) -> RelayResult<Option<(Peer, Events)>> {
    Err(failed("Codex's prompts can be relayed only on Unix"))
}
