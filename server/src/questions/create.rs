//! Stores a new question: in its conversation if it blocks, and otherwise in a child session.

use ask_user_shared::Asked;
use serde_json::json;
use uuid::Uuid;

use super::ask::NewQuestion;
use super::audience::Requirement;
use super::beside::store_beside;
use super::{departed, follow_up, viewed_marks};
use crate::core::{ApiResult, Caller, QuestionKind, errors};
use crate::reviews::opening;
use crate::sessions::rate::{self, RATE_WINDOW};
use crate::sessions::summary;
use crate::store::{
    EventBody, QuestionId, QuestionQuery, Refusal, Session, SessionId, StoreError, StoreResult,
};
use crate::util::{clock, secret};

/// Where a question is asked.
pub(super) struct Place {
    /// The session in which the person and the agent talk.
    pub conversation_id: SessionId,
    /// Its state, unless this question is the first thing in it.
    conversation: Option<Session>,
    /// The child session that the question has if it does not block. The same question always gets
    /// the same one, so a repeated call finds it there.
    pub child_id: SessionId,
    is_blocking: bool,
}

impl Place {
    pub fn new(
        caller: &Caller,
        new: &NewQuestion,
        conversation_id: SessionId,
        conversation: Option<Session>,
    ) -> Self {
        let name = json!([caller.party(), conversation_id, new.fingerprint()]).to_string();
        let hash = secret::hash(name);
        let bits = u128::from_str_radix(&hash[..32], 16).unwrap_or_default();
        Self {
            conversation_id,
            conversation,
            child_id: SessionId::from_uuid(bits),
            is_blocking: new.options.is_blocking(),
        }
    }

    /// The session whose log gets the question.
    pub fn session_id(&self) -> &SessionId {
        if self.is_blocking {
            &self.conversation_id
        } else {
            &self.child_id
        }
    }
}

pub(super) enum Creation {
    Created(QuestionId),
    /// The session has this pending question.
    BlockedBy(QuestionId),
    /// Another call has just stored a question with the same key.
    KeyIsTaken,
}

pub(super) async fn create(
    caller: &Caller,
    new: &NewQuestion,
    requirement: &Requirement,
    place: &Place,
) -> ApiResult<Creation> {
    let pending = place
        .conversation
        .as_ref()
        .and_then(|session| session.pending.clone());
    if place.is_blocking
        && let Some(pending) = pending
    {
        return Ok(Creation::BlockedBy(pending));
    }
    check_rate(caller, place).await?;
    let mut asked = describe(caller, new, place).await?;
    requirement.apply(caller, &mut asked).await?;
    if asked.audience.is_empty() {
        departed::check(caller, &asked.party()).await?;
    }
    opening::link_to_previous(caller, &mut asked, &place.conversation_id).await?;
    let id = asked.question_id.clone();
    if !place.is_blocking {
        queue_in_parent(caller, place, &mut asked).await?;
    }
    let follows = follow_up::link(caller, &place.conversation_id, &mut asked).await?;
    viewed_marks::carry_over(caller, &asked).await?;
    let stored = append(caller, new, place.session_id(), asked);
    let stored = store_beside(caller, &id, new, stored).await;
    match stored {
        Ok(()) => {
            if let Some(earlier) = follows {
                follow_up::close(caller, &place.conversation_id, earlier).await;
            }
            Ok(Creation::Created(id))
        }
        Err(StoreError::Refused(Refusal::PendingExists(pending))) => {
            Ok(Creation::BlockedBy(pending))
        }
        Err(StoreError::Refused(Refusal::AlreadySent)) => Ok(Creation::KeyIsTaken),
        Err(error) => Err(error.into()),
    }
}

/// The question as the log is to store it.
async fn describe(caller: &Caller, new: &NewQuestion, place: &Place) -> ApiResult<Asked> {
    // Version 7 ids rise, which keeps questions of the same millisecond in order.
    let id = QuestionId::from_uuid(Uuid::now_v7().as_u128());
    let mut asked = Asked::new(id, new.form.clone(), secret::generate()?, new.fingerprint());
    asked.asker = new.asker.clone();
    asked.prompt = new.prompt.clone();
    asked.attachments = new.files.iter().map(|file| file.info.clone()).collect();
    if new.options.task.is_some() {
        asked.asker.task = new.options.task.clone();
    }
    if new.options.key.is_some() {
        asked.key = new.options.key.clone();
        asked.input_hash = Some(new.input_hash.clone());
    }
    // A question has the same agent and owner as its conversation.
    match &place.conversation {
        Some(session) => {
            asked.set_party(session.party.clone());
            summary::keep_task(caller, session, &mut asked.asker).await?;
        }
        None => asked.set_party(caller.party_for_new_session(&place.conversation_id).await?),
    }
    match &new.kind {
        QuestionKind::Form => {}
        QuestionKind::QuestionList => asked.is_question_list = true,
        QuestionKind::Approval(approval) => asked.approval = Some(Box::new(approval.clone())),
        QuestionKind::Review(new) => asked.review = Some(Box::new(new.review.clone())),
    }
    Ok(asked)
}

/// Names the question in its parent's log. That comes first, so no question is missing from there.
async fn queue_in_parent(caller: &Caller, place: &Place, asked: &mut Asked) -> ApiResult<()> {
    let parent = &place.conversation_id;
    caller.open_session(parent, asked.asker.clone()).await?;
    asked.parent_session_id = Some(parent.clone());
    let queued = EventBody::queued(
        asked.question_id.clone(),
        place.child_id.clone(),
        asked.asker.clone(),
    );
    Ok(caller.append(parent, queued).await?)
}

async fn append(
    caller: &Caller,
    new: &NewQuestion,
    session_id: &SessionId,
    mut asked: Asked,
) -> StoreResult<()> {
    let now = clock::now();
    asked.expires_at = new.timeout.map(|timeout| now.plus(timeout));
    let events = vec![EventBody::Asked(Box::new(asked))];
    caller.append_all(session_id, now, events).await
}

/// Counts in the store, so the limit holds across restarts and needs no memory for each session.
async fn check_rate(caller: &Caller, place: &Place) -> ApiResult<()> {
    const WHAT: &str = "new questions";
    let Some(conversation) = &place.conversation else {
        return Ok(());
    };
    if !place.is_blocking {
        let is_queued = |body: &EventBody| matches!(body, EventBody::Queued(_));
        return rate::check(caller, conversation, WHAT, is_queued).await;
    }
    let limit = caller.max_asks_per_minute();
    let window_start = clock::now().minus(RATE_WINDOW);
    let recent = QuestionQuery {
        created_from: Some(window_start),
        limit: 1,
        ..QuestionQuery::in_session(&place.conversation_id)
    };
    if limit == 0 || caller.count_questions(&recent).await? < u64::from(limit) {
        return Ok(());
    }
    let seconds = match caller.questions(&recent).await?.pop() {
        Some(oldest) => rate::seconds_until_outside(oldest.created_at, window_start),
        None => RATE_WINDOW.as_secs(),
    };
    Err(errors::rate_limited(WHAT, limit, seconds))
}
