//! The code that runs beside the agent, and so can reach its files.

pub(crate) mod workspace;
