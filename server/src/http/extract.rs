//! Reads a request's body, query and path, and refuses in the API's own format.

use std::str::FromStr;

use ask_user_shared::{ApiError, ErrorCode, Issue, MAX_BODY_BYTES, SessionId, Timestamp};
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use validator::Validate;

use super::error::{HttpError, HttpResult};
use crate::service::cursor;
use crate::{json_text, validation};

/// A body within the size limit. Its `Content-Type` is ignored, since curl's default one is wrong.
pub(super) struct Body<const LIMIT: usize = MAX_BODY_BYTES>(pub Bytes);

impl<S: Send + Sync, const LIMIT: usize> FromRequest<S> for Body<LIMIT> {
    type Rejection = HttpError;

    async fn from_request(mut request: Request, state: &S) -> HttpResult<Self> {
        DefaultBodyLimit::max(LIMIT).apply(&mut request);
        Bytes::from_request(request, state).await.map(Self).map_err(|rejection| match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => {
                let limit = if LIMIT >> 20 > 0 {
                    format!("{} MB", LIMIT >> 20)
                } else {
                    format!("{} KB", LIMIT >> 10)
                };
                let message = format!("The body is over the limit of {limit}. Send less.");
                HttpError::new(ErrorCode::TooLarge, message)
            }
            _ => HttpError::new(ErrorCode::Validation, format!("{}.", rejection.body_text())),
        })
    }
}

impl<const LIMIT: usize> Body<LIMIT> {
    /// The body as JSON, or a refusal with `code`. No body is an empty object.
    pub fn json(&self, code: ErrorCode) -> HttpResult<Value> {
        if self.0.is_empty() {
            return Ok(json!({}));
        }
        json_text::parse(&self.0).map_err(|fault| HttpError::new(code, format!("The body {fault}.")))
    }

    pub fn read<T: DeserializeOwned>(&self) -> HttpResult<T> {
        serde_path_to_error::deserialize(self.json(ErrorCode::Validation)?).map_err(|error| {
            let path = error.path().iter().next().map(|_| error.path().to_string()).unwrap_or_default();
            malformed(vec![Issue::new(path, format!("{}.", error.inner()))])
        })
    }
}

/// Applies the `validator` rules of something whose fields lie under `prefix` in the request.
pub(super) fn validate(value: &impl Validate, prefix: &str) -> HttpResult<()> {
    value.validate().map_err(|errors| {
        let on_the_wire =
            |issue: Issue| Issue::new(format!("{prefix}{}", camel_case(&issue.path)), issue.message);
        malformed(validation::issues(&errors).into_iter().map(on_the_wire).collect())
    })
}

pub(super) fn malformed(issues: Vec<Issue>) -> HttpError {
    ApiError::new(ErrorCode::Validation, "The request is malformed. Fix each issue.")
        .with_issues(issues)
        .into()
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words
        .filter_map(|word| word.split_at_checked(1))
        .fold(first, |name, (head, tail)| name + &head.to_uppercase() + tail)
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
        path.map(|Path(segment)| Self(segment)).map_err(|rejection| refuse(rejection.body_text()))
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
        Ok(Self(session.unwrap_or(Segment::from_request_parts(parts, state).await?.0)))
    }
}

/// Reads the `after` of a list.
pub(super) fn read_cursor<Id: FromStr>(after: Option<String>) -> HttpResult<Option<(Timestamp, Id)>> {
    let bad_cursor = || malformed(vec![Issue::new("after", "Must be the `next` of an earlier page.")]);
    after.map(|after| cursor::read(&after).ok_or_else(bad_cursor)).transpose()
}
