//! `ask_questions`: put a few plain questions to a person, as one form, and wait.

use ask_user_shared::{ASK_USER_SCHEMA_LIMITS_V2, FormInput};
use serde_json::{Value, json};

use super::{Call, Tool, ToolResult, read_input, session_property, timeout_property};
use crate::core::ApiResult;
use crate::store::async_trait;

pub(super) const NAME: &str = "ask_questions";

pub(super) struct AskQuestions;

#[async_trait]
impl Tool for AskQuestions {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Ask the user questions"
    }

    fn description(&self) -> String {
        format!(
            "Ask the user up to {} plain questions and wait. They may skip any, or type their own answer instead of a \
             choice, so use ask_user for an approval. On status \"pending\", call wait_for_answer and do not go on.",
            ASK_USER_SCHEMA_LIMITS_V2.fields
        )
    }

    fn input_schema(&self) -> Value {
        let question = json!({"type": "object", "required": ["question"], "properties": {
            "question": {"type": "string"},
            "choices": {"type": "array", "items": {"type": "string"}, "description": "Leave out for free text. Other is added for you."},
            "multiSelect": {"type": "boolean"},
        }});
        json!({"type": "object", "required": ["questions"], "properties": {
            "message": {"type": "string", "description": "Why you ask, and what the user needs to know."},
            "questions": {"type": "array", "items": question},
            "timeoutMs": timeout_property(),
            "session": session_property(),
        }})
    }

    fn example(&self) -> Value {
        json!({"message": "Before I start.", "questions": [{"question": "Which queue?", "choices": ["Redis", "NATS"]}]})
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ApiResult<ToolResult> {
        call.ask(read_input(input, FormInput::read_loose_questions).await?)
            .await
    }
}
