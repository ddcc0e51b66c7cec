//! What a collector's response means, by the OTLP specification.

use axum::http::{Response, StatusCode};
use opentelemetry_otlp::Protocol;
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceResponse;
use prost::Message;
use serde_json::Value;

use crate::telemetry::{ExportError, Throttled};
use crate::util::retry_after::retry_after;

/// The only ones after which the specification allows a retry.
const RETRYABLE: [StatusCode; 4] = [
    StatusCode::TOO_MANY_REQUESTS,
    StatusCode::BAD_GATEWAY,
    StatusCode::SERVICE_UNAVAILABLE,
    StatusCode::GATEWAY_TIMEOUT,
];

/// What came of one request.
#[derive(Debug)]
pub(super) enum Reply {
    Accepted,
    /// The collector rejected some records without saying which, or kept them all and sent a
    /// warning.
    PartlyAccepted {
        rejected: i64,
        message: String,
    },
    /// Fewer events at once may fit.
    TooLarge,
    /// The request must not be sent again.
    Refused(StatusCode),
    /// The request may be sent again later.
    Failed(ExportError),
}

impl Reply {
    pub fn read(response: &Response<Vec<u8>>, protocol: Protocol) -> Self {
        let status = response.status();
        if status.is_success() {
            return Self::read_success(response.body(), protocol);
        }
        if status == StatusCode::PAYLOAD_TOO_LARGE {
            return Self::TooLarge;
        }
        if !RETRYABLE.contains(&status) {
            return Self::Refused(status);
        }
        let reason = format!("the collector replied {status}");
        match retry_after(response.headers()) {
            Some(delay) => Self::Failed(Box::new(Throttled { reason, delay })),
            None => Self::Failed(reason.into()),
        }
    }

    /// A body that cannot be read does not undo the success.
    fn read_success(body: &[u8], protocol: Protocol) -> Self {
        let partial_success = match protocol {
            Protocol::HttpJson => partial_success_in_json(body),
            _ => partial_success_in_protobuf(body),
        };
        match partial_success {
            Some((rejected, message)) if rejected > 0 || !message.is_empty() => {
                Self::PartlyAccepted { rejected, message }
            }
            _ => Self::Accepted,
        }
    }
}

fn partial_success_in_protobuf(body: &[u8]) -> Option<(i64, String)> {
    let partial = ExportLogsServiceResponse::decode(body)
        .ok()?
        .partial_success?;
    Some((partial.rejected_log_records, partial.error_message))
}

/// Read by hand, because a collector writes the count as a string, and the generated type takes
/// only a number.
fn partial_success_in_json(body: &[u8]) -> Option<(i64, String)> {
    let response: Value = serde_json::from_slice(body).ok()?;
    let partial = response.get("partialSuccess")?;
    let rejected = match &partial["rejectedLogRecords"] {
        Value::String(digits) => digits.parse().ok(),
        other => other.as_i64(),
    };
    let message = partial["errorMessage"].as_str().unwrap_or_default();
    Some((rejected.unwrap_or(0), message.into()))
}
