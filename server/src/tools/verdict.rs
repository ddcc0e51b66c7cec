//! Builds the result of a review that has a verdict, as data and in words.

use ask_user_shared::{Question, Review, ReviewKind, Written};
use serde_json::json;

use super::{ReviewResult, ToolOutcome, ToolResult, wording};
use crate::core::{ApiResult, Caller, QuestionKind};
use crate::reviews::verdicts::{self, QuotedComment};
use crate::reviews::{diff, parts};
use crate::util::blocking;

/// A model that needs more of an edit can read the file.
const MAX_DIFF_BYTES: usize = 64 * 1024;

/// `None` unless the question is a review with a verdict. `root` is what the server's addresses
/// start with.
pub(super) async fn result(
    caller: &Caller,
    question: &Question,
    root: &str,
) -> ApiResult<Option<ToolResult>> {
    let Some((review, reply)) = QuestionKind::of(question).review().zip(question.reply()) else {
        return Ok(None);
    };
    let settlement = question.settlement.as_ref();
    let mut result = ReviewResult {
        question_id: question.id().clone(),
        verdict: if reply.accepts() { "accept" } else { "reject" }.into(),
        written: matches!(question.written(), Some(Written::Saved { .. })),
        file_path: reply.accepts().then(|| review.file_path.clone()),
        full_path: Some(question.full_path(&review.file_path)),
        answered_by: settlement.and_then(|settlement| settlement.by.clone()),
        rejected_file_path: None,
        saved_as: None,
        write_error: None,
        content_url: format!("{root}/api/v1/reviews/{}/content", question.id()),
        comment: reply.overall_comment(),
        line_comments: verdicts::quoted_comments(caller, question).await?,
        edited: reply.edited_hash.is_some(),
        diff: None,
        runtime_errors: reply.runtime_errors.clone(),
        preview_limits: [review.preview_limits.as_slice(), &reply.preview_limits].concat(),
    };
    if result.edited {
        result.diff = Some(diff_of_edits(caller, question, review).await?);
    }
    match question.written().cloned() {
        Some(Written::Saved { path }) if !reply.accepts() => result.rejected_file_path = Some(path),
        Some(Written::Conflict { path }) => result.saved_as = Some(path),
        Some(Written::Failed { error }) => result.write_error = Some(error),
        _ => {}
    }
    let text = describe(&result, question, review);
    let status = match (review.kind, reply.accepts()) {
        _ if result.saved_as.is_some() => ToolOutcome::Conflict,
        _ if result.write_error.is_some() => ToolOutcome::Failed,
        (ReviewKind::Component, true) => ToolOutcome::Accept,
        (ReviewKind::Component, false) => ToolOutcome::Reject,
        (_, true) => ToolOutcome::Accepted,
        (_, false) => ToolOutcome::Rejected,
    };
    let outcome = status(Box::new(result));
    Ok(Some(ToolResult::for_question(question, outcome, &text)))
}

async fn diff_of_edits(caller: &Caller, question: &Question, review: &Review) -> ApiResult<String> {
    let old = parts::proposed_content(caller, question).await?;
    let new = parts::final_content(caller, question).await?;
    let path = review.file_path.clone();
    let mut diff = blocking::render(move || diff::unified(&old, &new, &path)).await?;
    if diff.len() > MAX_DIFF_BYTES {
        diff.truncate(diff.floor_char_boundary(MAX_DIFF_BYTES));
        diff += "\n(The rest is left out.)\n";
    }
    Ok(diff)
}

fn describe(result: &ReviewResult, question: &Question, review: &Review) -> String {
    let is_accepted = result.file_path.is_some();
    let verb = if is_accepted { "accepted" } else { "rejected" };
    let write = describe_write(result, question, review);
    let mut text = format!("The user {verb} {}. {write}", json!(review.file_path));
    text += &wording::comment_line(result.comment.as_deref());
    for QuotedComment { comment, quote } in &result.line_comments {
        text += &format!(
            "\n{} of your version, {}: {}",
            comment.place(),
            json!(quote),
            json!(comment.text)
        );
    }
    if let Some(diff) = &result.diff {
        let diff = json!(diff);
        text += &format!("\nThey edited it first. Their changes, as a diff: {diff}");
    }
    for error in &result.runtime_errors {
        text += &format!("\nYour component threw: {}", json!(error));
    }
    for limit in &result.preview_limits {
        let limit = json!(limit);
        text += &format!("\nA limit of the preview, and no fault of your component: {limit}");
    }
    if !is_accepted {
        text += "\nDo not write it. Revise it and ask for another review, or ask what they want.";
    }
    text
}

/// Says what is on disk now.
fn describe_write(result: &ReviewResult, question: &Question, review: &Review) -> String {
    let full_path = |path: &str| json!(question.full_path(path));
    if let Some(copy) = &result.rejected_file_path {
        let copy = full_path(copy);
        return format!("The file was left alone, and the rejected version is saved as {copy}.");
    }
    if let Some(copy) = &result.saved_as {
        return format!(
            "But the file changed during the review, so it was left alone. The accepted version \
             is saved as {}. Merge the two, and have the result reviewed.",
            full_path(copy)
        );
    }
    if let Some(error) = &result.write_error {
        return format!(
            "But writing failed, and nothing was changed: {}. Mend the cause and call \
             wait_for_answer to try again. The content is kept at {}",
            json!(error),
            result.content_url
        );
    }
    if !result.written {
        return format!(
            "Nothing is written yet. That happens when wait_for_answer is called in the workspace \
             {}.",
            json!(question.asked.asker.workspace)
        );
    }
    let mut text = format!("The file is written at {}.", full_path(&review.file_path));
    if review.base_is_not_utf8 {
        text += " It was not UTF-8 before, and now is.";
    }
    text
}
