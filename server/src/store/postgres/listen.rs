//! The one connection on which a node hears of every node's writes.

use std::time::Duration;

use sqlx::PgPool;
use sqlx::postgres::PgListener;
use tokio::time::{sleep, timeout};

use crate::store::{Hint, HintSender};

pub(super) const CHANNEL: &str = "ask_user";

/// A connection can die without a word, so a quiet one is tried this often.
const PROBE_EVERY: Duration = Duration::from_secs(10);
const RECONNECT_AFTER: Duration = Duration::from_millis(250);

pub(super) async fn open(pool: &PgPool) -> sqlx::Result<PgListener> {
    let mut listener = PgListener::connect_with(pool).await?;
    listener.eager_reconnect(false);
    listener.listen(CHANNEL).await?;
    Ok(listener)
}

pub(super) async fn keep_relaying(pool: PgPool, mut listener: PgListener, hints: HintSender) {
    loop {
        relay(listener, &hints).await;
        tracing::warn!("lost the connection to PostgreSQL, trying again until it is back");
        listener = loop {
            match timeout(PROBE_EVERY, open(&pool)).await {
                Ok(Ok(listener)) => break listener,
                _ => sleep(RECONNECT_AFTER).await,
            }
        };
        tracing::info!("PostgreSQL is back");
        hints.send(Hint::Resync);
    }
}

/// Returns when the connection is lost.
async fn relay(mut listener: PgListener, hints: &HintSender) {
    loop {
        match timeout(PROBE_EVERY, listener.try_recv()).await {
            Ok(Ok(Some(notice))) => {
                hints.send(serde_json::from_str(notice.payload()).unwrap_or(Hint::Resync))
            }
            Ok(_) => return,
            Err(_) => {
                let probe = sqlx::query("SELECT 1").execute(&mut listener);
                if !matches!(timeout(PROBE_EVERY, probe).await, Ok(Ok(_))) {
                    return;
                }
            }
        }
    }
}
