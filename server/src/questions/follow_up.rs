//! Asking back. A person ends a question with one of their own, and the agent's next question
//! follows it: it shows the exchange, and takes over the draft.

use std::borrow::Cow;

use ask_user_shared::{Asked, Exchange, Outcome, Presence, draft};
use serde::{Deserialize, Serialize};

use super::drafts;
use crate::core::records::{self, Json, Kind, Lifetime};
use crate::core::{ApiResult, Caller};
use crate::sessions::presence;
use crate::store::{EventBody, Question, QuestionId, SessionId, StoreResult};

/// A question shows no more earlier exchanges than this.
const MAX_EXCHANGES: usize = 10;

/// A conversation remembers no more questions than this for a follow-up.
const MAX_OPEN: usize = 20;

/// Under a conversation's key, the questions on which a person asked back and that have not been
/// asked again. Oldest first.
pub(super) const ASKED_BACK: Kind<AskedBack> = Kind::new("asked-back", Lifetime::WithOwnerInKey);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct AskedBack(Vec<Open>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Open {
    question_id: QuestionId,
    /// Whether only a question with the same subject follows it, and not whichever comes next.
    #[serde(rename = "needsSameTitle")]
    needs_same_subject: bool,
}

impl Json for AskedBack {}

pub(super) fn was_asked_back(question: &Question) -> bool {
    question
        .outcome()
        .and_then(Outcome::question_asked_back)
        .is_some()
}

/// Call this before the question is settled, since the agent may ask again at once.
pub(super) async fn open(caller: &Caller, question: &Question) -> StoreResult<()> {
    // An agent's next prompt is often about something else.
    let needs_same_subject = question.asked.prompt.is_some();
    remember(
        caller,
        question.conversation_id(),
        question.id(),
        needs_same_subject,
    )
    .await
}

/// If the person asked back on `question` and its agent has exited, lets `successor` ask it again.
pub(crate) async fn hand_over(caller: &Caller, question: &Question, successor: &SessionId) {
    let own = question.conversation_id();
    if was_asked_back(question)
        && own != successor
        && presence::of(caller, own, &question.asked.asker) == Presence::Gone
    {
        // At worst, the successor's question does not show the exchange.
        let _ = remember(caller, successor, question.id(), true).await;
    }
}

async fn remember(
    caller: &Caller,
    conversation: &SessionId,
    id: &QuestionId,
    needs_same_subject: bool,
) -> StoreResult<()> {
    edit(caller, conversation, |list| {
        list.retain(|open| open.question_id != *id);
        list.push(Open {
            question_id: id.clone(),
            needs_same_subject,
        });
        list.drain(..list.len().saturating_sub(MAX_OPEN));
    })
    .await
}

/// The question that a new one follows.
pub(super) struct Followed {
    id: QuestionId,
    has_same_subject: bool,
}

/// Records that a question now follows `earlier`. One with another subject may be about something
/// else, so `earlier` can then still be asked again.
pub(super) async fn close(caller: &Caller, conversation: &SessionId, earlier: Followed) {
    // The new question is stored already. At worst, the one after it shows the exchange too.
    let _ = if earlier.has_same_subject {
        let forget = |list: &mut Vec<Open>| list.retain(|open| open.question_id != earlier.id);
        edit(caller, conversation, forget).await
    } else {
        remember(caller, conversation, &earlier.id, true).await
    };
}

async fn edit(
    caller: &Caller,
    conversation: &SessionId,
    change: impl FnOnce(&mut Vec<Open>),
) -> StoreResult<()> {
    let key = records::key(conversation.as_str());
    let _guard = caller.lock_records().await;
    let mut list = caller
        .records()
        .get(&ASKED_BACK, &key)
        .await?
        .unwrap_or_default();
    change(&mut list.0);
    if list.0.is_empty() {
        return caller.records().remove(&ASKED_BACK, &key).await.map(drop);
    }
    caller.records().put(&ASKED_BACK, &key, list).await
}

/// Makes a new question follow the one that was asked back on, if there is one.
pub(super) async fn link(
    caller: &Caller,
    conversation: &SessionId,
    asked: &mut Asked,
) -> StoreResult<Option<Followed>> {
    let key = records::key(conversation.as_str());
    let Some(AskedBack(list)) = caller.records().get(&ASKED_BACK, &key).await? else {
        return Ok(None);
    };
    let has_same_subject = |earlier: &Question| draft::has_same_subject(&earlier.asked, asked);
    let mut candidates = Vec::new();
    for open in list {
        if let Some(earlier) = caller.find_question(&open.question_id).await?
            && may_be_followed(&earlier)
            && (has_same_subject(&earlier) || !(open.needs_same_subject || asked.prompt.is_some()))
        {
            candidates.push(earlier);
        }
    }
    let same = candidates.iter().find(|earlier| has_same_subject(earlier));
    let Some(earlier) = same.or(candidates.first()) else {
        return Ok(None);
    };
    asked.follows = Some(earlier.id().clone());
    let person = earlier
        .settlement
        .as_ref()
        .and_then(|end| end.by.as_deref());
    let typed = drafts::stored_controls(caller, earlier.id(), person).await?;
    let carried = draft::carry_over(&typed, &earlier.asked, asked);
    if !carried.is_empty() {
        drafts::store(caller, &asked.question_id, person, carried).await?;
    }
    Ok(Some(Followed {
        id: earlier.id().clone(),
        has_same_subject: same.is_some(),
    }))
}

/// An agent that did not block goes on asking other things until it has read the person's question.
fn may_be_followed(question: &Question) -> bool {
    let is_known_to_agent =
        question.asked.parent_session_id.is_none() || question.phase().is_delivered();
    was_asked_back(question) && is_known_to_agent
}

/// The exchanges that led to `question`, oldest first. Their replies are still Markdown.
pub(super) async fn exchanges(caller: &Caller, question: &Question) -> ApiResult<Vec<Exchange>> {
    let mut exchanges = Vec::new();
    let mut later = Cow::Borrowed(question);
    while exchanges.len() < MAX_EXCHANGES
        && let Some(id) = &later.asked.follows
        && let Some(earlier) = caller.find_question(id).await?
        && let Some(mut exchange) = Exchange::of(&earlier)
    {
        exchange.replies_html = notices_between(caller, &earlier, &later).await?;
        // The question that is open shows its own context.
        if later.id() != question.id() {
            exchange
                .replies_html
                .extend(later.asked.form.context.clone());
        }
        exchanges.insert(0, exchange);
        later = Cow::Owned(earlier);
    }
    Ok(exchanges)
}

/// The agent's notices from the end of one question to the start of the next, oldest first.
async fn notices_between(
    caller: &Caller,
    earlier: &Question,
    later: &Question,
) -> StoreResult<Vec<String>> {
    let mut notices = Vec::new();
    let session = caller.find_session(earlier.conversation_id()).await?;
    let (Some(session), Some(settlement)) = (session, &earlier.settlement) else {
        return Ok(notices);
    };
    let last = session.last_notice.unwrap_or(0);
    let mut pages = caller.events(&session, 0).up_to(last);
    while let Some(page) = pages.previous().await? {
        for event in page.into_iter().rev() {
            if event.at < settlement.at {
                return Ok(notices);
            }
            if let EventBody::Notice(notice) = event.body
                && event.at <= later.created_at
            {
                notices.insert(0, notice.text);
            }
        }
    }
    Ok(notices)
}
