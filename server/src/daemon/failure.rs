//! The error of the standalone server and its clients: a message for whoever ran the program.

use std::fmt::Display;

use ask_user_shared::{ApiError, ErrorCode};
use serde::{Deserialize, Serialize};

use crate::plugin::builder::BuildError;

/// A background server sends this as JSON to the client that started it. That client may be of
/// another version, so the field names must not change.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub message: String,
    /// Whether an option or an input was wrong, so that trying again cannot help.
    pub is_bad_input: bool,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self {
            is_bad_input: false,
            message: message.to_string(),
        }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self {
            is_bad_input: true,
            message: message.to_string(),
        }
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        match error.code {
            ErrorCode::Validation
            | ErrorCode::SchemaInvalid
            | ErrorCode::TooLarge
            | ErrorCode::NotFound => Self::bad_input(error),
            _ => Self::new(error),
        }
    }
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Settings(message) => Self::bad_input(message),
            error => Self::new(error),
        }
    }
}

pub(crate) trait Context<T> {
    /// Fails with "`what`: the cause".
    fn context(self, what: impl Display) -> Result<T, Failure>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, what: impl Display) -> Result<T, Failure> {
        self.map_err(|cause| Failure::new(format!("{what}: {cause}")))
    }
}
