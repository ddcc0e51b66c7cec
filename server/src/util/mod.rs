//! Small helpers that know nothing about questions. Every other folder may use them.

pub(crate) mod age;
pub(crate) mod blocking;
pub(crate) mod clock;
#[cfg(feature = "cli")]
pub(crate) mod file_edit;
pub(crate) mod json_text;
pub(crate) mod loopback;
pub(crate) mod media_type;
pub(crate) mod memory;
pub(crate) mod private_fs;
#[cfg(any(
    feature = "ntfy",
    feature = "telegram",
    feature = "telemetry",
    feature = "webhook"
))]
pub(crate) mod retry_after;
#[cfg(any(
    feature = "ntfy",
    feature = "telegram",
    feature = "telemetry",
    feature = "webhook"
))]
pub(crate) mod root_cause;
pub(crate) mod secret;
#[cfg(feature = "cli")]
pub(crate) mod terminal;
pub(crate) mod unstoppable;
pub(crate) mod user_folders;
pub(crate) mod validation;
