//! Keeps `tower-sessions` records in the store, so that a browser stays signed in across a restart.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use time::OffsetDateTime;
use tower_sessions::SessionStore;
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::{Error, Result};

use super::expiring::{Entry, ExpiringRecords};
use crate::store::{AskUserStore, StoreError, Timestamp, async_trait, kinds};

#[derive(Clone)]
pub(crate) struct SignIns(ExpiringRecords);

impl SignIns {
    pub fn new(store: Arc<dyn AskUserStore>) -> Self {
        Self(ExpiringRecords {
            store,
            kind: kinds::SIGN_IN,
        })
    }

    /// Whether any browser has signed in, and so may be about to reconnect.
    #[cfg(feature = "cli")]
    pub async fn exist(&self) -> bool {
        self.0.keys().await.is_ok_and(|keys| !keys.is_empty())
    }
}

#[async_trait]
impl SessionStore for SignIns {
    /// Ids are 128 random bits, so a new one needs no check for a collision.
    async fn create(&self, record: &mut Record) -> Result<()> {
        self.save(record).await
    }

    async fn save(&self, record: &Record) -> Result<()> {
        let expires_at =
            Timestamp::from_millis(record.expiry_date.unix_timestamp().saturating_mul(1000));
        self.0
            .put(
                &record.id.to_string(),
                Entry {
                    expires_at,
                    value: &record.data,
                },
            )
            .await
            .map_err(backend)
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        Ok(self.0.get(&id.to_string()).await.map_err(backend)?.map(
            |Entry { expires_at, value }| {
                let since_1970: Duration = expires_at.since(Timestamp::EPOCH);
                Record {
                    id: *id,
                    data: value,
                    expiry_date: OffsetDateTime::UNIX_EPOCH + since_1970,
                }
            },
        ))
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        self.0
            .remove(&id.to_string())
            .await
            .map(drop)
            .map_err(backend)
    }
}

impl fmt::Debug for SignIns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SignIns")
    }
}

fn backend(error: StoreError) -> Error {
    Error::Backend(error.to_string())
}
