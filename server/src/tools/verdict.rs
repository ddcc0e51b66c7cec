//! The result of a review that has a verdict, as data and in words.

use ask_user_shared::{Question, QuestionId, Reply, Review, ReviewKind, Written};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::ToolOutcome;
use crate::core::{ApiResult, Caller};
use crate::reviews::diff;
use crate::reviews::parts;
use crate::reviews::verdicts::{QuotedComment, quoted_comments};
use crate::util::blocking;

/// A model that needs more of an edit can read the file.
const LONGEST_DIFF_BYTES: usize = 64 * 1024;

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
    /// Whether the file, or its rejected copy, is on disk. Only a process in the review's workspace writes.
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

pub(super) async fn outcome(
    caller: &Caller,
    question: &Question,
    review: &Review,
    reply: &Reply,
    root: &str,
) -> ApiResult<(ToolOutcome, String)> {
    let overall = reply
        .values
        .get("comment")
        .and_then(|comment| comment.as_str())
        .filter(|text| !text.trim().is_empty());
    let remarks: Vec<&str> = overall
        .into_iter()
        .chain(
            reply
                .notes
                .values()
                .chain(&reply.comment)
                .map(String::as_str),
        )
        .collect();
    let mut result = ReviewResult {
        question_id: question.id().clone(),
        verdict: if reply.accepts() { "accept" } else { "reject" }.into(),
        written: matches!(question.written(), Some(Written::Saved { .. })),
        file_path: reply.accepts().then(|| review.file_path.clone()),
        full_path: Some(question.full_path(&review.file_path)),
        answered_by: question
            .settlement
            .as_ref()
            .and_then(|settlement| settlement.by.clone()),
        rejected_file_path: None,
        saved_as: None,
        write_error: None,
        content_url: format!("{root}/api/v1/reviews/{}/content", question.id()),
        comment: (!remarks.is_empty()).then(|| remarks.join("\n\n")),
        line_comments: quoted_comments(caller, question).await?,
        edited: reply.edited_hash.is_some(),
        diff: edits(caller, question, review, reply).await?,
        runtime_errors: reply.runtime_errors.clone(),
    };
    match question.written().cloned() {
        Some(Written::Saved { path }) if !reply.accepts() => result.rejected_file_path = Some(path),
        Some(Written::Conflict { path }) => result.saved_as = Some(path),
        Some(Written::Failed { error }) => result.write_error = Some(error),
        _ => {}
    }
    let text = words(&result, question, review);
    let status = match (review.kind, reply.accepts()) {
        _ if result.saved_as.is_some() => ToolOutcome::Conflict,
        _ if result.write_error.is_some() => ToolOutcome::Failed,
        (ReviewKind::Component, true) => ToolOutcome::Accept,
        (ReviewKind::Component, false) => ToolOutcome::Reject,
        (_, true) => ToolOutcome::Accepted,
        (_, false) => ToolOutcome::Rejected,
    };
    Ok((status(Box::new(result)), text))
}

async fn edits(
    caller: &Caller,
    question: &Question,
    review: &Review,
    reply: &Reply,
) -> ApiResult<Option<String>> {
    if reply.edited_hash.is_none() {
        return Ok(None);
    }
    let (old, new, path) = (
        parts::proposed_content(caller, question).await?,
        parts::final_content(caller, question).await?,
        review.file_path.clone(),
    );
    let mut diff = blocking::render(move || diff::unified(&old, &new, &path)).await?;
    if diff.len() > LONGEST_DIFF_BYTES {
        diff.replace_range(
            diff.floor_char_boundary(LONGEST_DIFF_BYTES)..,
            "\n(The rest is left out.)\n",
        );
    }
    Ok(Some(diff))
}

fn words(result: &ReviewResult, question: &Question, review: &Review) -> String {
    let full = |path: &str| json!(question.full_path(path));
    let ReviewResult {
        rejected_file_path,
        saved_as,
        write_error,
        content_url,
        ..
    } = result;
    let is_accepted = result.file_path.is_some();
    let fate = match (rejected_file_path, saved_as, write_error) {
        (Some(copy), ..) => {
            format!(
                "The file was left alone, and the rejected version is saved as {}.",
                full(copy)
            )
        }
        (_, Some(copy), _) => format!(
            "But the file changed during the review, so it was left alone. The accepted version is saved as {}. Merge the \
             two, and have the result reviewed.",
            full(copy)
        ),
        (.., Some(error)) => format!(
            "But writing failed, and nothing was changed: {}. Mend the cause and call wait_for_answer to try again. The \
             content is kept at {content_url}",
            json!(error)
        ),
        _ if result.written && review.base_is_not_utf8 => {
            format!(
                "The file is written at {}. It was not UTF-8 before, and now is.",
                full(&review.file_path)
            )
        }
        _ if result.written => format!("The file is written at {}.", full(&review.file_path)),
        _ => format!(
            "Nothing is written yet. That happens when wait_for_answer is called in the workspace {}.",
            json!(question.asked.asker.workspace)
        ),
    };
    let mut text = format!(
        "The user {} {}. {fate}",
        if is_accepted { "accepted" } else { "rejected" },
        json!(review.file_path)
    );
    text.extend(
        result
            .comment
            .iter()
            .map(|comment| format!("\nTheir comment: {}", json!(comment))),
    );
    for QuotedComment { comment, quote } in &result.line_comments {
        text += &format!(
            "\n{} of your version, {}: {}",
            comment.place(),
            json!(quote),
            json!(comment.text)
        );
    }
    text.extend(result.diff.iter().map(|diff| {
        format!(
            "\nThey edited it first. Their changes, as a diff: {}",
            json!(diff)
        )
    }));
    text.extend(
        result
            .runtime_errors
            .iter()
            .map(|error| format!("\nYour component threw: {}", json!(error))),
    );
    text + if is_accepted {
        ""
    } else {
        "\nDo not write it. Revise it and ask for another review, or ask what they want."
    }
}
