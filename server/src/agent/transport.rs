//! The trait through which the agent's side of a call reaches the server.

use std::fmt::Display;
use std::sync::Arc;

use ask_user_shared::{ApiError, FileId, QuestionId, SessionId, Written};
use async_trait::async_trait;
use serde_json::Value;

use super::workspace::Workspace;
use crate::reviews::claims::Grant;
use crate::reviews::stale::{Baseline, StaleReceipt, StaleReport};
use crate::tools::sent_files::InputWithFiles;
use crate::tools::{Awaited, CallOptions, PreparedChanges, PreparedReview, ToolResult};

/// A call for which the agent's side has read its files.
pub(crate) enum Prepared {
    Review(Box<PreparedReview>),
    Changes(Box<PreparedChanges>),
    /// A call of the tool with this name, whose input names pictures or attachments.
    WithFiles(String, InputWithFiles),
}

/// All that an [`AgentCall`](super::AgentCall) needs of the server. [`Tools`](super::Tools)
/// implements it in process, and `Remote` over HTTP. No method touches the agent's files.
#[async_trait]
pub(crate) trait Transport: Send + Sync {
    type Error: From<ApiError> + Into<ApiError> + Display + Send;

    /// Whether the server could not be reached, so that trying again may help.
    fn is_outage(error: &Self::Error) -> bool;

    /// The agent's files, if this process can reach them.
    fn workspace(&self) -> Option<Arc<Workspace>>;

    /// Runs a tool on a model's input, which is moved so that a waiting call does not hold it.
    async fn call_tool(
        &self,
        name: &str,
        input: Value,
        options: &CallOptions,
    ) -> Result<ToolResult, Self::Error>;

    async fn call_prepared(
        &self,
        call: Prepared,
        options: &CallOptions,
    ) -> Result<ToolResult, Self::Error>;

    /// Waits for an answer or for messages, for at most `options.wait` and across any outage.
    /// Returns the last result received, or `None` if the server never replied.
    async fn wait(
        &self,
        awaited: Awaited,
        options: &CallOptions,
    ) -> Result<Option<ToolResult>, Self::Error>;

    /// The current result of a question that has ended.
    async fn read_result(
        &self,
        id: &QuestionId,
        options: &CallOptions,
    ) -> Result<ToolResult, Self::Error>;

    /// Asks to be the one process that writes a review's content.
    async fn claim_write(
        &self,
        id: &QuestionId,
        options: &CallOptions,
    ) -> Result<Option<Grant>, Self::Error>;

    async fn report_write(
        &self,
        id: &QuestionId,
        written: Written,
        options: &CallOptions,
    ) -> Result<(), Self::Error>;

    /// What to compare a review's files with.
    async fn baseline(
        &self,
        id: &QuestionId,
        options: &CallOptions,
    ) -> Result<Baseline, Self::Error>;

    async fn report_stale(
        &self,
        id: &QuestionId,
        report: StaleReport,
        options: &CallOptions,
    ) -> Result<StaleReceipt, Self::Error>;

    /// Runs [`watch`](super::watch::watch) in the background.
    fn start_watching(&self, id: QuestionId, options: CallOptions);

    /// The bytes of a file in an answer.
    async fn file(&self, id: &FileId) -> Result<Vec<u8>, Self::Error>;

    /// Marks a question's result as delivered. Returns true if another call got it first.
    async fn deliver(
        &self,
        session_id: &SessionId,
        id: &QuestionId,
        options: &CallOptions,
    ) -> Result<bool, Self::Error>;
}
