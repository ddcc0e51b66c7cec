//! `/api/v1/tools`: the tools, for agents.

use std::time::Duration;

use ask_user_shared::{Asker, ErrorCode, MAX_BODY_BYTES, SessionId};
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::body::Body;
use super::error::HttpResult;
use super::extract::{Segment, ValidQuery};
use super::guard::RequestOrigin;
use super::roles::Agent;
use crate::agent::Prepared;
use crate::tools::sent_files::InputWithFiles;
use crate::tools::{CallOptions, SYSTEM_PROMPT, ToolDefinition, ToolResult};

/// A snapshot or a bundle, and the pictures, each at its limit and escaped.
pub(super) const MAX_PREPARED_BYTES: usize = 7 * MAX_BODY_BYTES;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolList {
    tools: Vec<ToolDefinition>,
    /// Tells a model when to ask and how to read a result.
    system_prompt: &'static str,
}

/// List the tools
#[utoipa::path(
    get,
    path = "/api/v1/tools",
    operation_id = "listTools",
    tag = "agent",
    responses((status = 200, description = "The tools and their prompt", body = ToolList))
)]
pub(super) async fn list(Agent(tools): Agent) -> Json<ToolList> {
    Json(ToolList {
        tools: tools.definitions(),
        system_prompt: SYSTEM_PROMPT,
    })
}

#[derive(Deserialize, Validate, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct CallQuery {
    /// The conversation. Without it, the call gets a new one.
    session: Option<SessionId>,
    /// Seconds until the call returns `pending`.
    #[validate(custom(function = "check_seconds"))]
    wait: Option<f64>,
    /// The asker's name, which the pane shows.
    #[validate(length(min = 1, max = 200, message = "Must be 1 to 200 characters long."))]
    agent: Option<String>,
    /// The asker's folder, if it is not the server's.
    #[validate(length(min = 1, max = 4096, message = "Must be 1 to 4096 characters long."))]
    workspace: Option<String>,
    /// Stands for that folder and survives its renaming, so that a review can still be written
    /// there.
    #[serde(rename = "workspaceId")]
    #[validate(length(min = 1, max = 200, message = "Must be 1 to 200 characters long."))]
    workspace_id: Option<String>,
    /// The folder of the repository's main checkout, if the workspace is a linked worktree.
    #[validate(length(min = 1, max = 4096, message = "Must be 1 to 4096 characters long."))]
    repository: Option<String>,
    /// The git branch that the asker works on.
    #[validate(length(min = 1, max = 200, message = "Must be 1 to 200 characters long."))]
    branch: Option<String>,
    /// A few words on what the session is doing. It holds for the session's later calls too.
    #[validate(length(min = 1, max = 200, message = "Must be 1 to 200 characters long."))]
    task: Option<String>,
    /// The same in every attempt of one call, so that a notice that is sent again is stored once.
    #[serde(rename = "callId")]
    #[validate(length(min = 1, max = 200, message = "Must be 1 to 200 characters long."))]
    call_id: Option<String>,
    /// The caller keeps a request to `/api/v1/presence` open, or a wait, for as long as it runs.
    #[serde(default, rename = "reportsPresence")]
    reports_presence: bool,
    /// Withdraws the question once nobody has waited for it for this many seconds, at least 5.
    lapse: Option<u32>,
    /// The result mentions what agents that have exited left in the workspace.
    #[serde(default, rename = "handOver")]
    hand_over: bool,
    /// Leaves all files to the caller, even if its workspace has the same path as the server's.
    #[serde(default)]
    remote: bool,
    /// The result counts as delivered, and messages as read, only once the caller confirms them.
    #[serde(default)]
    confirm: bool,
}

impl CallQuery {
    pub fn into_options(self, origin: RequestOrigin) -> CallOptions {
        let mut asker = Asker::default();
        asker.agent = self.agent;
        asker.workspace = self.workspace;
        asker.repository = self.repository;
        asker.branch = self.branch;
        asker.task = self.task;
        asker.reports_presence = self.reports_presence;
        asker.lapse_seconds = self.lapse;
        let wait = self
            .wait
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        CallOptions {
            session_id: self.session,
            wait,
            asker,
            workspace_id: self.workspace_id,
            local_origin: Some(origin.url),
            confirms_delivery: self.confirm,
            wants_hand_over: self.hand_over,
            call_id: self.call_id,
            ..CallOptions::default()
        }
    }
}

pub(super) fn check_seconds(seconds: f64) -> Result<(), validator::ValidationError> {
    if Duration::try_from_secs_f64(seconds).is_ok() {
        return Ok(());
    }
    let error = validator::ValidationError::new("range");
    Err(error.with_message("Must be 0 or more seconds.".into()))
}

/// Call a tool. Without `wait`, this blocks until the question ends
#[utoipa::path(
    post,
    path = "/api/v1/tools/{name}",
    operation_id = "callTool",
    tag = "agent",
    params(("name" = String, Path), CallQuery),
    request_body(content = Object, description = "The input, as the tool's `inputSchema` has it"),
    responses((
        status = 200,
        description = "Only `answered` and the verdicts of approvals and reviews are decisions",
        body = ToolResult,
    ))
)]
pub(super) async fn call(
    Agent(tools): Agent,
    Extension(origin): Extension<RequestOrigin>,
    Segment(name): Segment<String>,
    ValidQuery(query): ValidQuery<CallQuery>,
    body: Body,
) -> HttpResult<Json<ToolResult>> {
    let input = body.json(ErrorCode::SchemaInvalid).await?;
    let tools = if query.remote {
        tools.without_workspace()
    } else {
        tools
    };
    let options = query.into_options(origin);
    Ok(Json(tools.call(&name, input, options).await?))
}

/// Call a tool, with the pictures and attachments that its input names
#[utoipa::path(
    post,
    path = "/api/v1/tools/{name}/with-files",
    operation_id = "callToolWithFiles",
    tag = "agent",
    params(("name" = String, Path), CallQuery),
    request_body = InputWithFiles,
    responses((status = 200, description = "As from the tool", body = ToolResult))
)]
pub(super) async fn call_with_files(
    Agent(tools): Agent,
    Segment(name): Segment<String>,
    Call(options): Call,
    body: Body<MAX_PREPARED_BYTES>,
) -> HttpResult<Json<ToolResult>> {
    let call = Prepared::WithFiles(name, body.read().await?);
    Ok(Json(tools.call_from_elsewhere(call, options).await?))
}

/// The options that a request's [`CallQuery`] gives.
pub(super) struct Call(pub CallOptions);

impl<S: Send + Sync> FromRequestParts<S> for Call {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        let origin = Extension::from_request_parts(parts, state).await;
        let Extension(origin) = origin.map_err(IntoResponse::into_response)?;
        let query = ValidQuery::<CallQuery>::from_request_parts(parts, state).await;
        let ValidQuery(query) = query.map_err(IntoResponse::into_response)?;
        Ok(Self(query.into_options(origin)))
    }
}
