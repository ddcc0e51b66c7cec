//! Keeps `tower-sessions` records in the store, so that a browser stays signed in across a restart.

use std::collections::HashMap;
use std::fmt;

use serde_json::Value;
use time::OffsetDateTime;
use tower_sessions::SessionStore;
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::{Error, Result};

use super::expiring::{self, Expiring, ExpiringRecords};
use crate::core::records::{Kind, Records};
use crate::store::{StoreError, Timestamp, async_trait};

type SessionData = HashMap<String, Value>;

pub(super) const SIGN_IN: Kind<Expiring<SessionData>> = expiring::kind("sign-in");

#[derive(Clone)]
pub(crate) struct SignIns(ExpiringRecords<SessionData>);

impl SignIns {
    pub fn new(records: Records) -> Self {
        Self(ExpiringRecords::new(records, &SIGN_IN))
    }

    /// Whether any browser has signed in, and so may be about to reconnect.
    #[cfg(feature = "cli")]
    pub async fn exist(&self) -> bool {
        matches!(self.0.is_empty().await, Ok(false))
    }
}

#[async_trait]
impl SessionStore for SignIns {
    /// Ids are 128 random bits, so a new one needs no check for a collision.
    async fn create(&self, record: &mut Record) -> Result<()> {
        self.save(record).await
    }

    async fn save(&self, record: &Record) -> Result<()> {
        let millis = record.expiry_date.unix_timestamp().saturating_mul(1000);
        let sign_in = Expiring {
            expires_at: Timestamp::from_millis(millis),
            value: record.data.clone(),
        };
        let id = record.id.to_string();
        self.0.put(&id, sign_in).await.map_err(backend_error)
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        let sign_in = self.0.get(&id.to_string()).await.map_err(backend_error)?;
        Ok(sign_in.map(|sign_in| Record {
            id: *id,
            data: sign_in.value,
            expiry_date: OffsetDateTime::UNIX_EPOCH + sign_in.expires_at.since(Timestamp::EPOCH),
        }))
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        let removed = self.0.remove(&id.to_string()).await;
        removed.map(drop).map_err(backend_error)
    }
}

impl fmt::Debug for SignIns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SignIns")
    }
}

fn backend_error(error: StoreError) -> Error {
    Error::Backend(error.to_string())
}
