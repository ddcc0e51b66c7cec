//! What a tool returns, as data and in words. Some clients show a model only one of the two.

use ask_user_shared::{
    Answer, Attachment, CancelReason, Question, QuestionId, QuestionSummary, Session, SessionId,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::wording;
use crate::reviews::verdicts::QuotedComment;
use crate::sessions::messages::Message;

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
    /// Whether another caller of the same question got this decision first. Do not act on it a
    /// second time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
    /// Whether the person wrote more after the question had ended. `text` quotes it. Read it before
    /// acting.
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
        /// The seconds of the wait that are left, if the call had to return before its end.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        wait_left: Option<f64>,
    },
}

/// What a person made of a file or a component.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReviewResult {
    /// The review.
    pub question_id: QuestionId,
    /// `accept` or `reject`, whatever came of the write.
    pub verdict: String,
    /// The person who gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<String>,
    /// Whether the file, or its rejected copy, is on disk. Only a process in the review's
    /// workspace writes.
    pub written: bool,
    /// Where accepted content belongs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_path: Option<String>,
    /// The reviewed file with its workspace in front, as far as that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub full_path: Option<String>,
    /// The copy of rejected content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rejected_file_path: Option<String>,
    /// In a conflict, where the accepted content was saved instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved_as: Option<String>,
    /// Why the write failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub write_error: Option<String>,
    /// Where the content can be downloaded with the agent's token.
    pub content_url: String,
    /// The person's words about the whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Their words about single lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub line_comments: Vec<QuotedComment>,
    /// Whether they changed the content.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// Their changes, as a unified diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// What the component threw while they tried it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runtime_errors: Vec<String>,
}

/// What a call still waits for when it has to return.
#[derive(Clone)]
pub(crate) enum Awaited {
    Answer(QuestionId),
    Messages { session_id: SessionId, seconds: f64 },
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
    pub(super) fn new(outcome: ToolOutcome, session_id: SessionId, text: String) -> Self {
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

    pub(super) fn for_question(question: &Question, outcome: ToolOutcome, text: &str) -> Self {
        let id = json!(question.id());
        let session_id = json!(question.session_id);
        let text = format!("{text}\n(questionId {id}, session {session_id})");
        Self::new(outcome, question.session_id.clone(), text)
    }

    pub(super) fn into_replay(mut self) -> Self {
        self.replayed = true;
        self.text += "\nYou asked this earlier, and the result had not reached you.";
        self
    }

    pub(crate) fn with_repairs(mut self, repairs: Vec<String>) -> Self {
        self.text += &wording::repairs(&repairs);
        self.repairs = repairs;
        self
    }

    /// Mentions the session's unread messages, other than those that this result holds.
    pub(super) fn with_unread_count(mut self, session: Option<&Session>) -> Self {
        let Some(session) = session else {
            return self;
        };
        let included = self.message_seqs();
        let unread = session.unread.iter();
        let count = unread.filter(|seq| !included.contains(seq)).count();
        if count > 0 {
            self.unread_messages = Some(count);
            self.text += &wording::unread(count, &self.session_id);
        }
        self
    }

    /// The result for a caller that was not the first to get it. A cancellation stays as it is,
    /// since nobody can act on it twice.
    pub(crate) fn into_duplicate(mut self) -> Self {
        if !matches!(self.outcome, ToolOutcome::Cancelled { .. }) {
            self.duplicate = true;
            self.text = wording::duplicate(&self.text);
        }
        self
    }

    /// A newer result of the same question, which keeps what this one says about its call.
    pub(crate) fn updated_to(self, mut newer: Self) -> Self {
        if self.replayed {
            newer = newer.into_replay();
        }
        newer.with_repairs(self.repairs)
    }

    /// The result of a whole call, from its first result and the last that its wait received.
    pub(crate) fn followed_by(self, last: Option<Self>) -> Self {
        match last {
            // Of two pending results the first is kept, since only it has the attempt's number.
            Some(last) if last.pending().is_none() => self.updated_to(last),
            _ => self,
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

    /// What is left to wait for, if the call returned before its wait was over.
    pub(crate) fn awaited(&self) -> Option<Awaited> {
        match &self.outcome {
            ToolOutcome::Pending { question_id, .. } => Some(Awaited::Answer(question_id.clone())),
            ToolOutcome::Messages { wait_left, .. } => Some(Awaited::Messages {
                session_id: self.session_id.clone(),
                seconds: (*wait_left)?,
            }),
            _ => None,
        }
    }

    /// The review, if it has a verdict but neither the file nor a copy is on disk.
    pub(crate) fn unwritten_review(&self) -> Option<&QuestionId> {
        let review = self.outcome.review()?;
        let is_on_disk = review.written || review.saved_as.is_some();
        (!is_on_disk).then_some(&review.question_id)
    }

    /// The question, if this result is its last. A verdict whose write has not been tried is not.
    pub(crate) fn completed_question(&self) -> Option<&QuestionId> {
        if let ToolOutcome::Answered { question_id, .. }
        | ToolOutcome::Cancelled { question_id, .. } = &self.outcome
        {
            return Some(question_id);
        }
        let review = self.outcome.review()?;
        let was_tried = self.unwritten_review().is_none() || review.write_error.is_some();
        was_tried.then_some(&review.question_id)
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
}
