//! Reviews: questions that show a file or a component, and end in a verdict.

pub(crate) mod diff;
pub(crate) mod render;
