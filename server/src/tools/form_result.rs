//! Builds the result of a question that is pending, cancelled or answered. Verdicts are in
//! `verdict.rs`.

use ask_user_shared::{Answer, CancelReason, Outcome, Question, QuestionId, Route};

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

fn answered(question: &Question, mut answer: Answer, root: &str, may_go_on: bool) -> ToolResult {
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
    let data = answer.reply.data.take();
    let outcome = ToolOutcome::Answered {
        question_id: question.id().clone(),
        answer,
    };
    let mut result = ToolResult::for_question(question, outcome, &text);
    result.data = data;
    result.files = files;
    result
}

fn cancelled(question: &Question, reason: CancelReason, comment: Option<String>) -> ToolResult {
    let asked_back = question.outcome().and_then(Outcome::question_asked_back);
    let text = match asked_back {
        Some(comment) => wording::asked_back(question, comment),
        None => wording::cancelled(&question.asked.form, reason, comment.as_deref()),
    };
    let outcome = ToolOutcome::Cancelled {
        question_id: question.id().clone(),
        reason,
        comment,
        asked_back: asked_back.is_some(),
    };
    ToolResult::for_question(question, outcome, &text)
}

fn pending(question: &Question, root: &str, attempt: u64) -> ToolResult {
    let text = wording::pending(question, &url(question, root), attempt.saturating_add(1));
    ToolResult::for_question(
        question,
        pending_outcome(question, root, Vec::new(), false),
        &text,
    )
}

/// The result of a pending question that was asked without blocking.
pub(super) fn queued(question: &Question, root: &str) -> ToolResult {
    let text = wording::queued(question, &url(question, root));
    ToolResult::for_question(
        question,
        pending_outcome(question, root, Vec::new(), true),
        &text,
    )
}

/// The result of a wait for several questions that are all still pending. `None` if there are none.
pub(super) fn several_pending(
    questions: &[Question],
    root: &str,
    attempt: u64,
) -> Option<ToolResult> {
    // A client gives up on a server that is silent past the deadline, so this names the nearest.
    let deadline =
        |question: &&Question| question.asked.expires_at.map_or(i64::MAX, |at| at.millis());
    let first = questions.iter().min_by_key(deadline)?;
    let ids = questions
        .iter()
        .map(|question| question.id().clone())
        .collect();
    let text = wording::several_pending(questions, attempt.saturating_add(1));
    Some(ToolResult::for_question(
        first,
        pending_outcome(first, root, ids, false),
        &text,
    ))
}

fn pending_outcome(
    question: &Question,
    root: &str,
    question_ids: Vec<QuestionId>,
    queued: bool,
) -> ToolOutcome {
    let deadline = question.asked.expires_at;
    ToolOutcome::Pending {
        question_id: question.id().clone(),
        url: url(question, root),
        expires_in_ms: deadline.map(|deadline| deadline.since(clock::now()).as_millis() as u64),
        expires_at: deadline,
        question_ids,
        queued,
    }
}

fn url(question: &Question, root: &str) -> String {
    Route::Question(question.id().clone()).href(root)
}
