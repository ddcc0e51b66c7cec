//! Builds the result of a question that is pending, cancelled or answered. Verdicts are in
//! `verdict.rs`.

use ask_user_shared::{Answer, CancelReason, Outcome, Question, Route};

use super::{ReceivedFile, ToolOutcome, ToolResult, wording};
use crate::core::QuestionKind;
use crate::util::clock;

/// `root` is what the server's addresses start with, and `attempt` is how many times the agent has
/// waited before. With `may_go_on`, an answer ends by telling the model to act on it.
pub(super) fn result(question: &Question, root: &str, attempt: u64, may_go_on: bool) -> ToolResult {
    if let Some(answer) = question.answer() {
        return answered(question, answer, root, may_go_on);
    }
    match question.outcome() {
        Some(Outcome::Cancelled {
            reason, comment, ..
        }) => cancelled(question, *reason, comment.clone()),
        Some(_) => cancelled(question, CancelReason::Aborted, None),
        None => pending(question, root, attempt),
    }
}

fn answered(question: &Question, answer: Answer, root: &str, may_go_on: bool) -> ToolResult {
    let mut files = Vec::new();
    for file in &answer.reply.files {
        files.push(ReceivedFile {
            url: format!("{root}/api/v1/files/{}", file.file_id),
            attachment: file.clone(),
            path: None,
        });
    }
    let form = &question.asked.form;
    let text = match QuestionKind::of(question) {
        QuestionKind::QuestionList => wording::responses(form, &answer),
        _ if may_go_on => wording::answered(form, &answer, &files) + wording::GO_AHEAD,
        _ => wording::answered(form, &answer, &files),
    };
    let outcome = ToolOutcome::Answered {
        question_id: question.id().clone(),
        answer,
    };
    let mut result = ToolResult::for_question(question, outcome, &text);
    result.files = files;
    result
}

fn cancelled(question: &Question, reason: CancelReason, comment: Option<String>) -> ToolResult {
    let text = wording::cancelled(&question.asked.form, reason, comment.as_deref());
    let outcome = ToolOutcome::Cancelled {
        question_id: question.id().clone(),
        reason,
        comment,
    };
    ToolResult::for_question(question, outcome, &text)
}

fn pending(question: &Question, root: &str, attempt: u64) -> ToolResult {
    let url = Route::Question(question.id().clone()).href(root);
    let text = wording::pending(question, &url, attempt.saturating_add(1));
    let deadline = question.asked.expires_at;
    let outcome = ToolOutcome::Pending {
        question_id: question.id().clone(),
        url,
        expires_in_ms: deadline.map(|deadline| deadline.since(clock::now()).as_millis() as u64),
    };
    ToolResult::for_question(question, outcome, &text)
}
