//! The tools that an agent calls. Each is written once here; HTTP, MCP and in-process calls are only doors to them.

mod ask_questions;
mod ask_user;
mod backend;
mod call;
mod cancel_question;
mod local;
mod prepared_review;
mod prompt;
mod read_messages;
mod result;
mod review;
mod verdict;
mod wait_for_answer;
mod wording;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::{ApiError, Asker, ErrorCode, Identity, Issue, ReviewKind, SessionId};
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

pub(crate) use self::backend::Backend;
use self::call::{Call, fingerprint, read_input};
pub(crate) use self::local::{Link, call_in};
pub(crate) use self::prepared_review::PreparedReview;
pub(crate) use self::prompt::SYSTEM_PROMPT;
pub use self::result::{ReceivedFile, ToolOutcome, ToolResult};
#[cfg(feature = "cli")]
pub(crate) use self::review::FILE_REVIEW;
pub use self::verdict::ReviewResult;
use crate::agent::workspace::Workspace;
use crate::core::cancelled_calls::{self, CallKey};
use crate::core::site::Site;
use crate::core::{ApiResult, Caller};
use crate::questions::delivery::{self, Delivery};
use crate::reviews::claims::CallerWorkspace;
use crate::store::async_trait;

const TOOLS: [&dyn Tool; 7] = [
    &ask_user::AskUser,
    &ask_questions::AskQuestions,
    &review::ReviewTool(ReviewKind::File),
    &review::ReviewTool(ReviewKind::Component),
    &wait_for_answer::WaitForAnswer,
    &cancel_question::CancelQuestion,
    &read_messages::ReadMessages,
];

#[async_trait]
trait Tool: Sync {
    fn name(&self) -> &'static str;
    fn title(&self) -> &'static str;
    fn description(&self) -> String;
    /// Plain JSON Schema, since many clients and models cope with nothing more.
    fn input_schema(&self) -> Value;
    /// The smallest input that shows the tool's shape. It goes with every refusal.
    fn example(&self) -> Value;
    /// Whether a call can replace a file or end a question.
    fn is_destructive(&self) -> bool {
        self.review_kind().is_some()
    }
    /// A review is prepared in the workspace, and may end by writing there.
    fn review_kind(&self) -> Option<ReviewKind> {
        None
    }
    async fn run(&self, input: Value, call: &Call<'_>) -> ApiResult<ToolResult>;
}

/// What a function-calling host tells its model about a tool.
#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolDefinition {
    /// The name to call it by.
    pub name: String,
    /// A name for people.
    pub title: String,
    /// What it does, for the model.
    pub description: String,
    /// Its input, as JSON Schema.
    pub input_schema: Value,
    #[serde(skip)]
    pub(crate) is_destructive: bool,
}

pub(crate) fn definitions() -> Vec<ToolDefinition> {
    let define = |tool: &dyn Tool| ToolDefinition {
        name: tool.name().into(),
        title: tool.title().into(),
        description: tool.description(),
        input_schema: tool.input_schema(),
        is_destructive: tool.is_destructive(),
    };
    TOOLS.into_iter().map(define).collect()
}

/// What the host knows about one call, beside the model's input.
#[derive(Debug, Clone, Default)]
pub struct CallOptions {
    pub(crate) session_id: Option<SessionId>,
    pub(crate) wait: Option<Duration>,
    pub(crate) asker: Asker,
    /// Stands for the asker's workspace even if that is renamed.
    pub(crate) workspace_id: Option<String>,
    /// Where the caller reached the server, for addresses in the result.
    pub(crate) local_origin: Option<String>,
    /// Whether the caller will confirm what it receives. Otherwise returning a result delivers it.
    pub(crate) confirms_delivery: bool,
    /// The same for every step of one call.
    pub(crate) call_id: Option<String>,
    /// Names an MCP call, if its cancellation could reach another node.
    pub(crate) call_key: Option<CallKey>,
}

impl CallOptions {
    /// The conversation that calls. A `session` in the input wins over this, and this over the builder's.
    pub fn session_id(self, session_id: SessionId) -> Self {
        Self {
            session_id: Some(session_id),
            ..self
        }
    }

    /// Returns `pending` after this long. By default a call blocks until its question ends.
    pub fn wait(self, wait: Duration) -> Self {
        Self {
            wait: Some(wait),
            ..self
        }
    }

    /// The agent's name, which the pane shows.
    pub fn agent(mut self, name: impl Into<String>) -> Self {
        self.asker.agent = Some(name.into());
        self
    }

    /// Gives the call an id, unless an earlier step has.
    pub(crate) fn with_call_id(mut self) -> Self {
        self.call_id
            .get_or_insert_with(|| Uuid::new_v4().simple().to_string());
        self
    }

    fn workspace(&self) -> CallerWorkspace<'_> {
        CallerWorkspace {
            path: self.asker.workspace.as_deref(),
            id: self.workspace_id.as_deref(),
        }
    }

    /// The call that a result is delivered to as it is returned. `None` if the caller confirms it later.
    fn deliver_to(&self) -> Option<&str> {
        self.call_id.as_deref().filter(|_| !self.confirms_delivery)
    }
}

pub(crate) type SessionSource = Arc<dyn Fn() -> SessionId + Send + Sync>;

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
        definitions()
    }

    /// The same tools for a named agent, which reaches only its own sessions. With an `owner`, what it asks is that
    /// person's alone.
    pub fn for_agent(&self, name: impl Into<String>, owner: Option<String>) -> Self {
        self.through(self.caller.with_identity(Identity::agent(name, owner)))
    }

    pub(crate) fn through(&self, caller: Caller) -> Self {
        Self {
            caller,
            site: self.site.clone(),
            workspace: self.workspace.clone(),
            default_session: self.default_session.clone(),
        }
    }

    /// The same tools for a caller that has no claim on the server's own files.
    pub(crate) fn without_workspace(self) -> Self {
        Self {
            workspace: None,
            ..self
        }
    }

    /// Calls a tool. Dropping the future only stops the waiting: the question stays, and so does its answer.
    pub async fn call(
        &self,
        name: &str,
        input: Value,
        options: CallOptions,
    ) -> Result<ToolResult, ApiError> {
        let mut options = options.with_call_id();
        let own = self.workspace.as_deref().map(Workspace::name);
        options.asker.workspace = options.asker.workspace.or(own.clone());
        let result = match self
            .workspace
            .as_ref()
            .filter(|_| options.asker.workspace == own)
        {
            Some(workspace) => call_in(workspace, self, name, input, &options).await?,
            None => self.run(name, input, &options).await?,
        };
        Ok(self.deliver(result, &options).await)
    }

    /// Calls a review tool whose input was prepared in another workspace.
    pub(crate) async fn call_prepared(
        &self,
        review: PreparedReview,
        options: CallOptions,
    ) -> Result<ToolResult, ApiError> {
        let options = options.with_call_id();
        let result = self.open_review(review, &options).await?;
        Ok(self.deliver(result, &options).await)
    }

    /// The last step of a call, so that one which is dropped any earlier has used nothing up.
    async fn deliver(&self, result: ToolResult, options: &CallOptions) -> ToolResult {
        let Some((id, call_id)) = result.completed_question().zip(options.deliver_to()) else {
            return result;
        };
        if cancelled_calls::take_cancellation(&self.caller, options.call_key.as_ref()).await {
            return result;
        }
        let delivery = delivery::deliver(&self.caller, &result.session_id, id, call_id).await;
        if delivery == Delivery::Duplicate {
            result.into_duplicate()
        } else {
            result
        }
    }
}

impl fmt::Debug for Tools {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(TOOLS.map(Tool::name)).finish()
    }
}

fn find(name: &str) -> Result<&'static dyn Tool, ApiError> {
    TOOLS
        .into_iter()
        .find(|tool| tool.name() == name)
        .ok_or_else(|| {
            let names = TOOLS.map(Tool::name).join(", ");
            ApiError::new(
                ErrorCode::NotFound,
                format!("There is no tool \"{name}\". Use one of {names}."),
            )
        })
}

fn with_example(mut error: ApiError, tool: &dyn Tool) -> ApiError {
    error.example = (error.code == ErrorCode::SchemaInvalid).then(|| Box::new(tool.example()));
    error
}

pub(crate) fn new_session_id() -> SessionId {
    SessionId::from_uuid(Uuid::now_v7().as_u128())
}

fn invalid_input(issues: Vec<Issue>) -> ApiError {
    ApiError::new(
        ErrorCode::SchemaInvalid,
        "The input is not valid, so nothing was done. Fix each issue and call again.",
    )
    .with_issues(issues)
}

fn session_property() -> Value {
    json!({"type": "string", "description": "Only for parallel subagents: a name that no other agent would pick, the same in every call."})
}

fn timeout_property() -> Value {
    json!({"type": "integer", "description": "Cancel the question after this long; at least 1000. Usually left out."})
}

#[cfg(test)]
mod tests {
    use ask_user_shared::{FormInput, MessagesInput, QuestionInput, ReviewInput};

    use super::*;

    #[test]
    fn every_example_is_valid_as_it_stands() {
        let [
            ask_user,
            ask_questions,
            file,
            component,
            wait,
            cancel,
            messages,
        ] = TOOLS.map(Tool::example);
        assert_eq!(FormInput::read_loose(ask_user).unwrap().repairs, [""; 0]);
        assert_eq!(
            FormInput::read_loose_questions(ask_questions)
                .unwrap()
                .repairs,
            [""; 0]
        );
        assert_eq!(
            MessagesInput::read_loose(messages).unwrap().repairs,
            [""; 0]
        );
        for (kind, example) in [(ReviewKind::File, file), (ReviewKind::Component, component)] {
            assert_eq!(
                ReviewInput::read_loose(kind, example).unwrap().repairs,
                [""; 0]
            );
        }
        for example in [wait, cancel] {
            assert_eq!(QuestionInput::read_loose(example).unwrap().repairs, [""; 0]);
        }
    }
}
