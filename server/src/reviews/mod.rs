//! Reviews. A review is a question that shows a file, a component or a set of changes, and ends
//! in a verdict.
//!
//! The server keeps the texts, but never touches the file. A process beside the agent claims the
//! write, makes it, and reports how it went.

pub(crate) mod changes;
pub(crate) mod claims;
pub(crate) mod comments;
pub(crate) mod diff;
pub(crate) mod earlier;
pub(crate) mod opening;
pub(crate) mod parts;
mod passages;
pub(crate) mod path;
pub(crate) mod render;
pub(crate) mod stale;
pub(crate) mod verdicts;
mod versions;

use crate::core::records::AnyKind;

pub(crate) const RECORD_KINDS: &[&dyn AnyKind] = &[
    &parts::REVIEW_PART,
    &opening::LAST_REVIEW,
    &stale::STALE_FILES,
];
