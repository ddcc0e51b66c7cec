//! What a tool returns, as data and in words. Some clients show a model only one of the two.

use std::time::Duration;

use ask_user_shared::{
    Answer, Attachment, CancelReason, Outcome, Question, QuestionId, QuestionSummary, Route,
    SessionId,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ReviewResult, read_messages, wait_for_answer, wording};
use crate::Message;
use crate::util::clock;

/// The result of a tool. Serialise it for the model, or hand over just `text`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolResult {
    /// What happened.
    #[serde(flatten)]
    pub outcome: ToolOutcome,
    /// The question's session, which the server mints if the call named none.
    pub session_id: SessionId,
    /// Whether this is the result of an earlier call with the same input, which never received it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replayed: bool,
    /// Whether another caller of the same question got this decision first. Do not act on it a second time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
    /// Whether the person wrote more after the question had ended. `text` quotes it. Read it before acting.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_later_messages: bool,
    /// What was changed in the input to make it valid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<String>,
    /// Where to find the files of an answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<ReceivedFile>,
    /// How many messages from the person wait to be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread_messages: Option<usize>,
    /// All of the above in words, and what to do next.
    pub text: String,
}

/// A file that came with an answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct ReceivedFile {
    /// What it is.
    #[serde(flatten)]
    pub attachment: Attachment,
    /// Where it can be downloaded with the agent's token.
    pub url: String,
    /// Its copy in the agent's workspace, if one was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// What a call came to. Only `Answered` and the verdicts of reviews are decisions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "status", rename_all = "lowercase")]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "the largest variant is the usual one"
)]
pub enum ToolOutcome {
    /// A person submitted the form.
    #[non_exhaustive]
    #[serde(rename_all = "camelCase")]
    Answered {
        /// The question.
        question_id: QuestionId,
        /// What they filled in.
        answer: Answer,
    },
    /// The question ended and nobody decided.
    #[non_exhaustive]
    #[serde(rename_all = "camelCase")]
    Cancelled {
        /// The question.
        question_id: QuestionId,
        /// Why.
        reason: CancelReason,
        /// The person's own words.
        #[serde(skip_serializing_if = "Option::is_none")]
        comment: Option<String>,
    },
    /// The call stopped waiting, and the question is still open.
    #[non_exhaustive]
    #[serde(rename_all = "camelCase")]
    Pending {
        /// The question.
        question_id: QuestionId,
        /// Where a person answers it.
        url: String,
        /// The milliseconds until it times out, if it has a deadline.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expires_in_ms: Option<u64>,
    },
    /// The session has nothing to wait for.
    #[non_exhaustive]
    #[serde(rename = "none")]
    NothingOpen {
        /// The workspace's questions whose results no agent has, newest first.
        questions: Vec<QuestionSummary>,
    },
    /// A person accepted a file.
    Accepted(Box<ReviewResult>),
    /// A person rejected a file.
    Rejected(Box<ReviewResult>),
    /// A person accepted a component.
    Accept(Box<ReviewResult>),
    /// A person rejected a component.
    Reject(Box<ReviewResult>),
    /// A person accepted, but the file had changed and was left alone.
    Conflict(Box<ReviewResult>),
    /// There is a verdict, but writing failed.
    Failed(Box<ReviewResult>),
    /// What the person wrote, if anything.
    #[non_exhaustive]
    #[serde(rename_all = "camelCase")]
    Messages {
        /// Oldest first.
        messages: Vec<Message>,
        /// The seconds of the wait that are left, if the call's slice ended first.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        wait_left: Option<f64>,
    },
}

impl ToolOutcome {
    /// The result of a review that has a verdict, whatever its status.
    pub fn review(&self) -> Option<&ReviewResult> {
        match self {
            Self::Accepted(review)
            | Self::Rejected(review)
            | Self::Accept(review)
            | Self::Reject(review)
            | Self::Conflict(review)
            | Self::Failed(review) => Some(review),
            _ => None,
        }
    }
}

impl ToolResult {
    /// `root` is what the server's addresses start with.
    pub(super) fn of(question: &Question, root: &str, attempt: u64) -> Self {
        let (question_id, form) = (question.id().clone(), &question.asked.form);
        let mut files = Vec::new();
        let (text, outcome) = match (question.answer(), question.outcome()) {
            (Some(answer), _) => {
                files.extend(answer.reply.files.iter().map(|file| ReceivedFile {
                    url: format!("{root}/api/v1/files/{}", file.file_id),
                    attachment: file.clone(),
                    path: None,
                }));
                let text = if question.asked.is_question_list {
                    wording::responses(form, &answer)
                } else {
                    wording::answered(form, &answer, &files)
                };
                (
                    text,
                    ToolOutcome::Answered {
                        question_id,
                        answer,
                    },
                )
            }
            (
                None,
                Some(Outcome::Cancelled {
                    reason, comment, ..
                }),
            ) => (
                wording::cancelled(form, *reason, comment.as_deref()),
                ToolOutcome::Cancelled {
                    question_id,
                    reason: *reason,
                    comment: comment.clone(),
                },
            ),
            (None, Some(_)) => (
                wording::cancelled(form, CancelReason::Aborted, None),
                ToolOutcome::Cancelled {
                    question_id,
                    reason: CancelReason::Aborted,
                    comment: None,
                },
            ),
            (None, None) => {
                let url = Route::Question(question_id.clone()).href(root);
                let time_left = question
                    .asked
                    .expires_at
                    .map(|deadline| deadline.since(clock::now()));
                let expires_in_ms = time_left.map(|left| left.as_millis() as u64);
                (
                    wording::pending(question, &url, attempt.saturating_add(1)),
                    ToolOutcome::Pending {
                        question_id,
                        url,
                        expires_in_ms,
                    },
                )
            }
        };
        Self {
            files,
            ..Self::about(question, outcome, &text)
        }
    }

    pub(super) fn about(question: &Question, outcome: ToolOutcome, text: &str) -> Self {
        let text = format!(
            "{text}\n(questionId {}, session {})",
            json!(question.id()),
            json!(question.session_id)
        );
        Self::new(outcome, question.session_id.clone(), text)
    }

    /// A newer result of the same question, with what this one knew of its call.
    pub(super) fn updated_to(self, newer: Self) -> Self {
        if self.replayed {
            newer.into_replay()
        } else {
            newer
        }
        .with_repairs(self.repairs)
    }

    fn new(outcome: ToolOutcome, session_id: SessionId, text: String) -> Self {
        Self {
            outcome,
            session_id,
            replayed: false,
            duplicate: false,
            has_later_messages: false,
            repairs: Vec::new(),
            files: Vec::new(),
            unread_messages: None,
            text,
        }
    }

    pub(super) fn nothing_open(session_id: SessionId, questions: Vec<QuestionSummary>) -> Self {
        let text = wording::nothing_open(&questions);
        Self::new(ToolOutcome::NothingOpen { questions }, session_id, text)
    }

    pub(super) fn messages(
        session_id: SessionId,
        messages: Vec<Message>,
        wait_left: Duration,
        recently_read: Option<u64>,
    ) -> Self {
        let wait_left = (messages.is_empty() && wait_left.as_millis() > 0)
            .then(|| wait_left.as_millis() as f64 / 1000.0);
        let mut text = wording::messages(&messages, wait_left.is_some());
        text.extend(recently_read.map(wording::recently_read));
        text += &format!("\n(session {})", json!(session_id));
        Self::new(
            ToolOutcome::Messages {
                messages,
                wait_left,
            },
            session_id,
            text,
        )
    }

    pub(super) fn mention_unread(&mut self, count: usize) {
        if count > 0 {
            self.unread_messages = Some(count);
            self.text += &wording::unread(count, &self.session_id);
        }
    }

    /// Adds what the person wrote after the question had ended, which may take their answer back.
    pub(super) fn add_later_messages(&mut self, messages: &[Message]) {
        if !messages.is_empty() {
            self.has_later_messages = true;
            self.text = wording::without_go_ahead(&self.text) + &wording::later_messages(messages);
        }
    }

    /// The result for a caller that was not the first to get it. Only a decision can be acted on twice.
    pub(crate) fn into_duplicate(self) -> Self {
        if matches!(self.outcome, ToolOutcome::Cancelled { .. }) {
            return self;
        }
        let text = format!(
            "{}\n{}",
            wording::DUPLICATE,
            wording::without_go_ahead(&self.text)
        );
        Self {
            duplicate: true,
            text,
            ..self
        }
    }

    /// The question, if this result says how it ended.
    pub(super) fn ended_question(&self) -> Option<&QuestionId> {
        match &self.outcome {
            ToolOutcome::Answered { question_id, .. }
            | ToolOutcome::Cancelled { question_id, .. } => Some(question_id),
            other => other.review().map(|review| &review.question_id),
        }
    }

    /// The question, if this result is all that there is to deliver. A verdict that another workspace has yet to
    /// write is not.
    pub(crate) fn completed_question(&self) -> Option<&QuestionId> {
        let awaits_write = |review: &ReviewResult| {
            !review.written && review.saved_as.is_none() && review.write_error.is_none()
        };
        self.ended_question()
            .filter(|_| !self.outcome.review().is_some_and(awaits_write))
    }

    /// The numbers of the messages that it holds.
    pub(crate) fn message_seqs(&self) -> Vec<u64> {
        match &self.outcome {
            ToolOutcome::Messages { messages, .. } => {
                messages.iter().map(|message| message.seq).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn into_replay(self) -> Self {
        let text = self.text + "\nYou asked this earlier, and the result had not reached you.";
        Self {
            replayed: true,
            text,
            ..self
        }
    }

    pub(super) fn with_repairs(self, repairs: Vec<String>) -> Self {
        Self {
            text: self.text + &wording::repairs(&repairs),
            repairs,
            ..self
        }
    }

    /// The question and its address, if it is still open.
    pub(crate) fn pending(&self) -> Option<(&QuestionId, &str)> {
        match &self.outcome {
            ToolOutcome::Pending {
                question_id, url, ..
            } => Some((question_id, url)),
            _ => None,
        }
    }

    /// The tool and the input that would go on waiting, if this result only says that its call stopped.
    pub(crate) fn next_call(&self) -> Option<(&'static str, Value)> {
        match &self.outcome {
            ToolOutcome::Pending { question_id, .. } => {
                Some((wait_for_answer::NAME, json!({"questionId": question_id})))
            }
            ToolOutcome::Messages {
                wait_left: Some(wait),
                ..
            } => Some((
                read_messages::NAME,
                json!({"wait": wait, "session": self.session_id}),
            )),
            _ => None,
        }
    }

    /// The result of a whole call, from that of its first step and the last that its wait heard.
    pub(crate) fn followed_by(self, last: Option<Self>) -> Self {
        // Only the first step knew which attempt this is.
        match last.filter(|last| last.pending().is_none()) {
            Some(last) => self.updated_to(last),
            None => self,
        }
    }
}
