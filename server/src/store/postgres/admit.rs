//! Reads what the rules need to know for some appends, and works out the rows that each would write.

use std::collections::HashMap;

use sqlx::Row;
use sqlx::postgres::PgRow;

use super::connections::Statement;
use super::json::{decode, encode};
use super::select::bigint;
use crate::store::{Hint, NewEvent, Question, QuestionId, Session, SessionId, StoreResult};

#[derive(Clone)]
pub(super) struct Append {
    pub session_id: SessionId,
    pub events: Vec<NewEvent>,
}

/// What one append writes.
pub(super) struct Rows {
    pub session: Session,
    pub json: String,
    /// The session's JSON as it was read. `None` if it had no row.
    pub json_before: Option<String>,
    /// Each event's number and JSON.
    pub events: Vec<(i64, String)>,
    /// Each with its JSON. The pending one is last, since a unique index allows only one in a session.
    pub questions: Vec<(Question, String)>,
    pub hints: Vec<String>,
}

/// The JSON of the stored sessions and questions, by the bytes of their ids.
#[derive(Default)]
pub(super) struct Stored {
    sessions: HashMap<Vec<u8>, String>,
    questions: HashMap<Vec<u8>, String>,
}

impl Append {
    pub fn question_ids(&self) -> impl Iterator<Item = &QuestionId> {
        let events = self.events.iter();
        events.filter_map(|event| event.body.question_id())
    }
}

impl Rows {
    /// The size of its events and questions.
    pub fn bytes(&self) -> usize {
        let events = self.events.iter().map(|(_, json)| json.len());
        let questions = self.questions.iter().map(|(_, json)| json.len());
        events.chain(questions).sum()
    }
}

impl Stored {
    /// One statement, so that it sees each session and its questions at the same moment.
    pub fn query<'a>(appends: impl IntoIterator<Item = &'a Append>) -> Statement<'static> {
        // With `id = ANY($1)`, a plan that was cached while a table was small would scan all of it.
        // `(SELECT $1)` hides the list's length from the planner, which would otherwise plan each time.
        let sql = "SELECT true, wanted, (SELECT json FROM ask_user_sessions WHERE id = wanted)
                   FROM unnest((SELECT $1::bytea[])) AS wanted
                   UNION ALL
                   SELECT false, wanted, (SELECT json FROM ask_user_questions WHERE id = wanted)
                   FROM unnest((SELECT $2::bytea[])) AS wanted";
        let mut session_ids = Vec::new();
        let mut question_ids = Vec::new();
        for append in appends {
            session_ids.push(append.session_id.as_str().as_bytes());
            question_ids.extend(append.question_ids().map(|id| id.as_str().as_bytes()));
        }
        question_ids.sort_unstable();
        question_ids.dedup();
        sqlx::query(sql).bind(session_ids).bind(question_ids)
    }

    pub fn from_rows(rows: &[PgRow]) -> sqlx::Result<Self> {
        let mut stored = Self::default();
        for row in rows {
            let is_session: bool = row.try_get(0)?;
            let Some(json) = row.try_get::<Option<String>, _>(2)? else {
                continue;
            };
            if is_session {
                stored.sessions.insert(row.try_get(1)?, json);
            } else {
                stored.questions.insert(row.try_get(1)?, json);
            }
        }
        Ok(stored)
    }

    /// Applies the rules.
    pub fn admit(&self, append: Append) -> StoreResult<Rows> {
        let mut questions = self.questions_of(&append)?;
        let Append { session_id, events } = append;
        let json_before = self.sessions.get(session_id.as_str().as_bytes()).cloned();
        let session = match &json_before {
            Some(json) => decode(json)?,
            None => Session::new(session_id.clone()),
        };
        let admitted = session.admit(events, |id| {
            let question = questions.get(id)?;
            Some((question.session_id.clone(), question.phase()))
        })?;

        let mut rows = Rows {
            json: encode(&admitted.session)?,
            json_before,
            session: admitted.session,
            events: Vec::new(),
            questions: Vec::new(),
            hints: Vec::new(),
        };
        for change in admitted.changes {
            rows.hints.push(encode(&Hint::Changed(change))?);
        }
        for event in admitted.events {
            rows.events.push((bigint(event.seq), encode(&event)?));
            let before = event.body.question_id().and_then(|id| questions.remove(id));
            if let Some(question) = Question::after(before, &session_id, event) {
                questions.insert(question.id().clone(), question);
            }
        }
        for question in questions.into_values() {
            let json = encode(&question)?;
            rows.questions.push((question, json));
        }
        rows.questions
            .sort_by_key(|(question, _)| question.settlement.is_none());
        Ok(rows)
    }

    fn questions_of(&self, append: &Append) -> StoreResult<HashMap<QuestionId, Question>> {
        let mut questions = HashMap::new();
        for id in append.question_ids() {
            if let Some(json) = self.questions.get(id.as_str().as_bytes())
                && !questions.contains_key(id)
            {
                questions.insert(id.clone(), decode(json)?);
            }
        }
        Ok(questions)
    }
}
