//! The server's side of relaying: an agent's own prompts, the ends of its turns, and waking it.
//!
//! A *prompt* is a question, a plan or a request for permission that the agent's program shows in
//! its terminal. A *relay* is our process beside that program. Its side is in `clients/relay`.

pub(crate) mod answer;
pub(crate) mod ask;
pub(crate) mod ending;
mod order;
pub(crate) mod title;
pub(crate) mod turns;
pub(crate) mod unattended;
pub(crate) mod waking;
pub(crate) mod wire;

use crate::core::records::AnyKind;

pub(crate) const RECORD_KINDS: &[&dyn AnyKind] = &[&order::LATEST, &waking::TOLD];
