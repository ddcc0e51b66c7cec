//! Sums a session up for a row in a list: its agent, its latest question and its latest notice.

use ask_user_shared::{Asker, NoticeSummary, SessionSummary};

use super::presence;
use crate::core::Caller;
use crate::markdown;
use crate::store::{Event, EventBody, Question, QuestionQuery, Session, StoreResult};

pub(crate) async fn read(caller: &Caller, session: &Session) -> StoreResult<SessionSummary> {
    let latest = latest_question(caller, session).await?;
    with_question(caller, session, latest.as_ref()).await
}

/// Like [`read`], for a caller that has the session's latest question already.
pub(super) async fn with_question(
    caller: &Caller,
    session: &Session,
    latest: Option<&Question>,
) -> StoreResult<SessionSummary> {
    let asker = newest_asker(caller, session, latest).await?;
    let conversation = session.parent.as_ref().unwrap_or(&session.session_id);
    let presence = presence::of(caller, conversation, &asker);
    let mut summary = SessionSummary::new(session, asker, latest);
    summary.presence = Some(presence);
    summary.notice = latest_notice(caller, session).await?;
    Ok(summary)
}

pub(super) async fn latest_question(
    caller: &Caller,
    session: &Session,
) -> StoreResult<Option<Question>> {
    let query = QuestionQuery {
        newest_first: true,
        limit: 1,
        ..QuestionQuery::in_session(&session.session_id)
    };
    Ok(caller.questions(&query).await?.pop())
}

/// The session's agent, as it last described itself.
pub(crate) async fn asker(caller: &Caller, session: &Session) -> StoreResult<Asker> {
    let latest = match session.newest_asker {
        Some(_) => None,
        None => latest_question(caller, session).await?,
    };
    newest_asker(caller, session, latest.as_ref()).await
}

/// A call that names no task goes on with the one that its session had.
pub(crate) async fn keep_task(
    caller: &Caller,
    session: &Session,
    new: &mut Asker,
) -> StoreResult<()> {
    if new.task.is_none() {
        new.task = asker(caller, session).await?.task;
    }
    Ok(())
}

async fn newest_asker(
    caller: &Caller,
    session: &Session,
    latest: Option<&Question>,
) -> StoreResult<Asker> {
    let seq = match (session.newest_asker, latest) {
        (Some(seq), _) => seq,
        (None, Some(question)) => return Ok(question.asked.asker.clone()),
        (None, None) => 1,
    };
    caller.asker_at(session, seq).await
}

pub(crate) async fn latest_notice(
    caller: &Caller,
    session: &Session,
) -> StoreResult<Option<NoticeSummary>> {
    let Some(seq) = session.last_notice else {
        return Ok(None);
    };
    let Some(Event {
        at,
        body: EventBody::Notice(notice),
        ..
    }) = event_at(caller, session, seq).await?
    else {
        return Ok(None);
    };
    let excerpt = markdown::excerpt(&notice.text);
    let mut summary = NoticeSummary::new(seq, at, excerpt, !session.has_unseen_notice);
    summary.ends_turn = notice.ends_turn;
    Ok(Some(summary))
}

async fn event_at(caller: &Caller, session: &Session, seq: u64) -> StoreResult<Option<Event>> {
    caller.events(session, seq.saturating_sub(1)).first().await
}
