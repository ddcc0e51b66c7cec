//! Listens for the notifications of every node's writes, on one connection.
//!
//! That connection also monitors the primary. When it breaks, stops replying or turns read-only,
//! the node looks for the primary again and replaces its whole pool, whose connections may be as
//! useless.

use std::time::Duration;

use sqlx::postgres::PgListener;
use sqlx::{Acquire, Connection, Executor, PgConnection, PgPool};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::ConnectError;
use super::batch::Database;
use super::error::describe;
use super::primary::{self, Primary};
use super::servers::Servers;
use super::write::CHANNEL;
use crate::store::{Hint, HintSender};

/// A connection can die without an error, so an idle one is tested this often.
const PROBE_INTERVAL: Duration = Duration::from_secs(2);
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);
const RECONNECT_DELAY: Duration = Duration::from_millis(250);

pub(super) async fn open(pool: &PgPool) -> sqlx::Result<PgListener> {
    let mut listener = PgListener::connect_with(pool).await?;
    listener.eager_reconnect(false);
    listener.listen(CHANNEL).await?;
    Ok(listener)
}

/// Whether a notification from `sender` arrives. A pooler in transaction mode accepts `LISTEN`, and
/// then loses them all.
pub(super) async fn receives_notifications(
    listener: &mut PgListener,
    sender: &mut PgConnection,
) -> sqlx::Result<bool> {
    listener.listen("ask_user_check").await?;
    sender.execute("NOTIFY ask_user_check").await?;
    match timeout(REPLY_TIMEOUT, listener.try_recv()).await {
        Ok(notification) => Ok(notification?.is_some()),
        Err(_) => Ok(false),
    }
}

pub(super) async fn keep_relaying(
    servers: Servers,
    mut listener: PgListener,
    database: watch::Sender<Database>,
    hints: HintSender,
) {
    loop {
        relay(listener, &hints).await;
        tracing::warn!("lost the connection to PostgreSQL, trying again until it is back");
        let (pool, new_listener) = keep_reconnecting(&servers).await;
        listener = new_listener;
        database.send_replace(Database::start(pool));
        tracing::info!("PostgreSQL is back");
        hints.send(Hint::Resync);
    }
}

/// Returns when the connection is lost, or no longer leads to a primary.
async fn relay(mut listener: PgListener, hints: &HintSender) {
    loop {
        match timeout(PROBE_INTERVAL, listener.try_recv()).await {
            Ok(Ok(Some(notification))) => {
                if notification.channel() == CHANNEL {
                    // A newer node may send a kind of hint that this one cannot read.
                    let hint = serde_json::from_str(notification.payload());
                    hints.send(hint.unwrap_or(Hint::Resync));
                }
            }
            Ok(_) => return,
            Err(_) => {
                let probed = timeout(REPLY_TIMEOUT, probe(&mut listener)).await;
                if !matches!(probed, Ok(Ok(()))) {
                    return;
                }
            }
        }
    }
}

async fn probe(listener: &mut PgListener) -> sqlx::Result<()> {
    let connection = listener.acquire().await?;
    primary::check_writable(connection).await
}

/// Logs each new reason why it cannot connect.
async fn keep_reconnecting(servers: &Servers) -> (PgPool, PgListener) {
    let mut last_reason = String::new();
    loop {
        let reason = match reconnect(servers).await {
            Ok(connected) => return connected,
            Err(error) => error.to_string(),
        };
        if reason != last_reason {
            tracing::warn!("{reason}");
            last_reason = reason;
        }
        sleep(RECONNECT_DELAY).await;
    }
}

async fn reconnect(servers: &Servers) -> Result<(PgPool, PgListener), ConnectError> {
    let Primary {
        place,
        connection,
        pool,
        listener_pool,
    } = primary::find(servers).await?;
    let _ = timeout(REPLY_TIMEOUT, connection.close()).await;
    let opened = timeout(
        servers.connect_timeout + REPLY_TIMEOUT,
        open(&listener_pool),
    )
    .await;
    match opened {
        Ok(Ok(listener)) => Ok((pool, listener)),
        Ok(Err(error)) => Err(ConnectError::Unusable {
            place,
            cause: describe(&error),
        }),
        Err(_) => Err(ConnectError::Unusable {
            place,
            cause: "it does not reply".into(),
        }),
    }
}
