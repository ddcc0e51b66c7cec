//! Asks a question, or finds the same question asked before.

use std::time::Duration;

use ask_user_shared::{Approval, AskOptions, Asker, Form, Prompt};
use serde_json::json;

use super::agent_files::CopiedFile;
use super::audience::Requirement;
use super::create::{Creation, Place, create};
use super::delivery::{self, CallId};
use crate::core::{ApiResult, Caller, QuestionKind, errors};
use crate::reviews::opening::NewReview;
use crate::store::{Question, QuestionId, QuestionQuery, SessionId};
use crate::util::{clock, secret};

/// For this long after a question ends, asking it again returns its undelivered result.
const REPLAY_WINDOW: Duration = Duration::from_secs(3_600);

pub(crate) struct NewQuestion {
    pub session_id: SessionId,
    pub kind: QuestionKind<Box<NewReview>, Approval>,
    pub form: Form,
    pub timeout: Option<Duration>,
    pub asker: Asker,
    pub options: AskOptions,
    /// A hash of the input, without the options.
    pub input_hash: String,
    /// The hash that the first release gave the same input, if that is another one.
    pub released_hash: Option<String>,
    /// Present if it is relayed from the agent's terminal.
    pub prompt: Option<Box<Prompt>>,
    /// The pictures and attachments from the agent's workspace.
    pub files: Vec<CopiedFile>,
}

impl NewQuestion {
    /// Two calls with the same fingerprint ask the same question.
    pub(super) fn fingerprint(&self) -> String {
        match &self.options.key {
            Some(key) => secret::hash(json!(["key", key]).to_string()),
            None => self.input_hash.clone(),
        }
    }
}

pub(crate) enum AskOutcome {
    /// The question to wait for: a new one, or the one with the same input or key.
    Found(QuestionId),
    /// The same question has ended, and no agent had received its result.
    Replayed(Box<Question>),
}

/// With `deliver_to`, a replayed result is marked as delivered to that call at once, so that any
/// other call with the same input asks a new question.
pub(crate) async fn ask(
    caller: &Caller,
    mut new: NewQuestion,
    deliver_to: Option<&CallId>,
) -> ApiResult<AskOutcome> {
    let requirement = Requirement::of(caller, &new)?;
    if !requirement.is_empty() {
        // An answer from other people, or from fewer, is no answer to this.
        new.input_hash = secret::hash(json!([new.input_hash, requirement]).to_string());
        new.released_hash = None;
    }
    let (conversation_id, conversation) = caller.conversation(&new.session_id).await?;
    let place = Place::new(caller, &new, conversation_id, conversation);
    let earlier = match new.options.key {
        Some(_) => find_by_key(caller, &new, &place).await?,
        None => find_repeat(caller, &new, place.session_id(), deliver_to).await?,
    };
    if let Some(earlier) = earlier {
        return Ok(earlier);
    }
    let other = match create(caller, &new, &requirement, &place).await? {
        Creation::Created(id) => return Ok(AskOutcome::Found(id)),
        Creation::BlockedBy(pending) => Some(pending),
        Creation::KeyIsTaken => None,
    };
    // A call with the same key or input may have stored it since the search above.
    if new.options.key.is_some()
        && let Some(earlier) = find_by_key(caller, &new, &place).await?
    {
        return Ok(earlier);
    }
    let pending = other.ok_or_else(errors::still_active)?;
    if caller.question(&pending).await?.asked.fingerprint != new.fingerprint() {
        return Err(errors::pending_exists(pending));
    }
    delivery::mark_joined(caller, &pending).await?;
    Ok(AskOutcome::Found(pending))
}

/// A key means the same question whether or not it is asked with blocking, so both places count.
async fn find_by_key(
    caller: &Caller,
    new: &NewQuestion,
    place: &Place,
) -> ApiResult<Option<AskOutcome>> {
    for session_id in [&place.conversation_id, &place.child_id] {
        let query = QuestionQuery {
            fingerprint: Some(new.fingerprint()),
            limit: 1,
            ..QuestionQuery::in_session(session_id)
        };
        let Some(earlier) = caller.questions(&query).await?.pop() else {
            continue;
        };
        if earlier.asked.input_hash.as_ref() != Some(&new.input_hash) {
            return Err(errors::key_reused(earlier.id().clone()));
        }
        delivery::mark_joined(caller, earlier.id()).await?;
        return Ok(Some(AskOutcome::Found(earlier.id().clone())));
    }
    Ok(None)
}

async fn find_repeat(
    caller: &Caller,
    new: &NewQuestion,
    session_id: &SessionId,
    deliver_to: Option<&CallId>,
) -> ApiResult<Option<AskOutcome>> {
    let mut earlier =
        delivery::latest_undelivered(caller, session_id, Some(new.fingerprint())).await?;
    if earlier.is_none() && new.released_hash.is_some() {
        earlier =
            delivery::latest_undelivered(caller, session_id, new.released_hash.clone()).await?;
    }
    let Some(earlier) = earlier else {
        return Ok(None);
    };
    let ended_at = earlier.settlement.as_ref().map(|settlement| settlement.at);
    if ended_at.is_some_and(|at| clock::now().since(at) > REPLAY_WINDOW) {
        return Ok(None);
    }
    delivery::mark_joined(caller, earlier.id()).await?;
    if ended_at.is_none() {
        return Ok(Some(AskOutcome::Found(earlier.id().clone())));
    }
    if let Some(call_id) = deliver_to
        && !delivery::mark_delivered(caller, &earlier.session_id, earlier.id(), call_id).await?
    {
        return Ok(None);
    }
    Ok(Some(AskOutcome::Replayed(Box::new(earlier))))
}
