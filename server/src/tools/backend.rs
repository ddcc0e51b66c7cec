//! The tools as a door sees them: in this process, or in a server that it reaches over HTTP.

use std::time::Duration;

use ask_user_shared::{ApiError, FileId};
use serde_json::Value;

use super::{CallOptions, ToolResult, Tools};
use crate::store::async_trait;

/// A call is two steps, so that its door knows the question before the wait, and can lose the wait but not that.
#[async_trait]
pub(crate) trait Backend: Send + Sync {
    /// Calls a tool, without waiting for an answer.
    async fn begin(
        &self,
        name: &str,
        input: Value,
        options: CallOptions,
    ) -> Result<ToolResult, ApiError>;

    /// Goes on with the wait that `first` stopped, for as long as the options allow. Returns the last result heard.
    async fn resume(
        &self,
        first: &ToolResult,
        options: CallOptions,
    ) -> Result<Option<ToolResult>, ApiError>;

    /// The bytes of a file in an answer.
    async fn file(&self, id: &FileId) -> Result<Vec<u8>, ApiError>;
}

#[async_trait]
impl Backend for Tools {
    async fn begin(
        &self,
        name: &str,
        input: Value,
        options: CallOptions,
    ) -> Result<ToolResult, ApiError> {
        self.call(name, input, options.wait(Duration::ZERO)).await
    }

    async fn resume(
        &self,
        first: &ToolResult,
        options: CallOptions,
    ) -> Result<Option<ToolResult>, ApiError> {
        let Some((name, input)) = first.next_call() else {
            return Ok(None);
        };
        self.call(name, input, options).await.map(Some)
    }

    async fn file(&self, id: &FileId) -> Result<Vec<u8>, ApiError> {
        super::Link::file(self, id).await
    }
}
