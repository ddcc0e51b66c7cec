//! Gives a hook its way to the server.

use ask_user_shared::{ErrorCode, QuestionId};
use async_trait::async_trait;
use serde_json::Value;

use super::Remote;
use super::error::ClientError;
use crate::clients::relay::{RelayError, RelayResult, Server};
use crate::daemon::background;
use crate::daemon::failure::Failure;
use crate::tools::CallOptions;

#[async_trait]
impl Server for Remote {
    async fn post(&self, path: &[&str], body: &Value, call: &CallOptions) -> RelayResult<Value> {
        Remote::post(self, path, body, call)
            .await
            .map_err(|error| match error {
                ClientError::Unreachable(cause) => RelayError::Outage(cause),
                error if error.has_code(ErrorCode::RateLimited) => {
                    RelayError::Outage(error.to_string())
                }
                error => Failure::from(error).into(),
            })
    }

    async fn start(&self) -> RelayResult<()> {
        if self.is_local() {
            background::find_or_start(&self.options.server, &self.folders).await?;
        }
        Ok(())
    }

    async fn revive(&self) {
        // The caller keeps trying, and `status` says why a server cannot start.
        let _ = self.restart_if_crashed().await;
    }

    fn show(&self, id: &QuestionId) {
        self.launch_browser(id.clone());
    }
}

impl From<Failure> for RelayError {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.message)
    }
}
