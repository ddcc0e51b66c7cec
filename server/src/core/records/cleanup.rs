//! Notes that let the sweep find records whose owner is missing.
//!
//! Some records name their owner only by a hash in their key, so nothing leads to them once the
//! owner is gone. Work that may leave such records behind first stores a note with the owners'
//! ids. Deleting sessions does, and so does asking for a review, whose texts are stored before its
//! question. If the process dies, the sweep finds the note and finishes the work.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Json, Kind, Lifetime, Records};
use crate::core::Core;
use crate::store::{QuestionId, SessionId, StoreResult, Timestamp};
use crate::util::clock;

/// Work that has not removed its note after this long has died.
const MAX_WORK_TIME: Duration = Duration::from_secs(3_600);

pub(in crate::core) const CLEANUP_NOTE: Kind<Owners> =
    Kind::new("deletion", Lifetime::UntilRemoved);

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::core) struct Owners {
    at: Timestamp,
    sessions: Vec<SessionId>,
    /// Also any other question that has files from its agent.
    reviews: Vec<QuestionId>,
}

impl Json for Owners {}

pub(crate) struct CleanupNote {
    key: String,
    owners: Owners,
}

impl CleanupNote {
    pub fn new(sessions: Vec<SessionId>, reviews: Vec<QuestionId>) -> Self {
        Self {
            key: Uuid::now_v7().to_string(),
            owners: Owners {
                at: clock::now(),
                sessions,
                reviews,
            },
        }
    }

    pub async fn store(&self, records: &Records) -> StoreResult<()> {
        let owners = self.owners.clone();
        records.put(&CLEANUP_NOTE, &self.key, owners).await
    }

    pub async fn remove(self, records: &Records) -> StoreResult<()> {
        records.remove(&CLEANUP_NOTE, &self.key).await.map(drop)
    }

    pub(super) async fn all(records: &Records) -> StoreResult<Vec<Self>> {
        let mut notes = Vec::new();
        for key in records.keys(&CLEANUP_NOTE).await? {
            if let Some(owners) = records.get(&CLEANUP_NOTE, &key).await? {
                notes.push(Self { key, owners });
            }
        }
        Ok(notes)
    }

    /// Whether the work that stored the note can no longer be running.
    pub(super) fn is_abandoned(&self, core: &Core) -> bool {
        let is_from_earlier_process = !core.store.is_shared() && self.owners.at < core.started_at;
        is_from_earlier_process || clock::now().since(self.owners.at) > MAX_WORK_TIME
    }

    /// The record keys of all the owners.
    pub(super) fn owner_keys(&self) -> impl Iterator<Item = String> {
        let sessions = self.owners.sessions.iter().map(SessionId::as_str);
        let reviews = self.owners.reviews.iter().map(QuestionId::as_str);
        sessions.chain(reviews).map(super::key)
    }

    /// The record keys of the owners that do not exist.
    pub(super) async fn missing_owner_keys(&self, core: &Core) -> StoreResult<HashSet<String>> {
        let mut missing = HashSet::new();
        for id in &self.owners.sessions {
            if core.store.session(id).await?.is_none() {
                missing.insert(super::key(id.as_str()));
            }
        }
        for id in &self.owners.reviews {
            if core.store.question(id).await?.is_none() {
                missing.insert(super::key(id.as_str()));
            }
        }
        Ok(missing)
    }
}
