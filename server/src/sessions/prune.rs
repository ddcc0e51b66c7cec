//! Deletes old sessions, for the operator.

use std::collections::HashSet;
use std::mem;
use std::time::Duration;

use ask_user_shared::{Reply, Written};
use serde::{Deserialize, Serialize};

use crate::audit;
use crate::core::Core;
use crate::core::records::sweep;
use crate::store::{
    Question, QuestionQuery, Session, SessionId, SessionQuery, Status, StoreResult, Timestamp,
};
use crate::util::clock;

/// The file store deletes about this many sessions at a time, which bounds a prune's memory. Each
/// deletion rewrites its journal, so they are not fewer.
const SESSIONS_PER_DELETION: usize = 50_000;

/// What a prune did, in sessions.
#[derive(Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pruned {
    pub deleted: u64,
    /// Old enough, but waiting for an answer.
    pub kept_pending: usize,
    /// Old enough, but with an answer or a message that no agent has yet, or accepted content that
    /// is not written.
    pub kept_undelivered: usize,
    /// How many rows were removed that the audit had kept of sessions deleted earlier, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted_audit_rows: Option<u64>,
}

/// Deletes anybody's sessions in which nothing has happened for `age`, and the audit's rows of that
/// age.
pub(crate) async fn prune(
    core: &Core,
    age: Duration,
    include_undelivered: bool,
) -> StoreResult<Pruned> {
    let cutoff = clock::now().minus(age);
    let mut pruned = delete_old_sessions(core, cutoff, include_undelivered).await?;
    let audit_rows = audit::prune(core, cutoff).await?;
    pruned.deleted_audit_rows = (audit_rows > 0).then_some(audit_rows);
    sweep::sweep(core).await?;
    sweep::remove_orphans(core).await?;
    Ok(pruned)
}

async fn delete_old_sessions(
    core: &Core,
    cutoff: Timestamp,
    include_undelivered: bool,
) -> StoreResult<Pruned> {
    let mut pruned = Pruned::default();
    let mut query = updated_up_to(cutoff);
    // A database cannot select the questions that have files, so each batch would read them all.
    let batch_size = if core.store.is_shared() {
        usize::MAX
    } else {
        SESSIONS_PER_DELETION
    };
    let mut batch = Vec::new();
    loop {
        let mut page = core.store.sessions(&query).await?;
        let has_more = query.advance_past(&page);
        page.retain(|session| session.updated_at <= cutoff);
        batch.append(&mut page);
        if !has_more || batch.len() >= batch_size {
            let sessions = mem::take(&mut batch);
            delete_unneeded(core, sessions, include_undelivered, &mut pruned).await?;
        }
        if !has_more {
            return Ok(pruned);
        }
    }
}

/// Deletes those of the sessions that nobody still needs, and counts each in `pruned`.
async fn delete_unneeded(
    core: &Core,
    sessions: Vec<Session>,
    include_undelivered: bool,
    pruned: &mut Pruned,
) -> StoreResult<()> {
    if sessions.is_empty() {
        return Ok(());
    }
    // These are read after the sessions, so they cover one that was imported a moment ago.
    // In this order, a question that is answered between the two reads is found by the first.
    let waiting = with_pending_questions(core).await?;
    let mut undelivered = HashSet::new();
    if !include_undelivered {
        undelivered = with_undelivered_answers(core).await?;
    }
    let mut unneeded = Vec::new();
    for session in sessions {
        let has_unread = !include_undelivered && !session.unread.is_empty();
        if session.pending.is_some() || waiting.contains(&session.session_id) {
            pruned.kept_pending += 1;
        } else if has_unread || undelivered.contains(&session.session_id) {
            pruned.kept_undelivered += 1;
        } else {
            unneeded.push(session);
        }
    }
    pruned.deleted += core.delete_sessions(unneeded).await?;
    Ok(())
}

/// Sessions are listed newest first, so this starts just after the cutoff, at the least id.
fn updated_up_to(cutoff: Timestamp) -> SessionQuery {
    let start = cutoff.plus(Duration::from_millis(1));
    SessionQuery {
        after: "\0".parse().ok().map(|least_id| (start, least_id)),
        ..SessionQuery::in_large_pages()
    }
}

/// The sessions that have a pending question, and their parents.
async fn with_pending_questions(core: &Core) -> StoreResult<HashSet<SessionId>> {
    let query = SessionQuery {
        waiting: Some(true),
        ..SessionQuery::all()
    };
    let mut ids = HashSet::new();
    for session in core.store.sessions(&query).await? {
        ids.insert(session.session_id);
        ids.extend(session.parent);
    }
    Ok(ids)
}

/// The sessions that have an answer which an agent still needs, and their parents.
async fn with_undelivered_answers(core: &Core) -> StoreResult<HashSet<SessionId>> {
    let pick = |question: &Question| {
        let is_needed = !question.phase().is_delivered() || awaits_write(question);
        // No later agent can use the answer to a prompt.
        (is_needed && question.asked.prompt.is_none()).then(|| {
            [
                question.session_id.clone(),
                question.conversation_id().clone(),
            ]
        })
    };
    let undelivered = QuestionQuery {
        undelivered: true,
        ..QuestionQuery::default()
    };
    let mut ids = HashSet::new();
    for mut query in [undelivered, QuestionQuery::with_files()] {
        query.status = Some(Status::Answered);
        ids.extend(
            core.scan_questions(query, pick)
                .await?
                .into_iter()
                .flatten(),
        );
    }
    Ok(ids)
}

/// Whether this is an accepted review whose file has not been written.
fn awaits_write(question: &Question) -> bool {
    question.asked.writes_a_file()
        && question.reply().is_some_and(Reply::accepts)
        && matches!(question.written(), None | Some(Written::Failed { .. }))
}
