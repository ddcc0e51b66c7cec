//! Small helpers that know nothing about questions. Every other folder may use them.

pub(crate) mod blocking;
pub(crate) mod clock;
pub(crate) mod json_text;
pub(crate) mod private_fs;
pub(crate) mod secret;
#[cfg(feature = "cli")]
pub(crate) mod terminal;
pub(crate) mod validation;
