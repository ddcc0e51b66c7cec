//! Ends a named token's waits and streams once it is revoked, expires or gets other groups. That
//! may have been done on another node.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::NamedToken;
use super::named::TOKEN;
use crate::core::records::{Kind, Lifetime, Records, Transfer};
use crate::store::{StoreResult, Timestamp};
use crate::util::clock;

/// How long a stream or a wait can outlast its right to be open.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// One record, which gets a new value whenever anybody's groups change. It saves reading every
/// token at every check.
pub(super) const GROUPS_VERSION: Kind<String> =
    Kind::new("groups-version", Lifetime::UntilRemoved).with_transfer(Transfer::Never);
const VERSION_KEY: &str = "current";

/// The named tokens that this node has seen, by hash.
#[derive(Default)]
pub(super) struct InUse(Mutex<HashMap<String, Use>>);

struct Use {
    ended: CancellationToken,
    groups: Vec<String>,
    expires_at: Option<Timestamp>,
    /// The version at which `groups` were last compared with the store.
    checked_version: Option<String>,
}

/// Tells every node that somebody's groups have changed.
pub(super) async fn announce_new_groups(records: &Records) -> StoreResult<()> {
    let version = Uuid::new_v4().to_string();
    records.put(&GROUPS_VERSION, VERSION_KEY, version).await
}

pub(super) async fn groups_version(records: &Records) -> StoreResult<Option<String>> {
    records.get(&GROUPS_VERSION, VERSION_KEY).await
}

impl InUse {
    /// Returns what ends the waits and streams of a request that has just read `token`.
    pub fn note(
        &self,
        hash: &str,
        token: &NamedToken,
        stopping: &CancellationToken,
    ) -> CancellationToken {
        let mut all = self.0.lock();
        if let Some(known) = all.get(hash) {
            if known.groups == token.groups {
                return known.ended.clone();
            }
            known.ended.cancel();
        }
        let ended = stopping.child_token();
        let new = Use {
            ended: ended.clone(),
            groups: token.groups.clone(),
            expires_at: token.expires_at,
            checked_version: None,
        };
        all.insert(hash.into(), new);
        ended
    }

    /// Ends the waits and streams that a token has on this node.
    pub fn disconnect(&self, hash: &str) {
        if let Some(known) = self.0.lock().remove(hash) {
            known.ended.cancel();
        }
    }

    pub async fn watch(self: Arc<Self>, records: Records) {
        loop {
            tokio::time::sleep(CHECK_INTERVAL).await;
            let now = clock::now();
            for hash in self.hashes(|known| known.expires_at.is_some_and(|end| end <= now)) {
                self.disconnect(&hash);
            }
            // While the store is down, nothing in it changes either.
            let _ = self.compare_with_store(&records).await;
        }
    }

    async fn compare_with_store(&self, records: &Records) -> StoreResult<()> {
        let in_use = self.hashes(|_| true);
        if in_use.is_empty() {
            return Ok(());
        }
        let valid: HashSet<String> = records.keys(&TOKEN).await?.into_iter().collect();
        for hash in in_use.iter().filter(|hash| !valid.contains(*hash)) {
            self.disconnect(hash);
        }
        let version = groups_version(records).await?;
        for hash in self.hashes(|known| known.checked_version != version) {
            let groups = records.get(&TOKEN, &hash).await?.map(|token| token.groups);
            self.compare_groups(&hash, groups, &version);
        }
        Ok(())
    }

    fn compare_groups(&self, hash: &str, stored: Option<Vec<String>>, version: &Option<String>) {
        let mut all = self.0.lock();
        let Some(known) = all.get_mut(hash) else {
            return;
        };
        if stored.as_ref() == Some(&known.groups) {
            known.checked_version = version.clone();
        } else {
            known.ended.cancel();
            all.remove(hash);
        }
    }

    fn hashes(&self, is_wanted: impl Fn(&Use) -> bool) -> Vec<String> {
        let all = self.0.lock();
        let wanted = all.iter().filter(|(_, known)| is_wanted(known));
        wanted.map(|(hash, _)| hash.clone()).collect()
    }
}
