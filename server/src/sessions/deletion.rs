//! Deleting sessions, with everything that they kept beside their logs.

use std::collections::HashSet;
use std::time::Duration;

use ask_user_shared::Reply;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::reviews::is_unwritten;
use super::scratch::key;
use super::unstoppable::unstoppable;
use super::{Service, ServiceResult, errors};
use crate::store::kinds::{DELETION, SHARED};
use crate::store::{
    Question, QuestionId, QuestionQuery, Session, SessionId, SessionQuery, Status, StoreError,
    StoreResult, Timestamp,
};
use crate::util::clock;

/// A note this old is of a process that died.
const TAKES_AT_MOST: Duration = Duration::from_secs(3_600);

/// Stored before the sessions go, since afterwards nothing else leads to their records.
#[derive(Serialize, Deserialize)]
struct Note {
    at: Timestamp,
    sessions: Vec<SessionId>,
    reviews: Vec<QuestionId>,
}

/// What a prune did, in sessions.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pruned {
    pub deleted: u64,
    /// Old enough, but waiting for an answer.
    pub kept_pending: usize,
    /// Old enough, but with an answer or a message that no agent has yet, or accepted content that is not written.
    pub kept_undelivered: usize,
}

impl Service {
    /// Deleting one that does not exist succeeds.
    pub async fn delete_session(&self, id: &SessionId) -> ServiceResult<()> {
        let Some(session) = self.session(id).await? else {
            return Ok(());
        };
        if session.pending.is_some() || self.delete(vec![session], Some(id.clone())).await? == 0 {
            return Err(errors::still_active());
        }
        Ok(())
    }

    /// Deletes anybody's sessions in which nothing has happened for `age`.
    pub async fn prune(&self, age: Duration, even_undelivered: bool) -> ServiceResult<Pruned> {
        let last = clock::now().minus(age);
        let mut sessions = self.store.sessions(&SessionQuery::all()).await?;
        sessions.retain(|session| session.updated_at <= last);
        let is_awaited = |question: &Question| {
            let awaits_write = question.asked.review.is_some()
                && question.reply().is_some_and(Reply::accepts)
                && is_unwritten(question);
            (awaits_write || !question.phase().is_delivered()).then(|| question.session_id.clone())
        };
        let kept_pending = sessions
            .extract_if(.., |session| session.pending.is_some())
            .count();
        let mut kept_undelivered = 0;
        // This reads every answer, so only when it can make a difference.
        if !even_undelivered && !sessions.is_empty() {
            let answered = QuestionQuery {
                status: Some(Status::Answered),
                ..QuestionQuery::default()
            };
            let awaited: HashSet<SessionId> =
                self.each(answered, is_awaited).await?.into_iter().collect();
            let must_stay = |session: &mut Session| {
                awaited.contains(&session.session_id) || !session.unread.is_empty()
            };
            kept_undelivered = sessions.extract_if(.., must_stay).count();
        }
        Ok(Pruned {
            deleted: self.delete(sessions, None).await?,
            kept_pending,
            kept_undelivered,
        })
    }

    /// `only` is the one session, if there is just one.
    async fn delete(&self, sessions: Vec<Session>, only: Option<SessionId>) -> StoreResult<u64> {
        if sessions.is_empty() {
            return Ok(0);
        }
        let service = self.clone();
        let work = async move {
            let ids: HashSet<SessionId> = sessions
                .iter()
                .map(|session| session.session_id.clone())
                .collect();
            let review = |question: &Question| {
                (question.asked.review.is_some() && ids.contains(&question.session_id))
                    .then(|| question.id().clone())
            };
            let reviews = service
                .each(
                    QuestionQuery {
                        session_id: only,
                        ..QuestionQuery::default()
                    },
                    review,
                )
                .await?;
            let (key, note) = (
                Uuid::now_v7().to_string(),
                Note {
                    at: clock::now(),
                    sessions: ids.into_iter().collect(),
                    reviews,
                },
            );
            // Without room for these records it must still go on: this is how room is made.
            let _ = service
                .store
                .put_record(
                    DELETION,
                    &key,
                    serde_json::to_vec(&note).map_err(StoreError::unavailable)?,
                )
                .await;
            let _ = service.remember_deleted(&sessions).await;
            let deleted = service.store.delete_sessions(sessions).await?;
            service.clear_up(&key, note).await?;
            service.sweep().await.map(|()| deleted)
        };
        unstoppable(work).await
    }

    pub(super) async fn finish_deletions(&self) -> StoreResult<()> {
        for key in self.store.record_keys(DELETION).await? {
            let note = self
                .store
                .record(DELETION, &key)
                .await?
                .and_then(|json| serde_json::from_slice::<Note>(&json).ok());
            if let Some(note) = note.filter(|note| clock::now().since(note.at) > TAKES_AT_MOST) {
                self.clear_up(&key, note).await?;
            }
        }
        Ok(())
    }

    /// Removes the records of those in the note that are really gone.
    async fn clear_up(&self, note_key: &str, note: Note) -> StoreResult<()> {
        let marks: HashSet<String> = self.store.record_keys(SHARED).await?.into_iter().collect();
        for id in note.sessions {
            let key = key(id.as_str());
            if marks.contains(&key) && self.store.session(&id).await?.is_none() {
                self.store.remove_record(SHARED, &key).await?;
            }
        }
        let mut gone = Vec::new();
        for id in note.reviews {
            if self.store.question(&id).await?.is_none() {
                gone.push(id);
            }
        }
        self.remove_reviews(&gone).await?;
        self.remove_orphaned_files().await?;
        self.store.remove_record(DELETION, note_key).await.map(drop)
    }
}
