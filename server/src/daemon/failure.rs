//! How a command ends.

use std::fmt::Display;

use crate::{ApiError, BuildError, ErrorCode};

pub(crate) type CliResult<T> = Result<T, Failure>;

/// The process's exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Success = 0,
    /// Cancelled, or No.
    Declined = 1,
    BadInput = 2,
    Failed = 3,
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub exit: Exit,
    pub message: String,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self {
            exit: Exit::Failed,
            message: message.to_string(),
        }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self {
            exit: Exit::BadInput,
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
        let BuildError::Settings(mut message) = error else {
            return Self::new(error);
        };
        // The builder names its own methods; whoever runs the binary knows them by other names.
        for (method, setting) in [
            ("public_url:", "--public-url:"),
            ("frame_origins:", "--frame-origin:"),
            ("webhook:", "--webhook:"),
            ("webhook_secret:", "ASK_USER_WEBHOOK_SECRET:"),
            ("agent_token:", "ASK_USER_AGENT_TOKEN:"),
            ("person_token:", "ASK_USER_PERSON_TOKEN:"),
        ] {
            message = message.replace(method, setting);
        }
        Self::bad_input(message)
    }
}

pub(crate) trait Context<T> {
    /// Fails with "`what`: the cause".
    fn context(self, what: impl Display) -> CliResult<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, what: impl Display) -> CliResult<T> {
        self.map_err(|cause| Failure::new(format!("{what}: {cause}")))
    }
}
