//! Deletes sessions together with their records.

use std::collections::HashSet;

use super::records::cleanup::CleanupNote;
use super::records::sweep;
use super::{ApiResult, Caller, Core, deleted_sessions, errors};
use crate::store::{
    Question, QuestionId, QuestionQuery, Session, SessionId, StoreResult, has_files,
};
use crate::util::unstoppable::unstoppable;

/// A session and its children, which the caller may delete as long as they do not change.
pub(crate) struct Deletion {
    core: Core,
    session: Session,
    children: Vec<Session>,
}

impl Caller {
    /// `None` if the session does not exist. Only the audit calls this, since it must keep its rows.
    pub async fn prepare_deletion(&self, id: &SessionId) -> ApiResult<Option<Deletion>> {
        let Some(session) = self.session(id).await? else {
            return Ok(None);
        };
        let children = self.core.unrestricted_caller().children(&session).await?;
        for session in children.iter().chain([&session]) {
            self.check_deletable(session).await?;
        }
        if session.pending.is_some() || children.iter().any(|child| child.pending.is_some()) {
            return Err(errors::still_active());
        }
        Ok(Some(Deletion {
            core: self.core.clone(),
            session,
            children,
        }))
    }
}

impl Deletion {
    /// Every question that would be erased, also those that the caller may not see.
    pub async fn question_ids(&self) -> StoreResult<Vec<QuestionId>> {
        let mut ids = Vec::new();
        for session in self.children.iter().chain([&self.session]) {
            let query = QuestionQuery::in_session(&session.session_id);
            let id_of = |question: &Question| Some(question.id().clone());
            ids.extend(self.core.scan_questions(query, id_of).await?);
        }
        Ok(ids)
    }

    /// One of those questions.
    pub async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        self.core.store.question(id).await
    }

    pub async fn run(self) -> ApiResult<()> {
        // The children go first. If one of them is kept, its parent is still there to show it.
        for sessions in [self.children, vec![self.session]] {
            let count = sessions.len() as u64;
            if self.core.delete_sessions(sessions).await? < count {
                return Err(errors::still_active());
            }
        }
        Ok(())
    }
}

impl Core {
    /// Returns how many were deleted. A session that has changed since it was read is kept.
    /// The work finishes even if this future is dropped.
    pub async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        if sessions.is_empty() {
            return Ok(0);
        }
        unstoppable(delete(self.clone(), sessions)).await
    }
}

async fn delete(core: Core, sessions: Vec<Session>) -> StoreResult<u64> {
    let ids = sessions.iter().map(|session| session.session_id.clone());
    let ids: Vec<SessionId> = ids.collect();
    let questions = questions_with_records(&core, &ids).await?;
    let note = CleanupNote::new(ids, questions);
    // These two writes may fail: deleting is how room is made on a full disk.
    let _ = note.store(&core.records).await;
    let _ = deleted_sessions::remember(&core.records, &sessions).await;
    let deleted = core.store.delete_sessions(sessions).await?;
    sweep::after_deletion(&core, note).await?;
    Ok(deleted)
}

/// The questions in these sessions that have texts or files stored beside them.
async fn questions_with_records(
    core: &Core,
    sessions: &[SessionId],
) -> StoreResult<Vec<QuestionId>> {
    let mut query = QuestionQuery::with_files();
    if let [only] = sessions {
        query.session_id = Some(only.clone());
    }
    let sessions: HashSet<&SessionId> = sessions.iter().collect();
    let pick = |question: &Question| {
        let is_wanted = has_files(&question.asked) && sessions.contains(&question.session_id);
        is_wanted.then(|| question.id().clone())
    };
    core.scan_questions(query, pick).await
}
