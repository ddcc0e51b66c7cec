//! Reads a request's query and path, and refuses in the API's own format.

use std::str::FromStr;

use ask_user_shared::{ApiError, ErrorCode, Issue, SessionId, Timestamp};
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use heck::ToLowerCamelCase;
use serde::de::DeserializeOwned;
use validator::Validate;

use super::error::{HttpError, HttpResult};
use crate::core::cursor;
use crate::util::validation;

/// Applies the `validator` rules of something whose fields lie under `prefix` in the request.
pub(super) fn validate(value: &impl Validate, prefix: &str) -> HttpResult<()> {
    let Err(errors) = value.validate() else {
        return Ok(());
    };
    let mut issues = validation::issues(&errors);
    for issue in &mut issues {
        issue.path = format!("{prefix}{}", issue.path.to_lower_camel_case());
    }
    Err(malformed(issues))
}

pub(super) fn malformed(issues: Vec<Issue>) -> HttpError {
    ApiError::new(
        ErrorCode::Validation,
        "The request is malformed. Fix each issue.",
    )
    .with_issues(issues)
    .into()
}

/// A request's query string.
pub(super) struct QueryParams<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for QueryParams<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> HttpResult<Self> {
        match Query::try_from_uri(&parts.uri) {
            Ok(Query(query)) => Ok(Self(query)),
            Err(rejection) => Err(unreadable(&rejection.body_text())),
        }
    }
}

/// A query string that has passed its `validator` rules.
pub(super) struct ValidQuery<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Validate> FromRequestParts<S> for ValidQuery<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> HttpResult<Self> {
        let QueryParams(query) = QueryParams::from_request_parts(parts, state).await?;
        validate(&query, "")?;
        Ok(Self(query))
    }
}

fn unreadable(cause: &str) -> HttpError {
    HttpError::new(ErrorCode::Validation, format!("{cause}."))
}

/// A route's one path parameter.
pub(super) struct Segment<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Segment<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> HttpResult<Self> {
        match Path::from_request_parts(parts, state).await {
            Ok(Path(segment)) => Ok(Self(segment)),
            Err(rejection) => Err(unreadable(&rejection.body_text())),
        }
    }
}

/// The session that a route names. Browsers resolve `.` and `..` in a path, so `?session=` can
/// stand in for it.
pub(super) struct SessionInPath(pub SessionId);

impl<S: Send + Sync> FromRequestParts<S> for SessionInPath {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> HttpResult<Self> {
        #[derive(serde::Deserialize)]
        struct Params {
            session: Option<SessionId>,
        }
        let QueryParams(Params { session }) = QueryParams::from_request_parts(parts, state).await?;
        let Segment(in_path) = Segment::from_request_parts(parts, state).await?;
        Ok(Self(session.unwrap_or(in_path)))
    }
}

/// Reads the `after` of a list.
pub(super) fn read_cursor<Id: FromStr>(
    after: Option<String>,
) -> HttpResult<Option<(Timestamp, Id)>> {
    let Some(after) = after else {
        return Ok(None);
    };
    let Some(cursor) = cursor::decode(&after) else {
        let issue = Issue::new("after", "Must be the `next` of an earlier page.");
        return Err(malformed(vec![issue]));
    };
    Ok(Some(cursor))
}
