//! Reads HTTP's `Retry-After` header.

use std::time::{Duration, SystemTime};

use axum::http::{HeaderMap, header};

/// How long the receiver asks us to wait. The header holds a number of seconds, or a date.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(header::RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(text).ok()?;
    date.duration_since(SystemTime::now()).ok()
}
