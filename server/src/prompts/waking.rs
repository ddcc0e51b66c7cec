//! Finds what to wake an idle agent with: a person's messages, and answers that it has not collected.
//!
//! The text can reach the agent as the person's own. So it holds only their messages, and fixed
//! words that send the agent to a tool for anything else. Imported history wakes nobody, since an
//! agent could have written it.

use std::pin::pin;
use std::time::Duration;

use ask_user_shared::MAX_AWAITED_QUESTIONS;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::broadcast;
use tokio_stream::StreamExt;

use super::order::{self, Latest};
use super::wire::{Heard, Listen, Receipt, Wake};
use crate::core::records::{self, Json, Kind, Lifetime, Transfer};
use crate::core::{ApiResult, Caller};
use crate::questions::list;
use crate::sessions::messages;
use crate::store::{Hint, Hints, Question, QuestionId, Session, SessionId, StoreResult};
use crate::transfer::history::imported_events;
use crate::util::clock;

/// A call that still waits for an answer collects it within this time.
const TIME_TO_COLLECT: Duration = Duration::from_millis(500);

/// Hints can be lost, so a listener's request is ended after this long.
const MAX_WAIT: Duration = Duration::from_secs(50);

/// Under a conversation's key, what its agent has been woken for and told to collect. An agent
/// that does not collect it is not woken for it again.
pub(super) const TOLD: Kind<Told> =
    Kind::new("woken-for", Lifetime::WithOwnerInKey).with_transfer(Transfer::Never);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Told {
    last_message: u64,
    question_ids: Vec<QuestionId>,
}

impl Json for Told {}

/// Marks nothing. Until it is [confirmed](confirm), the same wake is found again.
pub(crate) async fn listen(
    caller: &Caller,
    id: &SessionId,
    listener: &Listen,
    max_wait: Duration,
) -> ApiResult<Heard> {
    // The server must not stop for idleness while an agent can be woken through it.
    caller.note_activity();
    let max_wait = Some(max_wait.min(MAX_WAIT));
    let _permit = caller.acquire_waiter_permit(max_wait)?;
    let mut hints = caller.subscribe();
    let mut reports = caller.agents().changes.subscribe();
    let mut timeout = pin!(caller.sleep_or_shutdown(max_wait));
    let mut listening = None;
    loop {
        let Some(session) = caller.session(id).await? else {
            return Ok(Heard::Superseded);
        };
        let latest = order::advance(caller, id, Latest::of_listener(listener.since)).await?;
        if latest.any > listener.since {
            return Ok(Heard::Superseded);
        }
        listening.get_or_insert_with(|| caller.agents().listen(id));
        let told = read_told(caller, id).await?;
        let results = uncollected(caller, id, &told).await?;
        let is_fresh = |at| clock::now().since(at) < TIME_TO_COLLECT;
        let pause = if results.iter().filter_map(list::ended_at).any(is_fresh) {
            TIME_TO_COLLECT
        } else if let Some(wake) = wake(caller, &session, listener, &told, &results).await? {
            caller.agents().note_wake(id);
            return Ok(Heard::Wake(wake));
        } else {
            MAX_WAIT
        };
        tokio::select! {
            () = &mut timeout => return Ok(Heard::Nothing),
            _ = tokio::time::timeout(pause, next_change(&mut hints, id)) => {}
            () = next_report(&mut reports, id) => {}
        }
    }
}

/// Records that the agent has been given a wake's text.
pub(crate) async fn confirm(caller: &Caller, id: &SessionId, receipt: Receipt) -> ApiResult<()> {
    if caller.session(id).await?.is_none() {
        return Ok(());
    }
    messages::confirm(caller, id, &receipt.read).await?;
    if receipt.rung_for.is_none() && receipt.question_ids.is_empty() {
        return Ok(());
    }
    let _guard = caller.lock_records().await;
    let mut told = read_told(caller, id).await?;
    told.last_message = told.last_message.max(receipt.rung_for.unwrap_or(0));
    told.question_ids
        .retain(|id| !receipt.question_ids.contains(id));
    told.question_ids.extend(receipt.question_ids);
    told.question_ids.drain(
        ..told
            .question_ids
            .len()
            .saturating_sub(2 * MAX_AWAITED_QUESTIONS),
    );
    Ok(caller
        .records()
        .put(&TOLD, &records::key(id.as_str()), told)
        .await?)
}

async fn read_told(caller: &Caller, id: &SessionId) -> StoreResult<Told> {
    let told = caller
        .records()
        .get(&TOLD, &records::key(id.as_str()))
        .await?;
    Ok(told.unwrap_or_default())
}

/// The questions that a person has ended, and of which the agent knows nothing. Oldest first.
async fn uncollected(caller: &Caller, id: &SessionId, told: &Told) -> StoreResult<Vec<Question>> {
    let has_news = |question: &Question| {
        let settlement = question.settlement.as_ref();
        question.conversation_id() == id
            && settlement.is_some_and(|settlement| settlement.by.is_some())
    };
    let mut questions = Vec::new();
    for question in list::undelivered(caller, MAX_AWAITED_QUESTIONS, has_news).await? {
        if !told.question_ids.contains(question.id())
            && imported_events(caller, &question.session_id).await? == 0
        {
            questions.push(question);
        }
    }
    questions.sort_by_key(list::ended_at);
    Ok(questions)
}

async fn wake(
    caller: &Caller,
    session: &Session,
    listener: &Listen,
    told: &Told,
    results: &[Question],
) -> StoreResult<Option<Wake>> {
    let mut paragraphs = Vec::new();
    let mut receipt = Receipt::default();
    for question in results {
        paragraphs.push(result_text(question, listener.is_doorbell));
        receipt.question_ids.push(question.id().clone());
    }
    let imported = imported_events(caller, &session.session_id).await?;
    let mut session = session.clone();
    session.unread.retain(|seq| *seq > imported);
    if listener.is_doorbell {
        receipt.rung_for = session
            .unread
            .last()
            .copied()
            .filter(|seq| *seq > told.last_message);
        if receipt.rung_for.is_some() {
            paragraphs.push("The user has written to you in ask-user. Call read_messages.".into());
        }
    } else {
        for message in messages::find(caller, &session, None).await? {
            paragraphs.push(message.text);
            receipt.read.push(message.seq);
        }
    }
    let text = paragraphs.join("\n\n");
    Ok((!text.is_empty()).then_some(Wake { text, receipt }))
}

/// The result itself comes from the tool, which also writes a reviewed file and saves attachments.
fn result_text(question: &Question, is_doorbell: bool) -> String {
    let subject = if is_doorbell {
        "The user has"
    } else {
        "I have"
    };
    format!(
        "{subject} responded in ask-user to a question of yours. Its title, quoted from you, is {}. \
         To get the response, call wait_for_answer with questionId {}.",
        json!(question.asked.form.title),
        json!(question.id()),
    )
}

/// Returns when the conversation or one of its child sessions may have changed.
async fn next_change(hints: &mut Hints, id: &SessionId) {
    while let Some(hint) = hints.next().await {
        let Hint::Changed(change) = hint else {
            return;
        };
        if change.session_id == *id || change.parent_session_id.as_ref() == Some(id) {
            return;
        }
    }
    std::future::pending().await
}

/// Returns when a report to this node may have superseded the listener.
async fn next_report(reports: &mut broadcast::Receiver<SessionId>, id: &SessionId) {
    while reports.recv().await.is_ok_and(|changed| changed != *id) {}
}
