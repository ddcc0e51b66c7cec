//! What a tool returns, as data and in words. Some clients show a model only one of the two.

use ask_user_shared::{
    Answer, CancelReason, Field, Form, Outcome, Question, QuestionId, QuestionSummary, Reply, SessionId,
    is_unanswered,
};
use serde::Serialize;
use serde_json::{Value, json};

/// The result of a tool. Serialise it for the model, or hand over just `text`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolResult {
    /// What happened.
    #[serde(flatten)]
    pub outcome: ToolOutcome,
    /// The question's session, which the server mints if the call named none.
    pub session_id: SessionId,
    /// Whether this is the result of an earlier call with the same input, which never received it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replayed: bool,
    /// All of the above in words, and what to do next.
    pub text: String,
}

/// What a call came to. Only `Answered` is a decision.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum ToolOutcome {
    /// A person submitted the form.
    #[non_exhaustive]
    Answered {
        /// The question.
        question_id: QuestionId,
        /// What they filled in.
        answer: Answer,
    },
    /// The question ended and nobody decided.
    #[non_exhaustive]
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
    Pending {
        /// The question.
        question_id: QuestionId,
        /// Where a person answers it.
        url: String,
    },
    /// The session has nothing to wait for.
    #[non_exhaustive]
    #[serde(rename = "none")]
    NothingOpen {
        /// The workspace's questions whose results no agent has, newest first.
        questions: Vec<QuestionSummary>,
    },
}

impl ToolResult {
    pub(super) fn of(question: &Question, url: String) -> Self {
        let (question_id, form) = (question.id().clone(), &question.asked.form);
        let (text, outcome) = match (question.answer(), question.outcome()) {
            (Some(answer), _) => {
                (answered_text(form, &answer.reply), ToolOutcome::Answered { question_id, answer })
            }
            (None, Some(Outcome::Cancelled { reason, comment, .. })) => (
                cancelled_text(form, *reason, comment.as_deref()),
                ToolOutcome::Cancelled { question_id, reason: *reason, comment: comment.clone() },
            ),
            (None, _) => (pending_text(question, &url), ToolOutcome::Pending { question_id, url }),
        };
        let text =
            format!("{text}\n(questionId {}, session {})", json!(question.id()), json!(question.session_id));
        Self { outcome, session_id: question.session_id.clone(), replayed: false, text }
    }

    pub(super) fn into_replay(self) -> Self {
        let text = format!("You asked this earlier, and the result had not reached you.\n{}", self.text);
        Self { replayed: true, text, ..self }
    }

    pub(super) fn nothing_open(session_id: SessionId, questions: Vec<QuestionSummary>) -> Self {
        let mut text = "This session has no open question, so there is no decision to report.".to_owned();
        if questions.is_empty() {
            text += " Call ask_user if you need one.";
        } else {
            text += " If one of these is yours, call wait_for_answer with its questionId:";
        }
        for question in &questions {
            text += &format!(
                "\n- {}: {} ({})",
                question.question_id,
                json!(question.title),
                json!(question.status)
            );
        }
        Self { outcome: ToolOutcome::NothingOpen { questions }, session_id, replayed: false, text }
    }
}

// Text from a person or an agent is quoted as JSON, so that it cannot pass for another line of the result.

fn answered_text(form: &Form, reply: &Reply) -> String {
    let mut text = format!("The user answered {}:", json!(form.title));
    for field in &form.schema.fields {
        let value = reply.values.get(&field.name).filter(|value| !is_unanswered(value));
        let value = value.map_or_else(|| "left empty".into(), |value| value_text(field, value));
        text += &format!("\n- {} ({}): {value}", field.name, json!(field.caption()));
        if let Some(note) = reply.notes.get(&field.name) {
            text += &format!("\n  Their note on this: {}", json!(note));
        }
    }
    text + &comment_text(reply.comment.as_deref()) + "\nGo on with these answers."
}

fn value_text(field: &Field, value: &Value) -> String {
    if let Value::Array(items) = value {
        return items.iter().map(|item| value_text(field, item)).collect::<Vec<_>>().join(", ");
    }
    match value.as_str().and_then(|value| field.option(value)) {
        Some(option) if option.caption() != option.value => format!("{value} ({})", json!(option.caption())),
        _ => value.to_string(),
    }
}

fn cancelled_text(form: &Form, reason: CancelReason, comment: Option<&str>) -> String {
    let what = match reason {
        CancelReason::UserCancelled => "was cancelled by the user",
        CancelReason::Timeout => "timed out",
        _ => "was withdrawn",
    };
    format!(
        "The question {} {what}. Nobody decided, so this is neither approval nor refusal.{}\nDo not assume an answer. \
         Leave what depends on it undone and say so, or ask again if you can make the question easier to answer.",
        json!(form.title),
        comment_text(comment),
    )
}

fn comment_text(comment: Option<&str>) -> String {
    comment.map(|comment| format!("\nTheir comment: {}", json!(comment))).unwrap_or_default()
}

fn pending_text(question: &Question, url: &str) -> String {
    format!(
        "The user has not answered {} yet. It is waiting for them at {url}\nNobody has decided, so do not go on and \
         do not guess. Call wait_for_answer with questionId {}, and with `attempt` one higher each time, until the \
         status changes.",
        json!(question.asked.form.title),
        json!(question.id()),
    )
}
