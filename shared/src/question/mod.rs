//! A question and what became of it.

mod wire;

use serde::{Deserialize, Serialize};

pub(crate) use wire::WireQuestion;

use crate::{
    AgentFile, Approval, Asker, Event, EventBody, Form, Identity, Party, Phase, Prompt, QuestionId,
    Reply, Review, SessionId, Timestamp, Values, Written,
};

/// Where a question stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Pending: nobody has decided yet.
    Ready,
    /// A person submitted the form.
    Answered,
    /// It ended without an answer.
    Cancelled,
    /// It was imported, having ended without an answer.
    Abandoned,
}

/// Why a question ended without an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CancelReason {
    /// A person declined to answer.
    UserCancelled,
    /// The deadline passed.
    Timeout,
    /// The agent withdrew it.
    Aborted,
}

/// How a question ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "status", rename_all = "lowercase")]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "the largest variant is the usual one"
)]
pub enum Outcome {
    /// A person submitted the form.
    Answered(Reply),
    /// Nobody decided.
    #[non_exhaustive]
    Cancelled {
        /// Why.
        reason: CancelReason,
        /// The person's own words.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        comment: Option<String>,
        /// Whether `comment` is a question: the person needs more before deciding.
        #[serde(rename = "askedBack")]
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        asked_back: bool,
    },
    /// It was imported, having ended with no answer and no reason.
    Abandoned,
}

impl Outcome {
    /// Nobody decided, for this reason.
    pub fn cancelled(reason: CancelReason, comment: Option<String>) -> Self {
        Self::Cancelled {
            reason,
            comment,
            asked_back: false,
        }
    }

    /// The person has a question of their own, and wants to be asked again.
    pub fn asked_back(comment: String) -> Self {
        Self::Cancelled {
            reason: CancelReason::UserCancelled,
            comment: Some(comment),
            asked_back: true,
        }
    }

    /// The person's question, if they asked back.
    pub fn question_asked_back(&self) -> Option<&str> {
        match self {
            Self::Cancelled {
                comment,
                asked_back: true,
                ..
            } => comment.as_deref(),
            _ => None,
        }
    }

    /// The status of a question that ended so.
    pub fn status(&self) -> Status {
        match self {
            Self::Answered(_) => Status::Answered,
            Self::Cancelled { .. } => Status::Cancelled,
            Self::Abandoned => Status::Abandoned,
        }
    }
}

/// The part of a question that is fixed when it is asked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Asked {
    /// Chosen by whoever appends the question, which makes a retry safe.
    pub question_id: QuestionId,
    /// What is asked.
    #[serde(flatten)]
    pub form: Form,
    /// Shown only to people. A command must carry it, which shows that its sender has read the
    /// question. Where events are listed, it is left out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub answer_token: String,
    /// The person whose question it is, or `anonymous` for anyone's.
    pub owner_principal_id: String,
    /// The name of the credential that asked, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_principal_id: Option<String>,
    /// Equal for equal tool input, so that a repeated call finds its question.
    pub fingerprint: String,
    /// When the question times out, if ever.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    /// Who asks.
    #[serde(flatten)]
    pub asker: Asker,
    /// Whether the form was built from a list of questions, whose result has its own wording.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_question_list: bool,
    /// What it reviews, if it is a review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Box<Review>>,
    /// The action to allow or deny, if it is an approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Box<Approval>>,
    /// The pictures and attachments that were copied from the agent's workspace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<AgentFile>,
    /// Present if it was relayed from the agent's terminal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Box<Prompt>>,
    /// The session that asked without blocking. The question's own session is a child of that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_session_id: Option<SessionId>,
    /// The agent's name for this one decision. `fingerprint` then stands for the key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// With a key, a hash of the input, by which a reuse of the key is recognised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_hash: Option<String>,
    /// The question before this one, on which the person asked back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<QuestionId>,
    /// What an imported question held that has no meaning here. It is kept for exporting.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub imported: Values,
}

impl Asked {
    /// A question for anyone, with no deadline.
    pub fn new(
        question_id: QuestionId,
        form: Form,
        answer_token: String,
        fingerprint: String,
    ) -> Self {
        let owner_principal_id = Identity::ANYONE.into();
        let asker = Asker::default();
        Self {
            question_id,
            form,
            answer_token,
            owner_principal_id,
            fingerprint,
            expires_at: None,
            asker,
            is_question_list: false,
            review: None,
            approval: None,
            attachments: Vec::new(),
            prompt: None,
            parent_session_id: None,
            key: None,
            input_hash: None,
            follows: None,
            agent_principal_id: None,
            imported: Values::new(),
        }
    }

    /// Whether its verdict is followed by a write in the agent's workspace. A relayed plan and a
    /// change set are written nowhere.
    pub fn writes_a_file(&self) -> bool {
        let review = self.review.as_ref();
        self.prompt.is_none() && review.is_some_and(|review| review.changes.is_none())
    }

    /// Whose it is.
    pub fn party(&self) -> Party {
        let owner =
            (self.owner_principal_id != Identity::ANYONE).then(|| self.owner_principal_id.clone());
        Party {
            agent: self.agent_principal_id.clone(),
            owner,
        }
    }

    /// Makes it `party`'s.
    pub fn set_party(&mut self, party: Party) {
        self.owner_principal_id = party.owner.unwrap_or_else(|| Identity::ANYONE.into());
        self.agent_principal_id = party.agent;
    }
}

/// The end of a question.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settlement {
    /// How it ended.
    pub outcome: Outcome,
    /// When it ended.
    pub at: Timestamp,
    /// The person who ended it, if one did.
    pub by: Option<String>,
    /// When an agent first received the result.
    pub delivered_at: Option<Timestamp>,
    /// The call that first received it, if that is known.
    pub delivered_to: Option<String>,
    /// For a review, what became of its content.
    pub written: Option<Written>,
    /// For a review, the workspace's path at the write, if it had been renamed.
    pub written_in: Option<String>,
    /// For a prompt, whether it was answered or closed in the terminal first. A person's answer
    /// here then had no effect.
    pub ended_in_terminal: bool,
}

/// A question's current state, which is computed from its events.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "WireQuestion", try_from = "WireQuestion")]
#[non_exhaustive]
pub struct Question {
    /// The session that asked.
    pub session_id: SessionId,
    /// When it was asked.
    pub created_at: Timestamp,
    /// What was asked.
    pub asked: Asked,
    /// How it ended. `None` while it is pending.
    pub settlement: Option<Settlement>,
}

impl Question {
    /// The question after one more of its events, given the question before it (`None` at first).
    /// The event must have passed [`Session::admit`](crate::Session::admit).
    pub fn after(before: Option<Self>, session_id: &SessionId, event: Event) -> Option<Self> {
        let at = event.at;
        match event.body {
            EventBody::Asked(asked) => Some(Self {
                session_id: session_id.clone(),
                created_at: at,
                asked: *asked,
                settlement: None,
            }),
            EventBody::Settled { outcome, by, .. } => Some(Self {
                settlement: Some(Settlement {
                    outcome,
                    at,
                    by,
                    delivered_at: None,
                    delivered_to: None,
                    written: None,
                    written_in: None,
                    ended_in_terminal: false,
                }),
                ..before?
            }),
            EventBody::Delivered { call_id, .. } => {
                let mut question = before?;
                let settlement = question.settlement.as_mut()?;
                settlement.delivered_at = Some(at);
                settlement.delivered_to = call_id;
                Some(question)
            }
            EventBody::Written {
                written, workspace, ..
            } => {
                let mut question = before?;
                let settlement = question.settlement.as_mut()?;
                settlement.written = Some(written);
                settlement.written_in = workspace;
                Some(question)
            }
            EventBody::EndedInTerminal { .. } => {
                let mut question = before?;
                question.settlement.as_mut()?.ended_in_terminal = true;
                Some(question)
            }
            _ => before,
        }
    }

    /// The question's id.
    pub fn id(&self) -> &QuestionId {
        &self.asked.question_id
    }

    /// The session in which the person and the agent talk: its parent if it has one, else its own.
    pub fn conversation_id(&self) -> &SessionId {
        self.asked
            .parent_session_id
            .as_ref()
            .unwrap_or(&self.session_id)
    }

    /// How it ended, if it has.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.settlement
            .as_ref()
            .map(|settlement| &settlement.outcome)
    }

    /// What the person filled in, if they have.
    pub fn reply(&self) -> Option<&Reply> {
        match self.outcome()? {
            Outcome::Answered(reply) => Some(reply),
            _ => None,
        }
    }

    /// For a review, what became of its content.
    pub fn written(&self) -> Option<&Written> {
        self.settlement.as_ref()?.written.as_ref()
    }

    /// The full path of a file that a review names below its workspace.
    pub fn full_path(&self, relative: &str) -> String {
        let renamed = self
            .settlement
            .as_ref()
            .and_then(|settlement| settlement.written_in.as_deref());
        match renamed.or(self.asked.asker.workspace.as_deref()) {
            Some(workspace) => format!("{}/{relative}", workspace.trim_end_matches(['/', '\\'])),
            None => relative.into(),
        }
    }

    /// Where it stands.
    pub fn status(&self) -> Status {
        self.phase().status()
    }

    /// All that the rules need to know of it.
    pub fn phase(&self) -> Phase {
        match &self.settlement {
            None => Phase::Pending {
                expires_at: self.asked.expires_at,
            },
            Some(Settlement {
                outcome,
                delivered_at: None,
                ..
            }) => Phase::Settled(outcome.status()),
            Some(Settlement { outcome, .. }) => Phase::Delivered(outcome.status()),
        }
    }

    /// The person's answer, if there is one.
    pub fn answer(&self) -> Option<Answer> {
        let Settlement {
            outcome: Outcome::Answered(reply),
            at,
            by,
            ..
        } = self.settlement.as_ref()?
        else {
            return None;
        };
        let question_id = self.id().clone();
        let session_id = self.session_id.clone();
        Some(Answer {
            question_id,
            session_id,
            reply: reply.clone(),
            defaults: reply.defaults(&self.asked.form.schema),
            submitted_at: *at,
            answered_by: by.clone(),
        })
    }
}

/// A person's answer, as the agent receives it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Answer {
    /// The question that it answers.
    pub question_id: QuestionId,
    /// The session that asked.
    pub session_id: SessionId,
    /// The values, notes and comment.
    #[serde(flatten)]
    pub reply: Reply,
    /// The fields whose value is the agent's own default. The person may not have looked at them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<String>,
    /// When it was saved.
    pub submitted_at: Timestamp,
    /// The person who gave it. An imported answer names nobody.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<String>,
}
