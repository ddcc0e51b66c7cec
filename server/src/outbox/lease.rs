//! Decides which node sends for a channel.
//!
//! A node holds the lease only while it is sending. If it dies, the lease expires and another node
//! takes over. Two nodes that take over in the same instant can both send, which is why receivers
//! are promised at least one copy, not exactly one.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::core::Core;
use crate::core::records::{Json, Kind, Lifetime, Transfer};
use crate::store::{StoreResult, Timestamp};
use crate::util::clock;

/// How long a node that has died holds up its channel. It allows for clocks that differ a little.
const DURATION: Duration = Duration::from_secs(6);

/// The holder must call [`Lease::acquire`] this often.
pub(super) const RENEW_INTERVAL: Duration = Duration::from_secs(2);

pub(super) const LEASE: Kind<Holder> =
    Kind::new("outbox-lease", Lifetime::UntilRemoved).with_transfer(Transfer::Never);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Holder {
    id: String,
    expires_at: Timestamp,
}

impl Json for Holder {}

/// One worker's view of its channel's lease.
pub(super) struct Lease {
    channel: &'static str,
    own_id: String,
    /// When this worker last wrote the lease. `None` if it does not hold it.
    renewed_at: Option<Timestamp>,
}

impl Lease {
    pub fn new(channel: &'static str) -> Self {
        Self {
            channel,
            own_id: Uuid::new_v4().to_string(),
            renewed_at: None,
        }
    }

    /// Takes or renews the lease. Returns false if another node holds it.
    pub async fn acquire(&mut self, core: &Core) -> StoreResult<bool> {
        let now = clock::now();
        let is_fresh = |at| now.since(at) < RENEW_INTERVAL;
        if !core.store.is_shared() || self.renewed_at.is_some_and(is_fresh) {
            return Ok(true);
        }
        let records = &core.records;
        let own = Holder {
            id: self.own_id.clone(),
            expires_at: now.plus(DURATION),
        };
        let is_held = match records.get(&LEASE, self.channel).await? {
            None => records.insert(&LEASE, self.channel, own).await?,
            Some(holder) if holder.id == self.own_id => {
                records.put(&LEASE, self.channel, own).await?;
                true
            }
            Some(holder) if holder.expires_at <= now => {
                records.remove(&LEASE, self.channel).await?
                    && records.insert(&LEASE, self.channel, own).await?
            }
            Some(_) => false,
        };
        self.renewed_at = is_held.then_some(now);
        Ok(is_held)
    }

    /// Gives the lease up, if this worker holds it.
    pub async fn release(&mut self, core: &Core) -> StoreResult<()> {
        if self.renewed_at.take().is_none() {
            return Ok(());
        }
        let holder = core.records.get(&LEASE, self.channel).await?;
        if holder.is_some_and(|holder| holder.id == self.own_id) {
            core.records.remove(&LEASE, self.channel).await?;
        }
        Ok(())
    }
}
