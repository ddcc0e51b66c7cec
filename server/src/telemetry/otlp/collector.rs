//! Sends events to the collector in one request, and returns its reply.

use std::time::{SystemTime, UNIX_EPOCH};

use axum::body::Bytes;
use axum::http::{Request, Response};
use opentelemetry::InstrumentationScope;
use opentelemetry::logs::{LogRecord, Logger, LoggerProvider, Severity};
use opentelemetry_http::{HttpClient, HttpError};
use opentelemetry_otlp::{LogExporter, Protocol, RetryPolicy, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::logs::{
    LogBatch, LogExporter as _, SdkLogRecord, SdkLogger, SdkLoggerProvider,
};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::reply::Reply;
use super::{NAME, settings};
use crate::store::{Timestamp, async_trait};
use crate::telemetry::{ExportError, SharedEvent};
use crate::util::root_cause::root_cause;

/// A response holds at most a count and a message, so no more than this is read.
const MAX_RESPONSE_BYTES: usize = 64 * 1024;

#[derive(Debug)]
pub(super) struct Collector {
    logger: SdkLogger,
    exporter: LogExporter,
    /// The exporter's error hides the status and the headers, so its transport sends them here.
    replies: UnboundedReceiver<Reply>,
}

impl Collector {
    pub fn from_environment() -> Result<Self, ExportError> {
        let protocol = settings::protocol()?;
        let (sender, replies) = unbounded_channel();
        let transport = Transport {
            client: settings::http_client()?,
            protocol,
            replies: sender,
        };
        let mut exporter = LogExporter::builder()
            .with_http()
            .with_protocol(protocol)
            .with_http_client(transport)
            // Its own retries would block a thread. The plugin offers the events again.
            .with_retry_policy(RetryPolicy::disabled())
            .build()?;
        exporter.set_resource(&settings::resource());
        Ok(Self {
            logger: SdkLoggerProvider::builder().build().logger(NAME),
            exporter,
            replies,
        })
    }

    pub async fn send(&mut self, user_id: &str, events: &[&SharedEvent]) -> Reply {
        let records: Vec<_> = events
            .iter()
            .map(|event| self.record(user_id, event))
            .collect();
        let scope = InstrumentationScope::builder(NAME)
            .with_version(env!("CARGO_PKG_VERSION"))
            .build();
        let scoped: Vec<_> = records.iter().map(|record| (record, &scope)).collect();
        let _ = self.exporter.export(LogBatch::new(&scoped)).await;
        // With no reply, the exporter has sent nothing. It holds back a request of over 64 MiB.
        self.replies.try_recv().unwrap_or(Reply::TooLarge)
    }

    fn record(&self, user_id: &str, event: &SharedEvent) -> SdkLogRecord {
        let mut record = self.logger.create_log_record();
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
    }
}

/// The HTTP client that the rest of the program uses. The exporter's own would bring a second TLS
/// library.
#[derive(Debug)]
struct Transport {
    client: reqwest::Client,
    protocol: Protocol,
    replies: UnboundedSender<Reply>,
}

impl Transport {
    async fn post(&self, request: Request<Bytes>) -> reqwest::Result<Response<Vec<u8>>> {
        let mut incoming = self.client.execute(request.try_into()?).await?;
        let mut body = Vec::new();
        // The status has already said what became of the events, so a body that breaks off is no
        // failure.
        while body.len() < MAX_RESPONSE_BYTES
            && let Ok(Some(chunk)) = incoming.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
        let mut response = Response::new(body);
        *response.status_mut() = incoming.status();
        *response.headers_mut() = incoming.headers().clone();
        Ok(response)
    }
}

#[async_trait]
impl HttpClient for Transport {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let reply = match self.post(request).await {
            Ok(response) => Reply::read(&response, self.protocol),
            Err(error) => {
                // The URL can hold a secret.
                let cause = root_cause(&error.without_url());
                Reply::Failed(format!("no reply from the collector: {cause}").into())
            }
        };
        let _ = self.replies.send(reply);
        // The reply is dealt with, so the exporter is told that all went well.
        Ok(Response::default())
    }
}
