//! Records that are found by a secret, stored under its hash, and valid for a limited time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::core::records::{Json, Kind, Lifetime, Records, Transfer, sweep};
use crate::store::{StoreResult, Timestamp};
use crate::util::{clock, secret};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Expiring<T> {
    pub expires_at: Timestamp,
    pub value: T,
}

impl<T: Serialize + DeserializeOwned> Json for Expiring<T> {}

/// Declares a kind of expiring record.
pub(super) const fn kind<T>(name: &'static str) -> Kind<Expiring<T>> {
    let lifetime = Lifetime::Until(|record: Expiring<T>| record.expires_at);
    Kind::new(name, lifetime).with_transfer(Transfer::IntoEmptyStore)
}

#[derive(Clone)]
pub(super) struct ExpiringRecords<T: 'static> {
    records: Records,
    kind: &'static Kind<Expiring<T>>,
    puts_until_sweep: Arc<AtomicUsize>,
}

impl<T: Serialize + DeserializeOwned> ExpiringRecords<T> {
    pub fn new(records: Records, kind: &'static Kind<Expiring<T>>) -> Self {
        Self {
            records,
            kind,
            puts_until_sweep: Arc::default(),
        }
    }

    pub async fn put(&self, secret: &str, record: Expiring<T>) -> StoreResult<()> {
        self.sweep_if_due().await?;
        let key = secret::hash(secret);
        self.records.put(self.kind, &key, record).await
    }

    /// Keeps expired records from piling up between the hourly sweeps. A sweep that keeps n records
    /// is followed by n puts without one, so on average a put reads no more than two records.
    async fn sweep_if_due(&self) -> StoreResult<()> {
        let counter = &self.puts_until_sweep;
        let count_down = |puts: usize| puts.checked_sub(1);
        let counted = counter.fetch_update(Ordering::Relaxed, Ordering::Relaxed, count_down);
        if counted.is_err() {
            let kept = sweep::remove_expired(&self.records, self.kind).await?;
            counter.store(kept, Ordering::Relaxed);
        }
        Ok(())
    }

    /// `None` if it has expired.
    pub async fn get(&self, secret: &str) -> StoreResult<Option<Expiring<T>>> {
        let record = self.records.get(self.kind, &secret::hash(secret)).await?;
        Ok(record.filter(|record| record.expires_at > clock::now()))
    }

    /// Returns whether this call removed it.
    pub async fn remove(&self, secret: &str) -> StoreResult<bool> {
        self.records.remove(self.kind, &secret::hash(secret)).await
    }

    #[cfg(feature = "cli")]
    pub async fn is_empty(&self) -> StoreResult<bool> {
        Ok(self.records.keys(self.kind).await?.is_empty())
    }
}
