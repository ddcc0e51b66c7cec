//! The tools as a door sees them: in this process, or in a server that it reaches over HTTP.

use std::time::Duration;

use ask_user_shared::{ApiError, FileId, QuestionId};
use serde_json::{Value, json};

use super::{CallOptions, ToolResult, Tools, wait_for_answer};
use crate::store::async_trait;

/// A call is two steps, so that its door knows the question before the wait, and can lose the wait but not that.
#[async_trait]
pub(crate) trait Backend: Send + Sync {
    /// Calls a tool, without waiting for an answer.
    async fn begin(&self, name: &str, input: Value, options: CallOptions) -> Result<ToolResult, ApiError>;

    /// The question's result, or `None` if it is still pending when the options' wait runs out.
    async fn resume(&self, id: &QuestionId, options: CallOptions) -> Result<Option<ToolResult>, ApiError>;

    /// The bytes of a file in an answer.
    async fn file(&self, id: &FileId) -> Result<Vec<u8>, ApiError>;
}

#[async_trait]
impl Backend for Tools {
    async fn begin(&self, name: &str, input: Value, options: CallOptions) -> Result<ToolResult, ApiError> {
        self.call(name, input, options.wait(Duration::ZERO)).await
    }

    async fn resume(&self, id: &QuestionId, options: CallOptions) -> Result<Option<ToolResult>, ApiError> {
        let result = self.call(wait_for_answer::NAME, json!({"questionId": id}), options).await?;
        Ok(Some(result).filter(|result| result.pending().is_none()))
    }

    async fn file(&self, id: &FileId) -> Result<Vec<u8>, ApiError> {
        Ok(self.service.answered_file(id).await?.1)
    }
}
