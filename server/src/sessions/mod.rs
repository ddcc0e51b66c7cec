//! Sessions. A session is one conversation with an agent, and its log holds everything that was
//! asked, answered and written in it.

pub(crate) mod feedback;
pub(crate) mod messages;
pub(crate) mod prune;
pub(crate) mod timeline;
