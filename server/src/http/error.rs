//! Errors as HTTP replies.

use ask_user_shared::{ApiError, ErrorCode};
use axum::Json;
use axum::extract::OriginalUri;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::store::StoreError;

pub(crate) type HttpResult<T> = Result<T, HttpError>;

#[derive(Debug)]
pub(crate) struct HttpError {
    pub status: StatusCode,
    pub error: ApiError,
}

impl HttpError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        ApiError::new(code, message).into()
    }

    /// The request has no valid credential.
    pub fn unauthenticated(message: &str) -> Self {
        Self {
            status: StatusCode::UNAUTHORIZED,
            ..Self::new(ErrorCode::Unauthorized, message)
        }
    }
}

impl From<ApiError> for HttpError {
    fn from(error: ApiError) -> Self {
        Self {
            status: StatusCode::from_u16(error.code.http_status())
                .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
            error,
        }
    }
}

impl From<StoreError> for HttpError {
    fn from(error: StoreError) -> Self {
        ApiError::from(error).into()
    }
}

impl From<tower_sessions::session::Error> for HttpError {
    fn from(error: tower_sessions::session::Error) -> Self {
        StoreError::unavailable(error).into()
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(&self.error)).into_response();
        if let Some(seconds) = self.error.retry_after_seconds {
            response
                .headers_mut()
                .insert(header::RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

pub(super) async fn no_such_route(OriginalUri(uri): OriginalUri) -> HttpError {
    HttpError::new(
        ErrorCode::NotFound,
        format!("There is no route {}. Check the path.", uri.path()),
    )
}

pub(super) async fn wrong_method(method: Method) -> HttpError {
    let message =
        format!("This route does not take {method}. The Allow header names what it takes.");
    HttpError {
        status: StatusCode::METHOD_NOT_ALLOWED,
        ..HttpError::new(ErrorCode::Validation, message)
    }
}
