//! `/api/v1/tools`: the tools, for agents.

use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::{Asker, ErrorCode, SessionId};
use axum::extract::State;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};
use validator::Validate;

use super::error::HttpResult;
use super::extract::{Body, Segment, ValidQuery};
use super::guard::Visit;
use super::identity::Agent;
use crate::app::App;
use crate::tools::{CallOptions, SYSTEM_PROMPT, ToolResult};

pub(super) async fn list(_: Agent, State(app): State<Arc<App>>) -> Json<Value> {
    Json(json!({"tools": app.tools.definitions(), "systemPrompt": SYSTEM_PROMPT}))
}

#[derive(Deserialize, Validate)]
pub(super) struct CallQuery {
    session: Option<SessionId>,
    #[validate(custom(function = "check_seconds"))]
    wait: Option<f64>,
    #[validate(length(min = 1, max = 200, message = "Must be 1 to 200 characters long."))]
    agent: Option<String>,
    #[validate(length(min = 1, max = 4096, message = "Must be 1 to 4096 characters long."))]
    workspace: Option<String>,
}

fn check_seconds(seconds: f64) -> Result<(), validator::ValidationError> {
    let invalid =
        || validator::ValidationError::new("range").with_message("Must be 0 or more seconds.".into());
    Duration::try_from_secs_f64(seconds).map(drop).map_err(|_| invalid())
}

pub(super) async fn call(
    _: Agent,
    State(app): State<Arc<App>>,
    Extension(visit): Extension<Visit>,
    Segment(name): Segment<String>,
    ValidQuery(query): ValidQuery<CallQuery>,
    body: Body,
) -> HttpResult<Json<ToolResult>> {
    let mut asker = Asker::default();
    (asker.agent, asker.workspace) = (query.agent, query.workspace);
    let wait = query.wait.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let options = CallOptions { session_id: query.session, wait, asker, local_origin: Some(visit.origin) };
    let input = body.json(ErrorCode::SchemaInvalid)?;
    Ok(Json(app.tools.call(&name, input, options).await?))
}
