//! What a person sends with a verdict: an edited version, and comments on lines.

use ask_user_shared::{LineComment, Reply, Review};
use serde::{Deserialize, Serialize};

use super::diff;
use super::opening::{LAST_REVIEW, last_review_key};
use super::parts::{self, Part, REVIEW_PART};
use crate::core::{ApiResult, Caller};
use crate::store::Question;
use crate::util::{blocking, secret};

/// A model needs to recognise the lines, not to get a whole file back for each comment.
const MAX_QUOTE_BYTES: usize = 4_000;

/// A line comment, with the lines that it is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct QuotedComment {
    /// The comment.
    #[serde(flatten)]
    pub comment: LineComment,
    /// Those lines of the agent's version, cut short if they are many.
    pub quote: String,
}

/// Stores what a verdict needs before it goes into the log: the person's edit, whose hash is added
/// to `reply`, and the link for the next round. For a review that has ended, nothing is stored.
pub(crate) async fn prepare(
    caller: &Caller,
    question: &Question,
    review: &Review,
    reply: &mut Reply,
    edited_content: Option<String>,
) -> ApiResult<()> {
    let records = caller.records();
    let is_pending = question.settlement.is_none();
    if let Some(edited) = edited_content
        && let Some(edited) = changed_content(caller, question, edited).await?
    {
        let hash = reply.edited_hash.insert(secret::hash(&edited));
        if is_pending {
            let key = parts::key(question.id(), Part::Edit(hash));
            records.put(&REVIEW_PART, &key, edited).await?;
        }
    }
    if is_pending {
        let key = last_review_key(&question.asked, review);
        let id = question.id().clone();
        records.put(&LAST_REVIEW, &key, id).await?;
    }
    Ok(())
}

/// The person's version, with the line endings of the agent's. `None` if they changed nothing.
async fn changed_content(
    caller: &Caller,
    question: &Question,
    edited: String,
) -> ApiResult<Option<String>> {
    parts::check_size(&edited)?;
    let original = parts::proposed_content(caller, question).await?;
    blocking::render(move || {
        let fitted = diff::fit_edit(&original, &edited);
        (edited != original && fitted != original).then_some(fitted)
    })
    .await
}

pub(crate) async fn quoted_comments(
    caller: &Caller,
    question: &Question,
) -> ApiResult<Vec<QuotedComment>> {
    let comments = match question.reply() {
        Some(reply) if !reply.line_comments.is_empty() => reply.line_comments.clone(),
        _ => return Ok(Vec::new()),
    };
    let content = parts::proposed_content(caller, question).await?;
    blocking::render(move || {
        let lines: Vec<&str> = content.lines().collect();
        let with_quote = |comment| QuotedComment {
            quote: quote(&lines, &comment),
            comment,
        };
        comments.into_iter().map(with_quote).collect()
    })
    .await
}

/// The lines that a comment is about. It copies no more of them than it returns.
fn quote(lines: &[&str], comment: &LineComment) -> String {
    let start = (comment.from as usize).saturating_sub(1);
    let lines = lines.get(start..comment.to as usize).unwrap_or_default();
    let mut quote = String::new();
    for (index, line) in lines.iter().enumerate() {
        if index > 0 {
            quote.push('\n');
        }
        let room = MAX_QUOTE_BYTES.saturating_sub(quote.len());
        quote.push_str(&line[..line.floor_char_boundary(room)]);
        if line.len() > room || quote.len() > MAX_QUOTE_BYTES {
            return quote + "…";
        }
    }
    quote
}
