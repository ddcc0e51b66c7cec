//! What a host uses to set the plugin up.

pub(crate) mod builder;
pub(crate) mod manifest;
mod settings;
