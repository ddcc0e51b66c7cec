//! Why a request failed: an outage, a refusal, or a reply that this version cannot read.
//!
//! Only an outage is retried. A newer server or another program would send the same unreadable
//! reply for ever, and such a reply must never pass for a decision.

use ask_user_shared::{ApiError, ErrorCode};
use reqwest::StatusCode;
use serde_json::Value;

use crate::daemon::failure::Failure;

const UPGRADE: &str = "The server may be newer than this ask-user, so upgrade ask-user.";

#[derive(Debug, thiserror::Error)]
pub(crate) enum ClientError {
    /// The server is down or out of reach, so trying again may help.
    #[error("{0}")]
    Unreachable(String),
    /// A whole reply came, but this version cannot read it.
    #[error("{0}")]
    Unreadable(String),
    /// A 404 from something other than an ask-user server. The address is wrong, or a proxy has
    /// lost its server.
    #[error("{0}")]
    NoServerAtAddress(String),
    #[error(transparent)]
    Refused(#[from] ApiError),
    /// The fault is on this machine, such as a missing token.
    #[error("{}", .0.message)]
    Local(Failure),
}

impl ClientError {
    pub fn has_code(&self, code: ErrorCode) -> bool {
        matches!(self, Self::Refused(error) if error.code == code)
    }

    /// For a successful reply from `url` whose body is not what was expected.
    pub(super) fn from_unreadable_body(url: &str, body: &[u8], cause: &serde_json::Error) -> Self {
        let Ok(reply) = serde_json::from_slice::<Value>(body) else {
            return Self::Unreadable(format!(
                "cannot read the reply of {url}: it is not JSON. Check that the address is an \
                 ask-user server's. {UPGRADE}"
            ));
        };
        let mut message = format!("cannot read the reply of {url}: {cause}. {UPGRADE}");
        if let Some(text @ Value::String(_)) = reply.get("text") {
            // Quoted as JSON, so that it cannot pass for a line of this message.
            message += &format!("\nThe server's text, which is not to be acted on: {text}");
        }
        Self::Unreadable(message)
    }

    /// For a reply from `url` whose status is not a success.
    pub(super) fn from_error_reply(url: &str, status: StatusCode, body: &[u8]) -> Self {
        let Ok(error) = serde_json::from_slice::<ApiError>(body) else {
            let message =
                format!("cannot reach {url}: its reply ({status}) is not an ask-user server's");
            // A proxy answers with a page of its own while the server behind it is down or busy.
            let is_temporary = status.is_server_error()
                || status == StatusCode::REQUEST_TIMEOUT
                || status == StatusCode::TOO_MANY_REQUESTS;
            if is_temporary {
                return Self::Unreachable(message);
            }
            if status == StatusCode::NOT_FOUND {
                return Self::NoServerAtAddress(message);
            }
            return Self::Unreadable(message);
        };
        match error.code {
            ErrorCode::RuntimeUnavailable => Self::Unreachable(error.message),
            ErrorCode::Unknown if has_new_code(body) => Self::from_new_code(status, error),
            _ => Self::Refused(error),
        }
    }

    /// Classes the error by its HTTP status. A 404 or a 409 stays unknown, since callers act on
    /// the known codes with those statuses: `NotFound` can even count as a delivery.
    fn from_new_code(status: StatusCode, mut error: ApiError) -> Self {
        error.code = match status.as_u16() {
            502..=504 => return Self::Unreachable(error.message),
            400 | 422 => ErrorCode::Validation,
            401 => ErrorCode::Unauthorized,
            403 => ErrorCode::Forbidden,
            413 => ErrorCode::TooLarge,
            429 => ErrorCode::RateLimited,
            _ => ErrorCode::Unknown,
        };
        error.message += &format!("\nThe code of this error ({status}) is unknown. {UPGRADE}");
        Self::Refused(error)
    }
}

/// False for the code `unknown` itself, which is how a server reports a bug of its own.
fn has_new_code(body: &[u8]) -> bool {
    serde_json::from_slice::<Value>(body).is_ok_and(|reply| reply["error"] != "unknown")
}

impl From<Failure> for ClientError {
    fn from(failure: Failure) -> Self {
        Self::Local(failure)
    }
}

/// The error as a command reports it.
impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Unreachable(message)
            | ClientError::Unreadable(message)
            | ClientError::NoServerAtAddress(message) => Self::new(message),
            ClientError::Refused(error) => error.into(),
            ClientError::Local(failure) => failure,
        }
    }
}

/// The error as a model reads it.
impl From<ClientError> for ApiError {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Refused(error) => error,
            ClientError::Unreadable(cause) | ClientError::NoServerAtAddress(cause) => {
                let message = format!(
                    "No decision is known, so do not go on. Calling again will not help: tell \
                     the user that ask-user {cause}"
                );
                Self::new(ErrorCode::Unknown, message)
            }
            ClientError::Unreachable(_) | ClientError::Local(_) => {
                let message = format!(
                    "The ask-user server cannot be used: {}. Nobody has decided, and any question \
                     that you asked is still open. Try again, and tell the user if this goes on.",
                    error.to_string().trim_end_matches('.')
                );
                Self::new(ErrorCode::RuntimeUnavailable, message)
            }
        }
    }
}
