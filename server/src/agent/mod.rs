//! The agent's side of a tool call: the code that runs beside its files and talks to the server.

mod call;
mod in_process;
mod review;
mod transport;
pub(crate) mod watch;
pub(crate) mod workspace;

pub(crate) use self::call::AgentCall;
pub use self::in_process::Tools;
pub(crate) use self::transport::{Prepared, Transport};
