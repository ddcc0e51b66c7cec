//! Brings the comments of the last round into this one. Each follows its text, or is outdated.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::time::Instant;

use ask_user_shared::{EarlierComment, EarlierReview, LineComment};
use similar::{DiffOp, DiffTag};

use super::changes::ChangeSet;
use super::comments::{QuotedComment, quote_all};
use super::diff;
use super::passages::VisibleText;
use super::versions::{Versions, key_of};
use crate::core::{ApiResult, Caller, errors};
use crate::store::Question;
use crate::util::blocking;

/// The first and the last line, from 1.
type Lines = (u64, u64);

pub(crate) async fn read(caller: &Caller, question: &Question) -> ApiResult<EarlierReview> {
    let review = question.asked.review.as_ref();
    let previous = review.and_then(|review| review.previous.as_ref());
    let previous = caller
        .question(previous.ok_or_else(errors::not_a_review)?)
        .await?;
    let reply = previous.reply().ok_or_else(errors::not_a_review)?;
    let comments = reply.line_comments.clone();
    let before = Versions::read(caller, &previous, &comments).await?;
    let mut moved = comments.clone();
    if let Some(earlier) = &before.changes {
        let changes = ChangeSet::read(caller, question).await?;
        for comment in &mut moved {
            let file = comment.path.as_deref().and_then(|path| earlier.file(path));
            if let Some(renamed) = file.and_then(|file| changes.counterpart_of(file)) {
                comment.path = Some(renamed.path.clone());
            }
        }
    }
    let now = Versions::read(caller, question, &moved).await?;
    let paths = moved.into_iter().map(|comment| comment.path).collect();
    let work = move || follow_all(quote_all(comments, &before), paths, &before, &now);
    Ok(EarlierReview {
        is_accepted: reply.accepts(),
        comment: reply.overall_comment(),
        line_comments: blocking::render(work).await?,
    })
}

/// `paths` has the present path of each comment's file.
fn follow_all(
    quoted: Vec<QuotedComment>,
    paths: Vec<Option<String>>,
    before: &Versions,
    now: &Versions,
) -> Vec<EarlierComment> {
    let deadline = diff::shared_deadline();
    let mut revisions = HashMap::new();
    let mut followed = Vec::new();
    for (QuotedComment { mut comment, quote }, path) in quoted.into_iter().zip(paths) {
        let old_text = before.text(&comment);
        comment.path = path;
        let lines = match old_text.zip(now.text(&comment)) {
            _ if now.has_whole_file(&comment) => Some((0, 0)),
            Some((old, new)) => revisions
                .entry(key_of(&comment))
                .or_insert_with(|| Revision::new(old, new, deadline))
                .follow(&comment),
            None => None,
        };
        if let Some((from, to)) = lines {
            comment.from = from;
            comment.to = to;
        }
        followed.push(EarlierComment {
            comment,
            quote,
            is_outdated: lines.is_none(),
        });
    }
    followed
}

/// One text in two rounds.
struct Revision<'a> {
    old_lines: Vec<&'a str>,
    new_text: &'a str,
    steps: Vec<DiffOp>,
    visible: OnceCell<VisibleText>,
}

impl<'a> Revision<'a> {
    fn new(old: &'a str, new: &'a str, deadline: Instant) -> Self {
        let old_lines: Vec<&str> = old.lines().collect();
        let new_lines: Vec<&str> = new.lines().collect();
        Self {
            steps: diff::steps_until(&old_lines, &new_lines, deadline),
            old_lines,
            new_text: new,
            visible: OnceCell::new(),
        }
    }

    /// Where the comment's text is now. `None` if it has changed, is gone, or could be in several
    /// places.
    fn follow(&self, comment: &LineComment) -> Option<Lines> {
        let old = (comment.from as usize).checked_sub(1)?..comment.to as usize;
        let step = self
            .steps
            .iter()
            .find(|step| step.old_range().contains(&old.start))?;
        if step.tag() == DiffTag::Equal && old.end <= step.old_range().end {
            let start = step.new_range().start + old.start - step.old_range().start;
            return Some((start as u64 + 1, (start + old.len()) as u64));
        }
        let mut places = match &comment.passage {
            Some(passage) => self
                .visible
                .get_or_init(|| VisibleText::of(self.new_text))
                .find(passage),
            None => self.find_lines(self.old_lines.get(old)?),
        };
        // Only text that the agent has written anew can be this one, reworded around or moved.
        // Text that was there before is another place with the same words.
        places.retain(|lines| !self.is_unchanged(*lines));
        places.dedup();
        match places[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    fn is_unchanged(&self, (from, to): Lines) -> bool {
        let after = self
            .steps
            .partition_point(|step| step.new_range().end < from as usize);
        let step = self.steps.get(after);
        step.is_some_and(|step| step.tag() == DiffTag::Equal && to as usize <= step.new_range().end)
    }

    /// Each place where exactly these lines stand. Blank lines or lone brackets say nothing about
    /// their place, and are never looked for.
    fn find_lines(&self, lines: &[&str]) -> Vec<Lines> {
        let wanted = format!("\n{}\n", lines.join("\n"));
        let mut places = Vec::new();
        if !wanted.contains(char::is_alphanumeric) {
            return places;
        }
        let text = format!("\n{}\n", self.new_text.replace("\r\n", "\n"));
        let mut line = 1;
        let mut counted = 0;
        for (start, _) in text.match_indices(&wanted) {
            line += text[counted..start].matches('\n').count() as u64;
            counted = start;
            places.push((line, line + lines.len() as u64 - 1));
        }
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn follow(old: &str, new: &str, (from, to): Lines, passage: Option<&str>) -> Option<Lines> {
        let mut comment = LineComment::new(from, to, "Why?".into());
        comment.passage = passage.map(String::from);
        Revision::new(old, new, diff::shared_deadline()).follow(&comment)
    }

    #[test]
    fn a_comment_follows_lines_that_shift_or_move() {
        assert_eq!(
            follow("a\nb\nc\n", "x\na\nb\nc\n", (2, 3), None),
            Some((3, 4))
        );
        assert_eq!(
            follow("a\nb\nc\nd\n", "b\nc\nd\na\n", (1, 1), None),
            Some((4, 4))
        );
    }

    #[test]
    fn a_comment_on_changed_lines_is_outdated_even_if_they_have_a_twin() {
        assert_eq!(follow("a\nb\nc\n", "a\nB\nc\n", (2, 3), None), None);
        assert_eq!(follow("x\na\nb\nx\n", "y\na\nb\nx\n", (1, 1), None), None);
    }

    #[test]
    fn a_comment_follows_its_sentence_while_the_paragraph_changes() {
        let old = "Stop it. Drop the table.\n";
        let passage = Some("Drop the table.");
        assert_eq!(
            follow(
                old,
                "# Plan\n\nWait.\nDrop the\n*table*.\n",
                (1, 1),
                passage
            ),
            Some((4, 5))
        );
        assert_eq!(
            follow(old, "Stop it. Keep the table.\n", (1, 1), passage),
            None
        );
    }
}
