//! `feedback_getFileFeedback` and `feedback_react-feedback`. Each is prepared beside the agent's files, and then
//! asked wherever the server is.

use ask_user_shared::{ApiError, ErrorCode, ReviewKind};
use serde_json::{Value, json};

use super::{Call, Tool, ToolResult, session_property, timeout_property};
use crate::core::ApiResult;
use crate::store::async_trait;

pub(crate) const FILE_REVIEW: &str = "feedback_getFileFeedback";

pub(super) struct ReviewTool(pub ReviewKind);

impl ReviewTool {
    fn either<T>(&self, of_file: T, of_component: T) -> T {
        if self.0 == ReviewKind::File {
            of_file
        } else {
            of_component
        }
    }
}

#[async_trait]
impl Tool for ReviewTool {
    fn name(&self) -> &'static str {
        self.either(FILE_REVIEW, "feedback_react-feedback")
    }

    fn title(&self) -> &'static str {
        self.either("Have a file reviewed", "Have a React component reviewed")
    }

    fn description(&self) -> String {
        let subject = self.either(
            "Show the user a file's new content (up to 2 MB), as a diff if the file exists.",
            "Show the user a React component running. It must have a default export and need no props or network.",
        );
        format!(
            "{subject} They accept or reject it, and may comment on lines or edit it. Accepting writes the file, so do not \
             write it yourself. On status \"pending\", call wait_for_answer and do not go on."
        )
    }

    fn input_schema(&self) -> Value {
        let text = |description: &str| json!({"type": "string", "description": description});
        let mut schema = self.either(
            json!({"type": "object", "required": ["filePath", "content"], "properties": {
                "filePath": text("Within the workspace."),
                "content": text("The whole file."),
                "contentType": text("text/plain (the default), text/markdown, text/html or application/json."),
            }}),
            json!({"type": "object", "required": ["code"], "properties": {
                "code": text("JSX or TSX."),
                "file": text("Where it is saved, and what its imports are relative to."),
            }}),
        );
        (
            schema["properties"]["timeoutMs"],
            schema["properties"]["session"],
        ) = (timeout_property(), session_property());
        schema
    }

    fn example(&self) -> Value {
        self.either(
            json!({"filePath": "docs/plan.md", "content": "# Plan\n", "contentType": "text/markdown"}),
            json!({"file": "src/Hello.tsx", "code": "export default function Hello() { return <p>Hello</p>; }\n"}),
        )
    }

    fn review_kind(&self) -> Option<ReviewKind> {
        Some(self.0)
    }

    /// Reached only where there is no workspace to prepare it in.
    async fn run(&self, _: Value, _: &Call<'_>) -> ApiResult<ToolResult> {
        let message = "A review must be asked for beside its files. Use `ask-user mcp` or `ask-user call` in that workspace. \
                       Only the server's own agent token reaches the server's workspace.";
        Err(ApiError::new(ErrorCode::Validation, message))
    }
}
