//! The OpenTelemetry back end: each event is a log record, sent as OTLP over HTTP.

mod batch;
mod collector;
mod reply;
mod settings;

use tokio::sync::Mutex;

use self::batch::BatchSender;
use self::collector::Collector;
pub(super) use self::settings::endpoint;
use super::{ExportError, SharedEvent, Sharing, Telemetry};
use crate::store::async_trait;

const NAME: &str = "ask-user";

/// Exports to the collector that the standard `OTEL_*` variables name.
///
/// An export fails only where OTLP allows a retry. Events that the collector refuses for good are
/// logged and dropped.
#[derive(Debug)]
pub struct OtlpTelemetry {
    sharing: Sharing,
    /// Absent where the policy exports nothing.
    sender: Option<Mutex<BatchSender>>,
}

impl OtlpTelemetry {
    /// Reads the environment. `OTEL_SDK_DISABLED=true` or `OTEL_LOGS_EXPORTER=none` makes the
    /// policy `Disabled`.
    pub fn new(sharing: Sharing) -> Result<Self, ExportError> {
        if !matches!(sharing, Sharing::Full | Sharing::FeedbackOnly) {
            return Ok(Self {
                sharing,
                sender: None,
            });
        }
        if settings::is_disabled() {
            return Ok(Self {
                sharing: Sharing::Disabled,
                sender: None,
            });
        }
        let sender = BatchSender::new(Collector::from_environment()?);
        Ok(Self {
            sharing,
            sender: Some(Mutex::new(sender)),
        })
    }
}

#[async_trait]
impl Telemetry for OtlpTelemetry {
    fn sharing(&self) -> Sharing {
        self.sharing
    }

    async fn export(&self, user_id: &str, events: &[SharedEvent]) -> Result<(), ExportError> {
        let Some(sender) = &self.sender else {
            return Ok(());
        };
        sender.lock().await.send(user_id, events).await
    }
}
