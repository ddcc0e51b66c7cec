//! Change sets: reviews of all that has changed in a git working tree.

#[allow(dead_code, reason = "no tool takes a snapshot yet")]
pub(crate) mod snapshot;
