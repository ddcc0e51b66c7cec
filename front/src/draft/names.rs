//! The names and the fixed values of a draft's controls.
//!
//! Fields are named by position, since an agent's names could shadow the form element's properties.

/// The name of the control for a comment on the whole answer.
pub(crate) const COMMENT: &str = "comment";
/// The name of the control for the reason to cancel.
pub(crate) const REASON: &str = "reason";
/// Ticked in a draft whose reason to cancel was dismissed with "Keep it open".
pub(crate) const REASON_DISMISSED: &str = "reason-put-away";
/// The value of a ticked checkbox. A choice control's values are the positions of its options.
pub(crate) const TICKED: &str = "on";
/// The value of the option that stands for the person's own text.
pub(crate) const OTHER: &str = "other";

/// The name under which a review's draft holds the person's version.
pub(crate) const CONTENT: &str = "content";

const DISPLACED: &str = "displaced-";

pub(crate) fn value_control(index: usize) -> String {
    format!("field-{index}")
}

pub(crate) fn note_control(index: usize) -> String {
    format!("note-{index}")
}

pub(crate) fn other_control(value_control: &str) -> String {
    format!("{value_control}-other")
}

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

pub(crate) fn line_control((from, to): (u64, u64)) -> String {
    format!("line-{from}-{to}")
}

pub(crate) fn lines_of_control(name: &str) -> Option<(u64, u64)> {
    let (from, to) = name.strip_prefix("line-")?.split_once('-')?;
    from.parse().ok().zip(to.parse().ok())
}
