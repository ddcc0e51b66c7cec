//! A JSON reply for the routes that every question passes.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

/// Enough for an ordinary question.
const INITIAL_BYTES: usize = 2_048;

/// Like `axum::Json`, which is slower: it writes each piece through a `BytesMut` that starts small.
pub(super) struct JsonReply<T>(pub T);

impl<T: Serialize> IntoResponse for JsonReply<T> {
    fn into_response(self) -> Response {
        let mut bytes = Vec::with_capacity(INITIAL_BYTES);
        if let Err(error) = serde_json::to_writer(&mut bytes, &self.0) {
            return (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response();
        }
        let mut response = Response::new(bytes.into());
        let json = HeaderValue::from_static("application/json");
        response.headers_mut().insert(header::CONTENT_TYPE, json);
        response
    }
}
