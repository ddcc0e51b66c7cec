//! Remembers the agent and the owner of a deleted session.
//!
//! A tab that is still open can write to a deleted session. That message must reach the same
//! agent, and be seen by the same people, as before the deletion.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::records::{self, Json, Kind, Lifetime, Records};
use crate::store::{Party, Session, SessionId, StoreResult, Timestamp};
use crate::util::clock;

/// Three times as long as a sign-in lasts.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 3_600);

/// Stored under the hash of the session's id. It holds no id and no content.
#[derive(Serialize, Deserialize)]
pub(super) struct DeletedSession {
    at: Timestamp,
    party: Party,
}

impl Json for DeletedSession {}

pub(super) const DELETED_SESSION: Kind<DeletedSession> = Kind::new(
    "deleted-session",
    Lifetime::Until(|deleted| deleted.at.plus(KEPT_FOR)),
);

/// Call this before deleting the sessions.
pub(super) async fn remember(records: &Records, sessions: &[Session]) -> StoreResult<()> {
    for session in sessions {
        // No agent reads messages in a child session, so there only an owner matters. Hooks make
        // one for each prompt, and a record for each would undo much of a prune.
        let is_ownerless_child = session.parent.is_some() && session.party.owner.is_none();
        if session.party.is_default() || is_ownerless_child {
            continue;
        }
        let deleted = DeletedSession {
            at: clock::now(),
            party: session.party.clone(),
        };
        let key = records::key(session.session_id.as_str());
        records.put(&DELETED_SESSION, &key, deleted).await?;
    }
    Ok(())
}

/// The session's agent and owner when it was last deleted.
pub(super) async fn party(records: &Records, id: &SessionId) -> StoreResult<Option<Party>> {
    let key = records::key(id.as_str());
    let deleted = records.get(&DELETED_SESSION, &key).await?;
    Ok(deleted.map(|deleted| deleted.party))
}
