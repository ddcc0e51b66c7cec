//! The list of tools, and what each must define.

use std::collections::HashMap;
use std::sync::LazyLock;

use ask_user_shared::{ApiError, ErrorCode, ReviewKind};
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde_json::Value;

use super::{
    ServerCall, ToolResult, ask_questions, ask_user, cancel_question, notify_user, read_messages,
    request_approval, review, schema_fit, wait_for_answer,
};
use crate::core::ApiResult;

static TOOLS: &[Tool] = &[
    ask_user::TOOL,
    ask_questions::TOOL,
    request_approval::TOOL,
    review::FILE_TOOL,
    review::COMPONENT_TOOL,
    review::CHANGES_TOOL,
    wait_for_answer::TOOL,
    cancel_question::TOOL,
    read_messages::TOOL,
    notify_user::TOOL,
];

pub(crate) struct Tool {
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    pub(super) description: fn() -> String,
    /// Plain JSON Schema, since many clients and models cope with nothing more.
    pub(super) input_schema: fn() -> Value,
    /// The smallest input that shows the tool's shape. It is sent with each refusal of an input.
    pub(super) example: fn() -> Value,
    /// Whether a call can replace a file or end a question.
    pub(super) is_destructive: bool,
    pub(super) action: Action,
}

pub(super) enum Action {
    /// The server runs this function on the input.
    Run(for<'a> fn(Value, &'a ServerCall<'a>) -> BoxFuture<'a, ApiResult<ToolResult>>),
    /// The agent's side turns the input into a [`PreparedReview`](super::PreparedReview), or
    /// [`PreparedChanges`](super::PreparedChanges).
    Review(ReviewKind),
}

impl Tool {
    /// Runs the tool on the server. A review's input gets here only if no workspace could take it.
    pub async fn run(&self, input: Value, call: &ServerCall<'_>) -> ApiResult<ToolResult> {
        let Action::Run(run) = self.action else {
            return Err(review::needs_workspace());
        };
        let result = run(input, call).await;
        result.map_err(|error| self.add_example(error))
    }

    /// Whether the input is what the published schema describes.
    pub fn describes(&self, input: &Value) -> bool {
        static SCHEMAS: LazyLock<HashMap<&str, Value>> = LazyLock::new(|| {
            TOOLS
                .iter()
                .map(|tool| (tool.name, (tool.input_schema)()))
                .collect()
        });
        SCHEMAS
            .get(self.name)
            .is_some_and(|schema| schema_fit::fits(input, schema))
    }

    /// Adds a valid input to an error that refuses an invalid one.
    pub fn add_example(&self, mut error: ApiError) -> ApiError {
        if error.code == ErrorCode::SchemaInvalid {
            error.example = Some(Box::new((self.example)()));
        }
        error
    }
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
    let define = |tool: &Tool| ToolDefinition {
        name: tool.name.into(),
        title: tool.title.into(),
        description: (tool.description)(),
        input_schema: (tool.input_schema)(),
        is_destructive: tool.is_destructive,
    };
    TOOLS.iter().map(define).collect()
}

pub(crate) fn names() -> Vec<&'static str> {
    TOOLS.iter().map(|tool| tool.name).collect()
}

pub(crate) fn find(name: &str) -> ApiResult<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names = names().join(", ");
        let message = format!("There is no tool \"{name}\". Use one of {names}.");
        ApiError::new(ErrorCode::NotFound, message)
    })
}

/// `None` for any other name, which a newer server may still know.
pub(crate) fn find_review_tool(name: &str) -> Option<(&'static Tool, ReviewKind)> {
    let tool = find(name).ok()?;
    match tool.action {
        Action::Review(kind) => Some((tool, kind)),
        Action::Run(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use ask_user_shared::{
        ApprovalInput, FormInput, MessagesInput, NoticeInput, QuestionInput, ReviewInput,
    };

    use super::*;

    #[test]
    fn every_example_is_valid_as_it_stands() {
        for tool in TOOLS {
            let example = (tool.example)();
            assert!(tool.describes(&example), "{}", tool.name);
            let repairs = match tool.name {
                "ask_user" => FormInput::read_loose(example).unwrap().repairs,
                "ask_questions" => FormInput::read_loose_questions(example).unwrap().repairs,
                "request_approval" => ApprovalInput::read_loose(example).unwrap().repairs,
                "notify_user" => NoticeInput::read_loose(example).unwrap().repairs,
                "feedback_getFileFeedback" => {
                    ReviewInput::read_loose(ReviewKind::File, example)
                        .unwrap()
                        .repairs
                }
                "feedback_react-feedback" => {
                    ReviewInput::read_loose(ReviewKind::Component, example)
                        .unwrap()
                        .repairs
                }
                "review_changes" => {
                    ReviewInput::read_loose(ReviewKind::Changes, example)
                        .unwrap()
                        .repairs
                }
                "wait_for_answer" | "cancel_question" => {
                    QuestionInput::read_loose(example).unwrap().repairs
                }
                "read_messages" => MessagesInput::read_loose(example).unwrap().repairs,
                name => panic!("add the reader of {name} to this test"),
            };
            assert_eq!(repairs, [""; 0], "{}", tool.name);
        }
    }
}
