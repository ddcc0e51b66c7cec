//! Reading sessions: their list, their timelines and their events.

use ask_user_shared::{Entry, SessionPage, SessionSummary, Timeline};

use super::{Service, ServiceResult, cursor};
use crate::store::{
    AskUserStore, Event, EventBody, Question, QuestionQuery, Session, SessionId, SessionQuery,
    StoreResult, Timestamp,
};

const EVENTS_AT_ONCE: u64 = 100;

pub(crate) type SessionCursor = (Timestamp, SessionId);

/// A stretch of one session's log, read a page at a time.
pub(crate) struct EventPages<'a> {
    store: &'a dyn AskUserStore,
    session_id: &'a SessionId,
    after: u64,
    last: u64,
}

impl EventPages<'_> {
    pub async fn next(&mut self) -> StoreResult<Option<Vec<Event>>> {
        let page = self.read(self.after).await?;
        self.after = page
            .as_ref()
            .and_then(|page| page.last())
            .map_or(self.last, |event| event.seq);
        Ok(page)
    }

    pub async fn previous(&mut self) -> StoreResult<Option<Vec<Event>>> {
        let start = self.last.saturating_sub(EVENTS_AT_ONCE).max(self.after);
        let page = self.read(start).await?;
        self.last = start;
        Ok(page)
    }

    async fn read(&self, after: u64) -> StoreResult<Option<Vec<Event>>> {
        match self.last.saturating_sub(after).min(EVENTS_AT_ONCE) {
            0 => Ok(None),
            // Nothing comes if the session has been deleted meanwhile.
            count => Ok(Some(
                self.store
                    .events(self.session_id, after, count as usize)
                    .await?,
            )
            .filter(|page| !page.is_empty())),
        }
    }
}

impl Service {
    /// The events from number `after + 1` to number `last`.
    pub fn event_pages<'a>(
        &'a self,
        session_id: &'a SessionId,
        after: u64,
        last: u64,
    ) -> EventPages<'a> {
        EventPages {
            store: &*self.store,
            session_id,
            after,
            last,
        }
    }

    /// Up to `limit` events after number `after`, without answer tokens.
    pub async fn events(
        &self,
        id: &SessionId,
        after: u64,
        limit: usize,
    ) -> ServiceResult<Vec<Event>> {
        let Some(session) = self.session(id).await? else {
            return Ok(Vec::new());
        };
        let mut events = self.store.events(&session.session_id, after, limit).await?;
        for event in &mut events {
            if let EventBody::Asked(asked) = &mut event.body {
                asked.answer_token.clear();
            }
        }
        Ok(events)
    }

    pub async fn sessions(&self, query: SessionQuery) -> ServiceResult<SessionPage> {
        let (sessions, next) = self.page_of_sessions(query).await?;
        let mut page = SessionPage::default();
        page.next = next;
        for session in sessions {
            page.sessions.push(self.sum_up(&session).await?.0);
        }
        Ok(page)
    }

    /// The sessions, and the cursor of the next page.
    pub(super) async fn page_of_sessions(
        &self,
        query: SessionQuery,
    ) -> StoreResult<(Vec<Session>, Option<String>)> {
        let limit = query.limit;
        let sessions = self
            .store
            .sessions(&SessionQuery {
                limit: limit + 1,
                viewer: self.viewer.clone(),
                ..query
            })
            .await?;
        Ok(cursor::cut(sessions, limit, |last| {
            (last.updated_at, last.session_id.as_str())
        }))
    }

    /// The summary, and the latest question.
    async fn sum_up(&self, session: &Session) -> StoreResult<(SessionSummary, Option<Question>)> {
        let session_id = Some(session.session_id.clone());
        let query = QuestionQuery {
            session_id,
            newest_first: true,
            limit: 1,
            ..self.own(QuestionQuery::default())
        };
        let latest = self.store.questions(&query).await?.pop();
        let asker = match &latest {
            Some(question) => question.asked.asker.clone(),
            None => match self
                .store
                .events(&session.session_id, 0, 1)
                .await?
                .pop()
                .map(|first| first.body)
            {
                Some(EventBody::Opened(opening)) => opening.asker,
                _ => Default::default(),
            },
        };
        Ok((SessionSummary::new(session, asker, latest.as_ref()), latest))
    }

    /// The last `limit` entries before event number `before`. A session that has no events has an empty timeline.
    pub async fn timeline(
        &self,
        id: &SessionId,
        before: Option<u64>,
        limit: usize,
    ) -> ServiceResult<Timeline> {
        let session = self
            .session(id)
            .await?
            .unwrap_or_else(|| Session::new(id.clone()));
        let (summary, latest) = self.sum_up(&session).await?;
        let mut timeline = Timeline::new(summary, latest);
        let last = before.map_or(session.last_seq, |before| {
            before.saturating_sub(1).min(session.last_seq)
        });
        let mut pages = self.event_pages(id, 0, last);
        'reading: while let Some(page) = pages.previous().await? {
            for event in page.into_iter().rev() {
                let question = match &event.body {
                    EventBody::Asked(asked) => self.store.question(&asked.question_id).await?,
                    _ => None,
                };
                let Some(entry) = Entry::of(event, &session, question) else {
                    continue;
                };
                if timeline.entries.len() == limit {
                    timeline.earlier = timeline.entries.last().map(|earliest| earliest.seq);
                    break 'reading;
                }
                timeline.entries.push(entry);
            }
        }
        timeline.entries.reverse();
        Ok(timeline)
    }
}
