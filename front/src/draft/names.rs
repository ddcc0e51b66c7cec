//! The names and the fixed values of a draft's controls.

pub(crate) use ask_user_shared::draft::{
    COMMENT, OTHER, argument_control, argument_of_control, note_control, other_control,
    value_control,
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

/// The name under which a review's draft holds the person's version.
pub(crate) const CONTENT: &str = "content";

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

pub(crate) fn line_control((from, to): (u64, u64)) -> String {
    format!("line-{from}-{to}")
}

pub(crate) fn lines_of_control(name: &str) -> Option<(u64, u64)> {
    let (from, to) = name.strip_prefix("line-")?.split_once('-')?;
    from.parse().ok().zip(to.parse().ok())
}
