//! Records which call received a result, so that one approval is never acted on twice.

use std::time::Duration;

use crate::core::records::{self, ForQuestion, Kind, Lifetime, Owner};
use crate::core::{ApiResult, Caller, errors};
use crate::store::{
    EventBody, Question, QuestionId, QuestionQuery, Refusal, SessionId, StoreError, StoreResult,
};
use crate::util::clock;

const RETRY_DELAY: Duration = Duration::from_secs(1);

/// For this long after a joined question's delivery, other callers get its result as a duplicate.
const JOIN_KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3_600);

/// Marks a question that a second call has joined: one that may not be the call that asked it.
pub(super) const JOINED: Kind<ForQuestion<()>> = Kind::new(
    "joined",
    Lifetime::WithOwner(|ForQuestion(id, ())| Owner::question(id, needs_join_mark)),
);

fn needs_join_mark(question: &Question) -> bool {
    let settlement = question.settlement.as_ref();
    let delivered_at = settlement.and_then(|settlement| settlement.delivered_at);
    delivered_at.is_none_or(|at| clock::now().since(at) <= JOIN_KEPT_FOR)
}

/// Names one call of a tool. It stays the same when a request of that call is sent again.
pub(crate) type CallId = str;

#[derive(PartialEq)]
pub(crate) enum Delivery {
    /// The call may act on the result.
    First,
    /// Several calls waited for the question, and another received the result first.
    Duplicate,
}

/// Records that a call has a question's result. The caller has read that question already.
pub(crate) async fn deliver(
    caller: &Caller,
    session_id: &SessionId,
    id: &QuestionId,
    call_id: &CallId,
) -> Delivery {
    if is_first_receiver(caller, session_id, id, call_id).await {
        return Delivery::First;
    }
    // If nobody joined, this is the asker reading its own result again. If the store cannot say,
    // or the question has just been deleted, somebody else may have the result.
    let nobody_joined = matches!(is_joined(caller, id).await, Ok(false));
    let still_exists = matches!(caller.find_question(id).await, Ok(Some(_)));
    if nobody_joined && still_exists {
        Delivery::First
    } else {
        Delivery::Duplicate
    }
}

/// Like [`deliver`], for a client that confirms a result in a request of its own.
pub(crate) async fn confirm(
    caller: &Caller,
    id: &QuestionId,
    call_id: &CallId,
) -> ApiResult<Delivery> {
    let question = caller.question(id).await?;
    if question.settlement.is_none() {
        return Err(errors::no_result_yet());
    }
    Ok(deliver(caller, &question.session_id, id, call_id).await)
}

/// Records that a call found the question in some other way than by its id, and so may not be its
/// asker.
pub(crate) async fn mark_joined(caller: &Caller, id: &QuestionId) -> StoreResult<()> {
    if is_joined(caller, id).await? {
        return Ok(());
    }
    let key = records::key(id.as_str());
    let mark = ForQuestion(id.clone(), ());
    caller.records().put(&JOINED, &key, mark).await
}

async fn is_joined(caller: &Caller, id: &QuestionId) -> StoreResult<bool> {
    let key = records::key(id.as_str());
    Ok(caller.records().get(&JOINED, &key).await?.is_some())
}

async fn is_first_receiver(
    caller: &Caller,
    session_id: &SessionId,
    id: &QuestionId,
    call_id: &CallId,
) -> bool {
    if let Some(first) = caller.unstored_deliveries().lock().get(id) {
        return first == call_id;
    }
    let marked = mark_delivered(caller, session_id, id, call_id).await;
    if matches!(marked, Ok(true)) {
        return true;
    }
    if let Ok(Some(question)) = caller.find_question(id).await
        && let Some(settlement) = question.settlement
        && settlement.delivered_at.is_some()
    {
        return settlement.delivered_to.as_deref() == Some(call_id);
    }
    let Err(error @ StoreError::Unavailable(_)) = marked else {
        return false;
    };
    tracing::warn!("cannot yet mark question {id} as delivered: {error}");
    mark_in_memory(caller, session_id, id, call_id)
}

/// A store that cannot be written must not hold a result back. So the mark is kept in memory, and
/// a task stores it when it can. Returns whether this call was the first to mark it.
fn mark_in_memory(
    caller: &Caller,
    session_id: &SessionId,
    id: &QuestionId,
    call_id: &CallId,
) -> bool {
    let mut unstored = caller.unstored_deliveries().lock();
    if let Some(first) = unstored.get(id) {
        return first == call_id;
    }
    unstored.insert(id.clone(), call_id.into());
    let task = store_mark(
        caller.clone(),
        session_id.clone(),
        id.clone(),
        call_id.into(),
    );
    caller.spawn("delivery mark", task);
    true
}

async fn store_mark(caller: Caller, session_id: SessionId, id: QuestionId, call_id: String) {
    while let Err(StoreError::Unavailable(_)) =
        mark_delivered(&caller, &session_id, &id, &call_id).await
    {
        tokio::time::sleep(RETRY_DELAY).await;
    }
    caller.unstored_deliveries().lock().remove(&id);
}

/// Returns whether this call was the first to mark it.
pub(super) async fn mark_delivered(
    caller: &Caller,
    session_id: &SessionId,
    id: &QuestionId,
    call_id: &CallId,
) -> StoreResult<bool> {
    let event = EventBody::delivered_to(id.clone(), Some(call_id.into()));
    match caller.append(session_id, event).await {
        Ok(()) => Ok(true),
        Err(StoreError::Refused(Refusal::AlreadyDelivered)) => Ok(false),
        Err(error) => Err(error),
    }
}

/// The session's newest question whose result no agent has. It may still be pending.
/// With a `fingerprint`, only questions with that input count.
pub(crate) async fn latest_undelivered(
    caller: &Caller,
    session_id: &SessionId,
    fingerprint: Option<String>,
) -> StoreResult<Option<Question>> {
    // Copied before the read, so that a mark on its way to the store is seen in one of the two.
    let unstored = caller.unstored_deliveries().lock().clone();
    let query = QuestionQuery {
        fingerprint,
        undelivered: true,
        newest_first: true,
        limit: unstored.len() + 1,
        ..QuestionQuery::in_session(session_id)
    };
    let mut questions = caller.questions(&query).await?.into_iter();
    Ok(questions.find(|question| !unstored.contains_key(question.id())))
}
