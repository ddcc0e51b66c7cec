//! The entries of a session's log.

use serde::{Deserialize, Serialize};

use crate::{Asked, Outcome, QuestionId, SessionId, Status, Timestamp};

/// What happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum EventBody {
    /// An agent asked.
    #[serde(rename = "question/asked")]
    Asked(Box<Asked>),
    /// The question was answered, cancelled or timed out.
    #[serde(rename = "question/settled")]
    #[non_exhaustive]
    Settled {
        /// The question.
        question_id: QuestionId,
        /// How it ended.
        outcome: Outcome,
    },
    /// An agent received the result for the first time.
    #[serde(rename = "question/delivered")]
    #[non_exhaustive]
    Delivered {
        /// The question.
        question_id: QuestionId,
    },
}

impl EventBody {
    /// The question ended with `outcome`.
    pub fn settled(question_id: QuestionId, outcome: Outcome) -> Self {
        Self::Settled { question_id, outcome }
    }

    /// An agent received the question's result.
    pub fn delivered(question_id: QuestionId) -> Self {
        Self::Delivered { question_id }
    }

    /// The question that the event is about, if it is about one.
    pub fn question_id(&self) -> Option<&QuestionId> {
        match self {
            Self::Asked(asked) => Some(&asked.question_id),
            Self::Settled { question_id, .. } | Self::Delivered { question_id } => Some(question_id),
        }
    }
}

/// An event that is offered to a log and has no number yet.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NewEvent {
    /// When it happened.
    pub at: Timestamp,
    /// What happened.
    pub body: EventBody,
}

impl NewEvent {
    /// `body`, having happened at `at`.
    pub fn new(at: Timestamp, body: EventBody) -> Self {
        Self { at, body }
    }
}

/// An event in a log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// Its place in the session, from 1 and without gaps.
    pub seq: u64,
    /// When it happened.
    pub at: Timestamp,
    /// What happened.
    #[serde(flatten)]
    pub body: EventBody,
}

impl From<Event> for NewEvent {
    fn from(event: Event) -> Self {
        Self::new(event.at, event.body)
    }
}

/// Says that a session's log grew. It holds no content and no secret, so it may be sent widely.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// The session.
    pub session_id: SessionId,
    /// The new event's number.
    pub seq: u64,
    /// The question that the event is about, if it is about one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question_id: Option<QuestionId>,
    /// That question's status after the event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// Whether that question's result has reached an agent.
    #[serde(default)]
    pub delivered: bool,
    /// That question's deadline, while it is pending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
}
