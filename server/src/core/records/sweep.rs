//! Records that matter only until their question is over, and the sweep that removes them afterwards.

use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::Service;
use crate::store::kinds::{CANCELLED_CALL, DRAFT, JOINED, WEBHOOK_CLAIM};
use crate::store::{QuestionId, StoreError, StoreResult, Timestamp};
use crate::util::{clock, secret};

const SWEEP_EVERY: Duration = Duration::from_secs(3_600);

/// For this long after a joined question's delivery, any other caller is told that its result is a duplicate.
const JOIN_REMEMBERED_FOR: Duration = Duration::from_secs(7 * 24 * 3_600);

/// An id can be any text, and a record's key cannot.
pub(super) fn key(id: &str) -> String {
    secret::hash(id)
}

/// A record that holds only milliseconds since 1970.
pub(super) fn read_time(record: &[u8]) -> Timestamp {
    Timestamp::from_millis(String::from_utf8_lossy(record).parse().unwrap_or(0))
}

/// A record that holds only a question's id.
pub(super) fn read_id(record: Option<Vec<u8>>) -> Option<QuestionId> {
    String::from_utf8(record?).ok()?.parse().ok()
}

fn encode(id: &QuestionId, value: impl serde::Serialize) -> StoreResult<Vec<u8>> {
    serde_json::to_vec(&(id, value)).map_err(StoreError::unavailable)
}

impl Service {
    pub(super) async fn put_scratch(
        &self,
        kind: &str,
        id: &QuestionId,
        value: impl serde::Serialize,
    ) -> StoreResult<()> {
        self.store
            .put_record(kind, &key(id.as_str()), encode(id, value)?)
            .await
    }

    pub(super) async fn read_scratch<T: DeserializeOwned>(
        &self,
        kind: &str,
        id: &QuestionId,
    ) -> StoreResult<Option<T>> {
        Ok(self
            .scratch_at(kind, &key(id.as_str()))
            .await?
            .map(|(_, value)| value))
    }

    /// True for exactly one caller.
    #[cfg(feature = "webhook")]
    pub async fn claim(&self, kind: &str, id: &QuestionId) -> StoreResult<bool> {
        let key = key(id.as_str());
        Ok(self.store.record(kind, &key).await?.is_none()
            && self
                .store
                .insert_record(kind, &key, encode(id, ())?)
                .await?)
    }

    async fn scratch_at<T: DeserializeOwned>(
        &self,
        kind: &str,
        key: &str,
    ) -> StoreResult<Option<(QuestionId, T)>> {
        Ok(self
            .store
            .record(kind, key)
            .await?
            .and_then(|json| serde_json::from_slice(&json).ok()))
    }

    pub(super) async fn keep_sweeping(self) {
        loop {
            if let Err(error) = self.sweep().await {
                tracing::warn!(
                    "cannot remove the drafts and unsent files of ended questions: {error}"
                );
            }
            if let Err(error) = self.sweep_deleted_sessions().await {
                tracing::warn!(
                    "cannot forget the owners of sessions that were deleted long ago: {error}"
                );
            }
            tokio::time::sleep(SWEEP_EVERY).await;
        }
    }

    pub async fn sweep(&self) -> StoreResult<()> {
        for kind in [DRAFT, WEBHOOK_CLAIM] {
            for key in self.store.record_keys(kind).await? {
                let Some((id, IgnoredAny)) = self.scratch_at(kind, &key).await? else {
                    continue;
                };
                if self
                    .store
                    .question(&id)
                    .await?
                    .is_none_or(|question| question.settlement.is_some())
                {
                    self.store.remove_record(kind, &key).await?;
                }
            }
        }
        self.sweep_joins().await?;
        for key in self.store.record_keys(CANCELLED_CALL).await? {
            let Some(at) = self.store.record(CANCELLED_CALL, &key).await? else {
                continue;
            };
            if clock::now().since(read_time(&at)) > SWEEP_EVERY {
                self.store.remove_record(CANCELLED_CALL, &key).await?;
            }
        }
        self.finish_deletions().await?;
        self.sweep_files().await
    }

    async fn sweep_joins(&self) -> StoreResult<()> {
        for key in self.store.record_keys(JOINED).await? {
            let Some((id, IgnoredAny)) = self.scratch_at(JOINED, &key).await? else {
                continue;
            };
            let is_over = self.store.question(&id).await?.is_none_or(|question| {
                let delivered_at = question
                    .settlement
                    .and_then(|settlement| settlement.delivered_at);
                delivered_at.is_some_and(|at| clock::now().since(at) > JOIN_REMEMBERED_FOR)
            });
            if is_over {
                self.store.remove_record(JOINED, &key).await?;
            }
        }
        Ok(())
    }
}
