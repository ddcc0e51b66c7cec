//! The in-process transport: the tools as a host calls them, and as the HTTP routes do.

use std::fmt;
use std::sync::Arc;

use ask_user_shared::{ApiError, FileId, Identity, QuestionId, SessionId, Written};
use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;

use super::watch::watch;
use super::workspace::Workspace;
use super::{AgentCall, Prepared, Transport};
use crate::core::site::Site;
use crate::core::{ApiResult, Caller, cancelled_calls};
use crate::questions::delivery::{self, Delivery};
use crate::questions::files;
use crate::reviews::claims::{self, Grant};
use crate::reviews::stale::{self, Baseline, StaleReceipt, StaleReport};
use crate::tools::{
    self, Awaited, CallOptions, ServerCall, SessionSource, ToolDefinition, ToolResult,
};

/// The tools, to call in process. Get them from [`AskUser::tools`](crate::AskUser::tools).
#[derive(Clone)]
pub struct Tools {
    pub(crate) caller: Caller,
    pub(crate) site: Arc<Site>,
    pub(crate) workspace: Option<Arc<Workspace>>,
    pub(crate) default_session: Option<SessionSource>,
}

impl Tools {
    /// Every tool's name, description and input schema.
    pub fn definitions(&self) -> Vec<ToolDefinition> {
        tools::definitions()
    }

    /// The same tools for a named agent, which reaches only its own sessions. With an `owner`, what
    /// it asks is that person's alone.
    pub fn for_agent(&self, name: impl Into<String>, owner: Option<String>) -> Self {
        self.with_caller(self.caller.with_identity(Identity::agent(name, owner)))
    }

    /// Calls a tool. Dropping the future only stops the waiting: the question stays, and so does
    /// its answer.
    pub async fn call(
        &self,
        name: &str,
        input: Value,
        options: CallOptions,
    ) -> Result<ToolResult, ApiError> {
        AgentCall::new(self, options).run(name, input).await
    }

    pub(crate) fn with_caller(&self, caller: Caller) -> Self {
        Self {
            caller,
            site: self.site.clone(),
            workspace: self.workspace.clone(),
            default_session: self.default_session.clone(),
        }
    }

    /// The same tools for a caller that may not use the server's own files.
    pub(crate) fn without_workspace(self) -> Self {
        Self {
            workspace: None,
            ..self
        }
    }

    /// Runs a call that another process prepared from its own files.
    pub(crate) async fn call_from_elsewhere(
        self,
        prepared: Prepared,
        options: CallOptions,
    ) -> ApiResult<ToolResult> {
        let tools = self.without_workspace();
        let call = AgentCall::new(&tools, options);
        let result = tools.call_prepared(prepared, &call.options).await?;
        call.finish(result).await
    }

    fn server_call<'a>(&'a self, options: &'a CallOptions) -> ServerCall<'a> {
        self.caller.note_activity();
        ServerCall {
            caller: &self.caller,
            site: &self.site,
            default_session: self.default_session.as_ref(),
            options,
            files: Mutex::default(),
        }
    }
}

#[async_trait]
impl Transport for Tools {
    type Error = ApiError;

    fn is_outage(_: &ApiError) -> bool {
        false
    }

    fn workspace(&self) -> Option<Arc<Workspace>> {
        self.workspace.clone()
    }

    async fn call_tool(
        &self,
        name: &str,
        input: Value,
        options: &CallOptions,
    ) -> ApiResult<ToolResult> {
        let tool = tools::find(name)?;
        let call = self.server_call(options);
        let result = tool.run(input, &call).await?;
        Ok(call.conclude(result).await)
    }

    async fn call_prepared(
        &self,
        prepared: Prepared,
        options: &CallOptions,
    ) -> ApiResult<ToolResult> {
        let call = self.server_call(options);
        let result = match prepared {
            Prepared::Review(review) => review.ask(&call).await?,
            Prepared::Changes(changes) => changes.ask(&call).await?,
            Prepared::WithFiles(name, body) => {
                *call.files.lock() = body.files;
                tools::find(&name)?.run(body.input, &call).await?
            }
        };
        Ok(call.conclude(result).await)
    }

    async fn wait(&self, awaited: Awaited, options: &CallOptions) -> ApiResult<Option<ToolResult>> {
        let call = self.server_call(options);
        let result = call.wait(awaited).await?;
        Ok(Some(call.conclude(result).await))
    }

    async fn read_result(&self, id: &QuestionId, options: &CallOptions) -> ApiResult<ToolResult> {
        let awaited = Awaited::Answer(id.clone());
        self.server_call(options).wait(awaited).await
    }

    async fn claim_write(
        &self,
        id: &QuestionId,
        options: &CallOptions,
    ) -> ApiResult<Option<Grant>> {
        claims::claim_write(&self.caller, id, options.workspace()).await
    }

    async fn report_write(
        &self,
        id: &QuestionId,
        written: Written,
        options: &CallOptions,
    ) -> ApiResult<()> {
        claims::report_write(&self.caller, id, written, options.workspace()).await
    }

    async fn baseline(&self, id: &QuestionId, options: &CallOptions) -> ApiResult<Baseline> {
        stale::baseline(&self.caller, id, options.workspace()).await
    }

    async fn report_stale(
        &self,
        id: &QuestionId,
        report: StaleReport,
        options: &CallOptions,
    ) -> ApiResult<StaleReceipt> {
        stale::report(&self.caller, id, report, options.workspace()).await
    }

    fn start_watching(&self, id: QuestionId, options: CallOptions) {
        self.caller
            .spawn("review watch", watch(self.clone(), id, options));
    }

    async fn file(&self, id: &FileId) -> ApiResult<Vec<u8>> {
        let (_, bytes) = files::download(&self.caller, id).await?;
        Ok(bytes)
    }

    /// Marks nothing if the caller will confirm the result itself, or has cancelled the call.
    async fn deliver(
        &self,
        session_id: &SessionId,
        id: &QuestionId,
        options: &CallOptions,
    ) -> ApiResult<bool> {
        let Some(call_id) = options.deliver_to() else {
            return Ok(false);
        };
        if cancelled_calls::take_cancellation(&self.caller, options.call_key.as_ref()).await {
            return Ok(false);
        }
        let delivery = delivery::deliver(&self.caller, session_id, id, call_id).await;
        Ok(delivery == Delivery::Duplicate)
    }
}

impl fmt::Debug for Tools {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(tools::names()).finish()
    }
}
