//! The names and the fixed values of a draft's controls.

use std::hash::{DefaultHasher, Hash, Hasher};

use ask_user_shared::LineComment;
use ask_user_shared::draft::VIEWED;

use crate::json;
pub(crate) use ask_user_shared::draft::{
    COMMENT, CONTENT, FIRST_ARGUMENT_FIELD, OTHER, argument_control, argument_of_control, fields,
    note_control, offset_control, other_control, value_control, zone_control,
};

/// The position, in a prompt's verdict form, of the field that grants more than the one action.
pub(crate) const EXTRA_FIELD: usize = 2;

/// The name of the control for the reason to cancel.
pub(crate) const REASON: &str = "reason";
/// Ticked in a draft whose reason to cancel was dismissed with "Keep it open".
pub(crate) const REASON_DISMISSED: &str = "reason-put-away";
/// Ticked in a draft whose reason is a question for the agent.
pub(crate) const ASKS_BACK: &str = "asks-back";
/// The value of a ticked checkbox. A choice control's values are the positions of its options.
pub(crate) const TICKED: &str = "on";

const DISPLACED: &str = "displaced-";

/// Holds the names of the files that were chosen for a file field, and have not arrived.
pub(crate) fn awaited_control(value_control: &str) -> String {
    format!("{value_control}-awaited")
}

/// Holds the value that lost when `control` was changed in two places. As part of the draft it
/// reaches every device, and stays until the person takes or discards it.
pub(crate) fn displaced_control(control: &str) -> String {
    format!("{DISPLACED}{control}")
}

/// The control whose displaced value `name` holds, if it holds one.
pub(crate) fn control_of_displaced(name: &str) -> Option<&str> {
    name.strip_prefix(DISPLACED)
}

/// The control for a comment at the same place as this one.
pub(crate) fn comment_control(comment: &LineComment) -> String {
    let name = format!("line-{}-{}", comment.from, comment.to);
    if has_only_lines(comment) {
        return name;
    }
    format!(
        "{name}-{}",
        short_hash((
            &comment.path,
            comment.side,
            &comment.passage,
            comment.occurrence
        ))
    )
}

/// What a comment's control holds: its text, and then its place as JSON if that is more than the
/// lines in the control's name.
pub(crate) fn comment_values(mut comment: LineComment) -> Vec<String> {
    let text = std::mem::take(&mut comment.text);
    if text.is_empty() {
        return Vec::new();
    }
    let mut values = vec![text];
    if !has_only_lines(&comment) {
        values.extend(serde_json::to_string(&comment).ok());
    }
    values
}

/// `None` unless the control is for a comment.
pub(crate) fn comment_of_control(name: &str, values: &[String]) -> Option<LineComment> {
    let mut numbers = name.strip_prefix("line-")?.split('-').map(str::parse);
    let from = numbers.next()?.ok()?;
    let to = numbers.next()?.ok()?;
    let place = values.get(1).and_then(|text| json::parse(text));
    let mut comment = place.unwrap_or(LineComment::new(from, to, String::new()));
    comment.text = values.first().cloned().unwrap_or_default();
    Some(comment)
}

fn has_only_lines(comment: &LineComment) -> bool {
    comment.path.is_none() && comment.side.is_new() && comment.passage.is_none()
}

/// Whether it marks a change set's file as viewed. That is only for the person, and is never sent.
pub(crate) fn is_viewed_control(name: &str) -> bool {
    name.starts_with(VIEWED)
}

/// Another build may hash differently, so a draft's comments are found by their place and never by
/// this.
fn short_hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
