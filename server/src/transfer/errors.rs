//! Why an export or an import fails.

use std::fmt::Display;
use std::io;

use ask_user_shared::{ApiError, ErrorCode, QuestionId};

use crate::store::StoreError;

/// Why an export stopped.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Usually the client has gone.
    #[error("cannot write the export: {0}")]
    Output(#[from] io::Error),
    #[error("cannot encode the export: {0}")]
    Encoding(#[from] serde_json::Error),
    #[error("a session was deleted while it was being exported")]
    SessionDeleted,
    #[error("the plugin's layout cannot hold the outcome of question {0}")]
    UnknownOutcome(QuestionId),
}

/// The file to import has a fault, which was found before anything was written.
pub(super) fn bad_file(fault: impl Display) -> ApiError {
    let message = format!("Nothing was imported. {fault}.");
    ApiError::new(ErrorCode::Validation, message)
}

/// The server's temporary copy of the file to import could not be read.
pub(super) fn unreadable_upload(error: io::Error) -> ApiError {
    tracing::error!("cannot read the file to import: {error}");
    ApiError::new(
        ErrorCode::RuntimeUnavailable,
        "The server cannot read its copy of the file to import. It is safe to try again. \
         The server's log names the cause.",
    )
}
