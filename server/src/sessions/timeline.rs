//! Reads sessions: their list, their timelines and their events.

use ask_user_shared::{Asker, Entry, SessionPage, SessionSummary, Timeline};

use crate::core::{ApiResult, Caller, cursor};
use crate::store::{
    Event, EventBody, Question, QuestionQuery, Session, SessionId, SessionQuery, StoreResult,
    Timestamp,
};

pub(crate) type SessionCursor = (Timestamp, SessionId);

/// Up to `limit` events after number `after`, without their answer tokens.
pub(crate) async fn events(
    caller: &Caller,
    id: &SessionId,
    after: u64,
    limit: usize,
) -> ApiResult<Vec<Event>> {
    let Some(session) = caller.session(id).await? else {
        return Ok(Vec::new());
    };
    let last = after.saturating_add(limit as u64);
    let mut pages = caller.events(&session, after).up_to(last);
    let mut events = Vec::new();
    while let Some(page) = pages.next().await? {
        events.extend(page);
    }
    for event in &mut events {
        if let EventBody::Asked(asked) = &mut event.body {
            asked.answer_token.clear();
        }
    }
    Ok(events)
}

pub(crate) async fn list(caller: &Caller, query: SessionQuery) -> StoreResult<SessionPage> {
    let (sessions, next) = page_of_sessions(caller, query).await?;
    let mut page = SessionPage::default();
    page.next = next;
    for session in &sessions {
        let latest = latest_question(caller, session).await?;
        let summary = summary(caller, session, latest.as_ref()).await?;
        page.sessions.push(summary);
    }
    Ok(page)
}

/// The sessions, and the cursor of the next page.
pub(super) async fn page_of_sessions(
    caller: &Caller,
    mut query: SessionQuery,
) -> StoreResult<(Vec<Session>, Option<String>)> {
    let limit = query.limit;
    query.limit += 1;
    let sessions = caller.sessions(query).await?;
    Ok(cursor::split_page(sessions, limit, position))
}

fn position(session: &Session) -> (Timestamp, &str) {
    (session.updated_at, session.session_id.as_str())
}

async fn latest_question(caller: &Caller, session: &Session) -> StoreResult<Option<Question>> {
    let query = QuestionQuery {
        session_id: Some(session.session_id.clone()),
        newest_first: true,
        limit: 1,
        ..QuestionQuery::default()
    };
    Ok(caller.questions(&query).await?.pop())
}

async fn summary(
    caller: &Caller,
    session: &Session,
    latest: Option<&Question>,
) -> StoreResult<SessionSummary> {
    let asker = match latest {
        Some(question) => question.asked.asker.clone(),
        None => {
            let first = caller.events(session, 0).first().await?;
            match first.map(|event| event.body) {
                Some(EventBody::Opened(opening)) => opening.asker,
                _ => Asker::default(),
            }
        }
    };
    Ok(SessionSummary::new(session, asker, latest))
}

/// The last `limit` entries before event number `before`. An unknown session has an empty timeline.
pub(crate) async fn timeline(
    caller: &Caller,
    id: &SessionId,
    before: Option<u64>,
    limit: usize,
) -> ApiResult<Timeline> {
    let session = caller.session(id).await?;
    let session = session.unwrap_or_else(|| Session::new(id.clone()));
    let latest = latest_question(caller, &session).await?;
    let summary = summary(caller, &session, latest.as_ref()).await?;
    let mut timeline = Timeline::new(summary, latest);
    let mut pages = caller.events(&session, 0);
    if let Some(before) = before {
        pages = pages.up_to(before.saturating_sub(1));
    }
    'reading: while let Some(page) = pages.previous().await? {
        for event in page.into_iter().rev() {
            let question = match &event.body {
                EventBody::Asked(asked) => caller.find_question(&asked.question_id).await?,
                _ => None,
            };
            let Some(entry) = Entry::of(event, &session, question) else {
                continue;
            };
            if timeline.entries.len() == limit {
                // This page is full and one more entry exists, so there is an earlier page.
                timeline.earlier = timeline.entries.last().map(|earliest| earliest.seq);
                break 'reading;
            }
            timeline.entries.push(entry);
        }
    }
    timeline.entries.reverse();
    Ok(timeline)
}
