//! The sharing policy of one server, and the anonymous user id that goes with what it shares.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::OnceCell;

use super::{ExportError, SharedEvent, Sharing, Telemetry, user_id};

pub(crate) struct SharingPolicy {
    back_end: Option<Arc<dyn Telemetry>>,
    state_dir: Option<PathBuf>,
    user_id: OnceCell<String>,
}

impl SharingPolicy {
    pub fn new(back_end: Option<Arc<dyn Telemetry>>, state_dir: Option<PathBuf>) -> Self {
        Self {
            back_end,
            state_dir,
            user_id: OnceCell::new(),
        }
    }

    pub fn sharing(&self) -> Sharing {
        match &self.back_end {
            Some(back_end) => back_end.sharing(),
            None => Sharing::NotConfigured,
        }
    }

    /// The collector's address, if the environment names one.
    pub fn endpoint(&self) -> Option<String> {
        #[cfg(feature = "telemetry")]
        return super::otlp::endpoint();
        #[cfg(not(feature = "telemetry"))]
        None
    }

    /// The id is created the first time that it is needed.
    pub async fn user_id(&self) -> String {
        let find = || user_id::find_or_create(self.state_dir.clone());
        self.user_id.get_or_init(find).await.clone()
    }

    /// Hands events to the back end, if there is one.
    pub async fn export(&self, events: &[SharedEvent]) -> Result<(), ExportError> {
        match &self.back_end {
            Some(back_end) => back_end.export(&self.user_id().await, events).await,
            None => Ok(()),
        }
    }
}
