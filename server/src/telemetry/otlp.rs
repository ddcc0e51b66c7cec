//! The OpenTelemetry back end: each event is a log record, sent as OTLP over HTTP.

use std::env;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::body::Bytes;
use axum::http::{Request, Response};
use opentelemetry::InstrumentationScope;
use opentelemetry::logs::{LogRecord, Logger, LoggerProvider, Severity};
use opentelemetry_http::{HttpClient, HttpError};
use opentelemetry_otlp::{LogExporter, Protocol, RetryPolicy, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::logs::{LogBatch, LogExporter as _, SdkLogger, SdkLoggerProvider};

use super::{ExportError, SharedEvent, Sharing, Telemetry};
use crate::store::{Timestamp, async_trait};

const NAME: &str = "ask-user";
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);

/// Exports to the collector that the standard `OTEL_*` variables name.
#[derive(Debug)]
pub struct OtlpTelemetry {
    sharing: Sharing,
    /// Absent where the policy exports nothing.
    pipeline: Option<(SdkLogger, LogExporter)>,
}

impl OtlpTelemetry {
    /// Reads the environment. `OTEL_SDK_DISABLED=true` or `OTEL_LOGS_EXPORTER=none` makes the policy `Disabled`.
    pub fn new(sharing: Sharing) -> Result<Self, ExportError> {
        let is = |name, value: &str| variable(name).is_some_and(|set| set.eq_ignore_ascii_case(value));
        if !matches!(sharing, Sharing::Full | Sharing::FeedbackOnly) {
            return Ok(Self { sharing, pipeline: None });
        } else if is("OTEL_SDK_DISABLED", "true") || is("OTEL_LOGS_EXPORTER", "none") {
            return Self::new(Sharing::Disabled);
        }
        let protocol = match setting("PROTOCOL").as_deref() {
            None | Some("http/protobuf") => Protocol::HttpBinary,
            Some("http/json") => Protocol::HttpJson,
            Some(other) => {
                return Err(
                    format!("the OTLP protocol must be http/protobuf or http/json, not {other}").into()
                );
            }
        };
        let timeout = setting("TIMEOUT")
            .and_then(|millis| millis.parse().ok())
            .map_or(USUAL_TIMEOUT, Duration::from_millis);
        let mut exporter = (LogExporter::builder().with_http().with_protocol(protocol))
            .with_http_client(Transport(reqwest::Client::builder().timeout(timeout).build()?))
            // Its own retries would block a thread. The plugin offers the events again.
            .with_retry_policy(RetryPolicy::disabled())
            .build()?;
        let is_named = variable("OTEL_SERVICE_NAME").is_some()
            || variable("OTEL_RESOURCE_ATTRIBUTES")
                .is_some_and(|attributes| attributes.contains("service.name="));
        let resource = Resource::builder();
        exporter.set_resource(&if is_named { resource } else { resource.with_service_name(NAME) }.build());
        Ok(Self { sharing, pipeline: Some((SdkLoggerProvider::builder().build().logger(NAME), exporter)) })
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The setting for logs, else the one for all signals.
fn setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_LOGS_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

#[async_trait]
impl Telemetry for OtlpTelemetry {
    fn sharing(&self) -> Sharing {
        self.sharing
    }

    async fn export(&self, user_id: &str, events: &[SharedEvent]) -> Result<(), ExportError> {
        let Some((logger, exporter)) = &self.pipeline else { return Ok(()) };
        let describe = |event: &SharedEvent| {
            let mut record = logger.create_log_record();
            record.set_event_name(event.kind);
            record.set_timestamp(UNIX_EPOCH + event.at.since(Timestamp::EPOCH));
            record.set_observed_timestamp(SystemTime::now());
            record.set_severity_number(Severity::Info);
            record.set_body(event.body.to_string().into());
            record.add_attribute("user.id", user_id.to_owned());
            record.add_attribute("session.id", event.session_id.to_string());
            record.add_attribute("event.type", event.kind);
            record.add_attribute("event.seq", i64::try_from(event.seq).unwrap_or(i64::MAX));
            record
        };
        let records: Vec<_> = events.iter().map(describe).collect();
        let scope = InstrumentationScope::builder(NAME).with_version(env!("CARGO_PKG_VERSION")).build();
        let scoped: Vec<_> = records.iter().map(|record| (record, &scope)).collect();
        Ok(exporter.export(LogBatch::new(&scoped)).await?)
    }
}

/// The HTTP client that the rest of the program uses. The exporter's own would bring a second TLS library.
#[derive(Debug)]
struct Transport(reqwest::Client);

#[async_trait]
impl HttpClient for Transport {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let response = self.0.execute(request.try_into()?).await.map_err(reqwest::Error::without_url)?;
        let status = response.status();
        Ok(Response::builder().status(status).body(response.bytes().await?)?)
    }
}
