//! Which questions or sessions to read, and in what order.

use std::cmp::Ordering;

use ask_user_shared::Asked;

use super::{
    Identity, Member, Party, Phase, Question, QuestionId, Session, SessionId, Status, Timestamp,
};

const DEFAULT_LIMIT: usize = 100;
const SESSIONS_PER_LARGE_PAGE: usize = 2_000;

/// Selects questions. They are ordered by creation time, then by the bytes of the id.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuestionQuery {
    /// Only this session's.
    pub session_id: Option<SessionId>,
    /// Only those with this status.
    pub status: Option<Status>,
    /// Only those whose result no agent has yet, pending ones included.
    pub undelivered: bool,
    /// Only those asked with this input.
    pub fingerprint: Option<String>,
    /// Only those asked at or after this time.
    pub created_from: Option<Timestamp>,
    /// Only those in the sessions that this caller may see.
    pub viewer: Option<Identity>,
    /// Only those that are [for](Question::is_for) this person, in whoever's session.
    pub person: Option<Member>,
    /// Reverses the order.
    pub newest_first: bool,
    /// Only those that come after this creation time and id, in the chosen order.
    pub after: Option<(Timestamp, QuestionId)>,
    /// The most to return.
    pub limit: usize,
    pub(crate) prefilter: Prefilter,
}

/// Conditions that spare a store some reading. It may ignore them, so the caller checks the results.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Prefilter {
    /// The question's [search text](super::search_text) contains all of these.
    pub terms: Vec<String>,
    /// The question [has files](has_files).
    pub with_files: bool,
    /// The question's session has an event at or after this time.
    pub active_from: Option<Timestamp>,
}

/// Whether texts or files are stored beside the question, as records.
pub(crate) fn has_files(asked: &Asked) -> bool {
    asked.review.is_some() || !asked.attachments.is_empty()
}

impl Default for QuestionQuery {
    fn default() -> Self {
        Self {
            session_id: None,
            status: None,
            undelivered: false,
            fingerprint: None,
            created_from: None,
            viewer: None,
            person: None,
            newest_first: false,
            after: None,
            limit: DEFAULT_LIMIT,
            prefilter: Prefilter::default(),
        }
    }
}

impl QuestionQuery {
    /// Whether `question` passes every filter, `after` included.
    pub fn matches(&self, question: &Question) -> bool {
        self.matches_position(question.created_at, question.id())
            && self.matches_phase(question.phase())
            && self
                .session_id
                .as_ref()
                .is_none_or(|wanted| *wanted == question.session_id)
            && self
                .fingerprint
                .as_ref()
                .is_none_or(|wanted| *wanted == question.asked.fingerprint)
            && allows(&self.viewer, &question.asked.party())
            && self
                .person
                .as_ref()
                .is_none_or(|person| question.is_for(person))
    }

    /// The order of the results.
    pub fn compare(&self, left: &Question, right: &Question) -> Ordering {
        self.in_direction((left.created_at, left.id()).cmp(&(right.created_at, right.id())))
    }

    pub(crate) fn pending() -> Self {
        Self {
            status: Some(Status::Ready),
            ..Self::default()
        }
    }

    /// A store may also return questions that have no files.
    pub(crate) fn with_files() -> Self {
        let mut query = Self::default();
        query.prefilter.with_files = true;
        query
    }

    pub(crate) fn in_session(id: &SessionId) -> Self {
        Self {
            session_id: Some(id.clone()),
            ..Self::default()
        }
    }

    /// Moves on to the page after `page`, or returns false if that was the last.
    pub(crate) fn advance_past(&mut self, page: &[Question]) -> bool {
        self.after = page.last().map(|last| (last.created_at, last.id().clone()));
        !page.is_empty() && page.len() >= self.limit
    }

    fn matches_position(&self, created_at: Timestamp, id: &QuestionId) -> bool {
        let comes_after = |(at, after): &(Timestamp, QuestionId)| {
            self.in_direction((created_at, id).cmp(&(*at, after)))
                .is_gt()
        };
        self.created_from.is_none_or(|from| created_at >= from)
            && self.after.as_ref().is_none_or(comes_after)
    }

    pub(super) fn matches_phase(&self, phase: Phase) -> bool {
        self.status.is_none_or(|wanted| wanted == phase.status())
            && !(self.undelivered && phase.is_delivered())
    }

    fn in_direction(&self, oldest_first: Ordering) -> Ordering {
        if self.newest_first {
            oldest_first.reverse()
        } else {
            oldest_first
        }
    }
}

/// Selects sessions. They are ordered by the time of their latest event, then by id, both
/// descending.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SessionQuery {
    /// Only those that come after this time and id.
    pub after: Option<(Timestamp, SessionId)>,
    /// Only those with a pending question, or only those without.
    pub waiting: Option<bool>,
    /// Only those that have feedback.
    pub with_feedback: bool,
    /// Only those that this caller may see.
    pub viewer: Option<Identity>,
    /// The most to return.
    pub limit: usize,
    /// A store may leave out a session unless each of these is in one of its messages or notices.
    pub(crate) message_terms: Vec<String>,
}

impl Default for SessionQuery {
    fn default() -> Self {
        Self {
            after: None,
            waiting: None,
            with_feedback: false,
            viewer: None,
            limit: DEFAULT_LIMIT,
            message_terms: Vec::new(),
        }
    }
}

impl SessionQuery {
    /// Every session in one page. Paging would miss one that moves to the front meanwhile.
    pub(crate) fn all() -> Self {
        Self {
            limit: i32::MAX as usize,
            ..Self::default()
        }
    }

    /// For a pass over every session that holds only some of them at a time.
    pub(crate) fn in_large_pages() -> Self {
        Self {
            limit: SESSIONS_PER_LARGE_PAGE,
            ..Self::default()
        }
    }

    /// Moves on to the page after `page`, or returns false if that was the last.
    pub(crate) fn advance_past(&mut self, page: &[Session]) -> bool {
        self.after = page
            .last()
            .map(|last| (last.updated_at, last.session_id.clone()));
        !page.is_empty() && page.len() >= self.limit
    }

    /// Whether `session` passes every filter, `after` included.
    pub fn matches(&self, session: &Session) -> bool {
        self.after
            .as_ref()
            .is_none_or(|(at, id)| (session.updated_at, &session.session_id) < (*at, id))
            && self
                .waiting
                .is_none_or(|waiting| waiting == session.pending.is_some())
            && (!self.with_feedback || session.last_feedback.is_some())
            && allows(&self.viewer, &session.party)
    }

    /// The order of the results.
    pub fn compare(&self, left: &Session, right: &Session) -> Ordering {
        (right.updated_at, &right.session_id).cmp(&(left.updated_at, &left.session_id))
    }
}

/// Whether `viewer` may see what belongs to `party`. No viewer means no restriction.
pub(super) fn allows(viewer: &Option<Identity>, party: &Party) -> bool {
    viewer.as_ref().is_none_or(|viewer| viewer.may_see(party))
}
