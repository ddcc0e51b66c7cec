//! Remembers whose a deleted session was. A tab that is still open can write to it, and that must reach the same
//! agent and be seen by the same people as before.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Service;
use super::scratch::key;
use crate::store::kinds::DELETED_SESSION;
use crate::store::{Party, Session, SessionId, StoreError, StoreResult, Timestamp};
use crate::util::clock;

/// Three times as long as a sign-in lasts.
const REMEMBERED_FOR: Duration = Duration::from_secs(90 * 24 * 3_600);

/// Stored under the hash of the session's id. It holds no id and no content.
#[derive(Serialize, Deserialize)]
struct DeletedSession {
    at: Timestamp,
    party: Party,
}

impl Service {
    /// Call this before the sessions go. One that is the unnamed agent's and anybody's needs no record.
    pub(super) async fn remember_deleted(&self, sessions: &[Session]) -> StoreResult<()> {
        for session in sessions
            .iter()
            .filter(|session| !session.party.is_default())
        {
            let deleted = DeletedSession {
                at: clock::now(),
                party: session.party.clone(),
            };
            let json = serde_json::to_vec(&deleted).map_err(StoreError::unavailable)?;
            self.store
                .put_record(DELETED_SESSION, &key(session.session_id.as_str()), json)
                .await?;
        }
        Ok(())
    }

    /// Whose the session was when it was last deleted.
    pub(super) async fn party_of_deleted(&self, id: &SessionId) -> StoreResult<Option<Party>> {
        Ok(self
            .deleted_session(&key(id.as_str()))
            .await?
            .map(|deleted| deleted.party))
    }

    pub(super) async fn sweep_deleted_sessions(&self) -> StoreResult<()> {
        for key in self.store.record_keys(DELETED_SESSION).await? {
            let deleted = self.deleted_session(&key).await?;
            if deleted.is_some_and(|deleted| clock::now().since(deleted.at) > REMEMBERED_FOR) {
                self.store.remove_record(DELETED_SESSION, &key).await?;
            }
        }
        Ok(())
    }

    async fn deleted_session(&self, key: &str) -> StoreResult<Option<DeletedSession>> {
        let json = self.store.record(DELETED_SESSION, key).await?;
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
    }
}
