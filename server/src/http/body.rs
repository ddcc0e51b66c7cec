//! Reads a request's body within bounds of size, time and memory.

use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::{ErrorCode, Issue, MAX_BODY_BYTES, MAX_JSON_VALUES, has_few_enough_values};
use axum::body::{BodyDataStream, Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::App;
use super::error::{HttpError, HttpResult};
use super::extract::malformed;
use crate::core::quotas::QuotaPermit;
use crate::util::{blocking, json_text};

/// A body has this long, and a second more for each `MIN_BYTES_PER_SECOND` that have come.
const BASE_TIMEOUT: Duration = Duration::from_secs(30);
const MIN_BYTES_PER_SECOND: usize = 8 * 1024;

/// A body within the size limit. Its `Content-Type` is ignored, since curl's default one is wrong.
pub(super) struct Body<const LIMIT: usize = MAX_BODY_BYTES> {
    pub bytes: Bytes,
    _permit: QuotaPermit,
}

impl<const LIMIT: usize> FromRequest<Arc<App>> for Body<LIMIT> {
    type Rejection = HttpError;

    async fn from_request(request: Request, app: &Arc<App>) -> HttpResult<Self> {
        // The handler's role extractor has put the sender's identity there.
        let mut permit = app.body_permit(request.extensions().get().cloned());
        let announced = request.body().size_hint().lower();
        let mut chunks = request.into_body().into_data_stream();
        let read = if announced > LIMIT as u64 {
            Err(too_large(LIMIT))
        } else {
            collect(&mut chunks, LIMIT, &mut permit).await
        };
        if let Err(error) = &read
            && error.status != StatusCode::REQUEST_TIMEOUT
        {
            // Many clients read no reply until they have sent everything, and would see only a
            // broken pipe. So read the rest, and discard it.
            tokio::spawn(timeout(BASE_TIMEOUT, async move {
                while let Some(Ok(_)) = chunks.next().await {}
            }));
        }
        Ok(Self {
            bytes: read?.into(),
            _permit: permit,
        })
    }
}

async fn collect(
    chunks: &mut BodyDataStream,
    limit: usize,
    permit: &mut QuotaPermit,
) -> HttpResult<Vec<u8>> {
    let started_at = Instant::now();
    let mut bytes = Vec::new();
    loop {
        let extra_seconds = (bytes.len() / MIN_BYTES_PER_SECOND) as u64;
        let deadline = started_at + BASE_TIMEOUT + Duration::from_secs(extra_seconds);
        let chunk = match timeout_at(deadline, chunks.next()).await {
            Ok(Some(Ok(chunk))) => chunk,
            Ok(Some(Err(_))) => return Err(interrupted()),
            Ok(None) => return Ok(bytes),
            Err(_) => return Err(too_slow()),
        };
        if bytes.len() + chunk.len() > limit {
            return Err(too_large(limit));
        }
        permit.grow(chunk.len())?;
        bytes.extend_from_slice(&chunk);
    }
}

fn too_large(limit: usize) -> HttpError {
    let limit = if limit >> 20 > 0 {
        format!("{} MB", limit >> 20)
    } else {
        format!("{} KB", limit >> 10)
    };
    HttpError::new(
        ErrorCode::TooLarge,
        format!("The body is over the limit of {limit}. Send less."),
    )
}

fn interrupted() -> HttpError {
    HttpError::new(ErrorCode::Validation, "The body broke off. Send it again.")
}

fn too_slow() -> HttpError {
    let message = format!(
        "The body came at less than {} KB a second. Send it again.",
        MIN_BYTES_PER_SECOND >> 10
    );
    HttpError {
        status: StatusCode::REQUEST_TIMEOUT,
        ..HttpError::new(ErrorCode::Validation, message)
    }
}

/// Each method takes the body, so that a call which then blocks holds none of it.
impl<const LIMIT: usize> Body<LIMIT> {
    /// Parses the body with `parse`, off the request's thread if it is large.
    pub async fn parse<T: Send + 'static>(
        self,
        parse: impl FnOnce(&[u8]) -> HttpResult<T> + Send + 'static,
    ) -> HttpResult<T> {
        let size = self.bytes.len();
        let work = move || {
            // Moves the permit too, so that the bytes count against their sender until the end.
            let body = self;
            if let Ok(text) = json_text::decode(&body.bytes)
                && !has_few_enough_values(text.as_bytes())
            {
                let message = format!(
                    "The body is over the limit of {MAX_JSON_VALUES} JSON values. Send less."
                );
                return Err(HttpError::new(ErrorCode::TooLarge, message));
            }
            parse(&body.bytes)
        };
        blocking::run_if_large(size, work).await?
    }

    /// The body as JSON, or a refusal with `code`.
    pub async fn json(self, code: ErrorCode) -> HttpResult<Value> {
        self.parse(move |bytes| parse_json(bytes, code)).await
    }

    pub async fn read<T: DeserializeOwned + Send + 'static>(self) -> HttpResult<T> {
        self.parse(|bytes| {
            let json = parse_json(bytes, ErrorCode::Validation)?;
            serde_path_to_error::deserialize(json).map_err(wrong_shape)
        })
        .await
    }
}

fn wrong_shape(error: serde_path_to_error::Error<serde_json::Error>) -> HttpError {
    let is_at_root = error.path().iter().next().is_none();
    let path = if is_at_root {
        String::new()
    } else {
        error.path().to_string()
    };
    malformed(vec![Issue::new(path, format!("{}.", error.inner()))])
}

/// No body is an empty object.
pub(super) fn parse_json(bytes: &[u8], code: ErrorCode) -> HttpResult<Value> {
    if bytes.is_empty() {
        return Ok(json!({}));
    }
    json_text::parse(bytes).map_err(|fault| HttpError::new(code, format!("The body {fault}.")))
}
