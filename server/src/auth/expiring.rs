//! Records that are found by a secret, stored under its hash, and good for a limited time.

use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::store::{AskUserStore, StoreError, StoreResult, Timestamp};
use crate::util::{clock, secret};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry<T> {
    pub expires_at: Timestamp,
    pub value: T,
}

#[derive(Clone)]
pub(super) struct ExpiringRecords {
    pub store: Arc<dyn AskUserStore>,
    pub kind: &'static str,
}

impl ExpiringRecords {
    /// Also removes those that have expired, so that they never pile up.
    pub async fn put(&self, secret: &str, entry: Entry<impl Serialize>) -> StoreResult<()> {
        let bytes = serde_json::to_vec(&entry).map_err(StoreError::unavailable)?;
        for key in self.keys().await? {
            if self.read::<IgnoredAny>(&key).await?.is_none() {
                self.store.remove_record(self.kind, &key).await?;
            }
        }
        self.store
            .put_record(self.kind, &secret::hash(secret), bytes)
            .await
    }

    pub async fn get<T: DeserializeOwned>(&self, secret: &str) -> StoreResult<Option<Entry<T>>> {
        self.read(&secret::hash(secret)).await
    }

    /// Returns whether this call removed it.
    pub async fn remove(&self, secret: &str) -> StoreResult<bool> {
        self.store
            .remove_record(self.kind, &secret::hash(secret))
            .await
    }

    pub async fn keys(&self) -> StoreResult<Vec<String>> {
        self.store.record_keys(self.kind).await
    }

    /// An unreadable record grants nothing, just like an expired one.
    async fn read<T: DeserializeOwned>(&self, key: &str) -> StoreResult<Option<Entry<T>>> {
        let entry = self
            .store
            .record(self.kind, key)
            .await?
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(entry.filter(|entry: &Entry<T>| entry.expires_at > clock::now()))
    }
}
