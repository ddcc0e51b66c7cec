//! Checks the comments that come with a verdict, and quotes the lines that each is about.

use std::collections::HashMap;

use ask_user_shared::{Issue, LineComment, Side};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::passages::VisibleText;
use super::versions::{Versions, key_of};
use crate::core::{ApiResult, Caller};
use crate::store::Question;
use crate::util::blocking;

/// A model needs to recognise the lines, not to get a whole file back for each comment.
const MAX_QUOTE_BYTES: usize = 4_000;

/// A line comment, with the lines that it is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct QuotedComment {
    /// The comment.
    #[serde(flatten)]
    pub comment: LineComment,
    /// Those lines of the source, cut short if they are many.
    pub quote: String,
}

impl QuotedComment {
    /// What it is about, for a model. `version` names the text in the review of one file.
    pub(crate) fn subject(&self, version: &str) -> String {
        let mut comment = self.comment.clone();
        comment.path = comment.path.map(|path| json!(path).to_string());
        let mut subject = comment.place();
        if comment.is_on_whole_file() {
            return subject;
        }
        if comment.path.is_none() {
            subject += &match comment.side {
                Side::New => format!(" of {version}"),
                Side::Old => " of the file as it was".into(),
            };
        }
        let Some(passage) = &comment.passage else {
            return format!("{subject}, {}", json!(self.quote));
        };
        subject += &format!(", the words {}", json!(passage));
        if let Some(number) = comment.occurrence {
            subject += &format!(" (occurrence {number} there)");
        }
        subject
    }
}

/// An issue for each comment on lines that do not exist. The review itself has checked those on the
/// new version of a single file.
pub(crate) async fn check_places(
    caller: &Caller,
    question: &Question,
    comments: &[LineComment],
) -> ApiResult<Vec<Issue>> {
    if comments
        .iter()
        .all(|comment| comment.path.is_none() && comment.side.is_new())
    {
        return Ok(Vec::new());
    }
    let versions = Versions::read(caller, question, comments).await?;
    let mut line_counts = HashMap::new();
    let mut issues = Vec::new();
    for (index, comment) in comments.iter().enumerate() {
        let count_lines = || {
            versions
                .text(comment)
                .map(|text| text.lines().count() as u64)
        };
        let fault = match *line_counts
            .entry(key_of(comment))
            .or_insert_with(count_lines)
        {
            _ if versions.has_whole_file(comment) => continue,
            Some(last) if (1..=comment.to).contains(&comment.from) && comment.to <= last => {
                continue;
            }
            Some(last) => format!("Give lines from 1 to {last}, the first before the last."),
            None => "The review shows no lines of that file on that side.".into(),
        };
        issues.push(Issue::new(format!("lineComments[{index}]"), fault));
    }
    Ok(issues)
}

pub(crate) async fn quoted_comments(
    caller: &Caller,
    question: &Question,
) -> ApiResult<Vec<QuotedComment>> {
    let comments = match question.reply() {
        Some(reply) if !reply.line_comments.is_empty() => reply.line_comments.clone(),
        _ => return Ok(Vec::new()),
    };
    let versions = Versions::read(caller, question, &comments).await?;
    blocking::render(move || quote_all(comments, &versions)).await
}

pub(super) fn quote_all(comments: Vec<LineComment>, versions: &Versions) -> Vec<QuotedComment> {
    let mut lines = HashMap::new();
    let mut visible = HashMap::new();
    let mut quoted = Vec::new();
    for mut comment in comments {
        let text = versions.text(&comment).unwrap_or_default();
        if comment.passage.is_some() {
            let visible = visible
                .entry(key_of(&comment))
                .or_insert_with(|| VisibleText::of(text));
            narrow_to_passage(&mut comment, visible);
        }
        let lines: &Vec<&str> = lines
            .entry(key_of(&comment))
            .or_insert_with(|| text.lines().collect());
        quoted.push(QuotedComment {
            quote: quote(lines, &comment),
            comment,
        });
    }
    quoted
}

/// The pane knows only the lines of the blocks that a passage is in. This finds its own.
fn narrow_to_passage(comment: &mut LineComment, visible: &VisibleText) {
    let mut places = visible.find(comment.passage.as_deref().unwrap_or_default());
    places.retain(|(from, to)| *from >= comment.from && *to <= comment.to);
    let index = match comment.occurrence {
        Some(number) => (number as usize).saturating_sub(1),
        None if places.len() == 1 => 0,
        None => return,
    };
    let Some(&(from, to)) = places.get(index) else {
        return;
    };
    let count_within = |places: &[(u64, u64)]| {
        places
            .iter()
            .filter(|place| place.0 >= from && place.1 <= to)
            .count() as u32
    };
    comment.from = from;
    comment.to = to;
    comment.occurrence = (count_within(&places) > 1).then(|| count_within(&places[..=index]));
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
