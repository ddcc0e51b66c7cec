//! Reads a request's query and path, and refuses in the API's own format.

use std::str::FromStr;

use ask_user_shared::{ApiError, ErrorCode, Issue, SessionId, Timestamp};
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use validator::Validate;

use super::error::{HttpError, HttpResult};
use crate::service::cursor;
use crate::util::validation;

/// Applies the `validator` rules of something whose fields lie under `prefix` in the request.
pub(super) fn validate(value: &impl Validate, prefix: &str) -> HttpResult<()> {
    value.validate().map_err(|errors| {
        let on_the_wire = |issue: Issue| {
            Issue::new(
                format!("{prefix}{}", camel_case(&issue.path)),
                issue.message,
            )
        };
        malformed(
            validation::issues(&errors)
                .into_iter()
                .map(on_the_wire)
                .collect(),
        )
    })
}

pub(super) fn malformed(issues: Vec<Issue>) -> HttpError {
    ApiError::new(
        ErrorCode::Validation,
        "The request is malformed. Fix each issue.",
    )
    .with_issues(issues)
    .into()
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words
        .filter_map(|word| word.split_at_checked(1))
        .fold(first, |name, (head, tail)| {
            name + &head.to_uppercase() + tail
        })
}

/// A query string that has passed its `validator` rules.
pub(super) struct ValidQuery<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Validate> FromRequestParts<S> for ValidQuery<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> HttpResult<Self> {
        let Query(query) = Query::try_from_uri(&parts.uri).map_err(|rejection| {
            HttpError::new(ErrorCode::Validation, format!("{}.", rejection.body_text()))
        })?;
        validate(&query, "")?;
        Ok(Self(query))
    }
}

/// A route's one path parameter.
pub(super) struct Segment<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Segment<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> HttpResult<Self> {
        let path = Path::from_request_parts(parts, state).await;
        let refuse = |text| HttpError::new(ErrorCode::Validation, format!("{text}."));
        path.map(|Path(segment)| Self(segment))
            .map_err(|rejection| refuse(rejection.body_text()))
    }
}

/// The session that a route names. Browsers resolve `.` and `..` in a path, so `?session=` can stand in for it.
pub(super) struct SessionInPath(pub SessionId);

impl<S: Send + Sync> FromRequestParts<S> for SessionInPath {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> HttpResult<Self> {
        #[derive(serde::Deserialize, Validate)]
        struct StandIn {
            session: Option<SessionId>,
        }
        let ValidQuery(StandIn { session }) = ValidQuery::from_request_parts(parts, state).await?;
        Ok(Self(session.unwrap_or(
            Segment::from_request_parts(parts, state).await?.0,
        )))
    }
}

/// Reads the `after` of a list.
pub(super) fn read_cursor<Id: FromStr>(
    after: Option<String>,
) -> HttpResult<Option<(Timestamp, Id)>> {
    let bad_cursor = || {
        malformed(vec![Issue::new(
            "after",
            "Must be the `next` of an earlier page.",
        )])
    };
    after
        .map(|after| cursor::read(&after).ok_or_else(bad_cursor))
        .transpose()
}
