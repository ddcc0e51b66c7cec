//! What is known about each agent product.

#[cfg(feature = "cli")]
pub(crate) mod agents;
#[cfg(feature = "cli")]
pub(crate) mod config_file;
pub(crate) mod mcp;
#[cfg(feature = "cli")]
pub(crate) mod variables;
