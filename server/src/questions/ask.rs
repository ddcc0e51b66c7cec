//! Stores a new question, or finds the same question asked before.

use std::time::Duration;

use ask_user_shared::{Asked, Asker, Form};
use uuid::Uuid;

use super::delivery::{self, CallId};
use crate::core::{ApiResult, Caller, QuestionKind, errors};
use crate::reviews::opening::{self, NewReview};
use crate::store::{
    EventBody, Party, Question, QuestionId, QuestionQuery, Refusal, SessionId, StoreError,
    StoreResult,
};
use crate::util::{clock, secret};

/// For this long after a question ends, asking it again returns its undelivered result.
const REPLAY_WINDOW: Duration = Duration::from_secs(3_600);

const RATE_WINDOW: Duration = Duration::from_secs(60);

pub(crate) struct NewQuestion {
    pub session_id: SessionId,
    pub kind: QuestionKind<Box<NewReview>>,
    pub form: Form,
    pub timeout: Option<Duration>,
    pub asker: Asker,
    /// A hash of the input. Two calls with the same one ask the same question.
    pub fingerprint: String,
}

pub(crate) enum AskOutcome {
    /// The question to wait for: a new one, or the pending one with the same input.
    Pending(QuestionId),
    /// The same question has ended, and no agent had received its result.
    Replayed(Box<Question>),
}

enum Creation {
    Created(QuestionId),
    /// Another call stored this pending question in the session first.
    LostTo(QuestionId),
}

/// With `deliver_to`, a replayed result is marked as delivered to that call at once, so that any
/// other call with the same input asks a new question.
pub(crate) async fn ask(
    caller: &Caller,
    new: NewQuestion,
    deliver_to: Option<&CallId>,
) -> ApiResult<AskOutcome> {
    if let Some(earlier) = find_repeat(caller, &new, deliver_to).await? {
        return Ok(earlier);
    }
    let session = caller.session(&new.session_id).await?;
    // A question has the same agent and owner as its session.
    let party = match &session {
        Some(session) => session.party.clone(),
        None => caller.party_for_new_session(&new.session_id).await?,
    };
    let pending = match session.and_then(|session| session.pending) {
        Some(pending) => pending,
        None => match create(caller, &new, party).await? {
            Creation::Created(id) => return Ok(AskOutcome::Pending(id)),
            Creation::LostTo(pending) => pending,
        },
    };
    // A call with the same input may have stored it since the search above.
    if caller.question(&pending).await?.asked.fingerprint != new.fingerprint {
        return Err(errors::pending_exists(pending));
    }
    delivery::mark_joined(caller, &pending).await?;
    Ok(AskOutcome::Pending(pending))
}

async fn find_repeat(
    caller: &Caller,
    new: &NewQuestion,
    deliver_to: Option<&CallId>,
) -> ApiResult<Option<AskOutcome>> {
    let fingerprint = Some(new.fingerprint.clone());
    let earlier = delivery::latest_undelivered(caller, &new.session_id, fingerprint).await?;
    let Some(earlier) = earlier else {
        return Ok(None);
    };
    let ended_at = earlier.settlement.as_ref().map(|settlement| settlement.at);
    if ended_at.is_some_and(|at| clock::now().since(at) > REPLAY_WINDOW) {
        return Ok(None);
    }
    delivery::mark_joined(caller, earlier.id()).await?;
    if ended_at.is_none() {
        return Ok(Some(AskOutcome::Pending(earlier.id().clone())));
    }
    if let Some(call_id) = deliver_to
        && !delivery::mark_delivered(caller, &earlier.session_id, earlier.id(), call_id).await?
    {
        return Ok(None);
    }
    Ok(Some(AskOutcome::Replayed(Box::new(earlier))))
}

async fn create(caller: &Caller, new: &NewQuestion, party: Party) -> ApiResult<Creation> {
    check_rate(caller, &new.session_id).await?;
    // Version 7 ids rise, which keeps questions of the same millisecond in order.
    let id = QuestionId::from_uuid(Uuid::now_v7().as_u128());
    let answer_token = secret::generate()?;
    let mut asked = Asked::new(
        id.clone(),
        new.form.clone(),
        answer_token,
        new.fingerprint.clone(),
    );
    asked.asker = new.asker.clone();
    asked.set_party(party);
    let stored = match &new.kind {
        QuestionKind::Form => append(caller, new, asked).await,
        QuestionKind::QuestionList => {
            asked.is_question_list = true;
            append(caller, new, asked).await
        }
        QuestionKind::Review(review) => {
            let linked = opening::link_to_previous(caller, review, &asked).await?;
            asked.review = Some(Box::new(linked));
            opening::store_texts_before(caller, &id, review, append(caller, new, asked)).await
        }
    };
    match stored {
        Ok(()) => Ok(Creation::Created(id)),
        Err(StoreError::Refused(Refusal::PendingExists(pending))) => Ok(Creation::LostTo(pending)),
        Err(error) => Err(error.into()),
    }
}

async fn append(caller: &Caller, new: &NewQuestion, mut asked: Asked) -> StoreResult<()> {
    let now = clock::now();
    asked.expires_at = new.timeout.map(|timeout| now.plus(timeout));
    let events = vec![EventBody::Asked(Box::new(asked))];
    caller.append_all(&new.session_id, now, events).await
}

/// Counts in the store, so the limit holds across restarts and needs no memory for each session.
async fn check_rate(caller: &Caller, session_id: &SessionId) -> ApiResult<()> {
    let limit = caller.max_asks_per_minute();
    let window_start = clock::now().minus(RATE_WINDOW);
    let recent = QuestionQuery {
        session_id: Some(session_id.clone()),
        created_from: Some(window_start),
        limit: 1,
        ..QuestionQuery::default()
    };
    if limit == 0 || caller.count_questions(&recent).await? < u64::from(limit) {
        return Ok(());
    }
    let wait = match caller.questions(&recent).await?.pop() {
        Some(oldest) => oldest.created_at.since(window_start),
        None => RATE_WINDOW,
    };
    let seconds = (wait.as_secs() + 1).min(RATE_WINDOW.as_secs());
    Err(errors::rate_limited(limit, seconds))
}
