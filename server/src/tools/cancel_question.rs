//! `cancel_question`: withdraw a question.

use ask_user_shared::{ApiError, ErrorCode, QuestionInput, Repaired};
use serde_json::{Value, json};

use super::{Call, Tool, ToolResult, read_input, session_property};
use crate::core::ApiResult;
use crate::questions::{delivery, settle};
use crate::store::async_trait;

pub(super) struct CancelQuestion;

#[async_trait]
impl Tool for CancelQuestion {
    fn name(&self) -> &'static str {
        "cancel_question"
    }

    fn title(&self) -> &'static str {
        "Withdraw the question"
    }

    fn description(&self) -> String {
        "Withdraw a pending question whose answer you no longer need.".into()
    }

    fn input_schema(&self) -> Value {
        json!({"type": "object", "properties": {
            "questionId": {"type": "string", "description": "Leave out for this session's pending question."},
            "session": session_property(),
        }})
    }

    fn example(&self) -> Value {
        json!({"questionId": "the questionId of a pending result"})
    }

    fn is_destructive(&self) -> bool {
        true
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ApiResult<ToolResult> {
        let Repaired { input, repairs, .. } = read_input(input, QuestionInput::read_loose).await?;
        let id = match input.question_id {
            Some(id) => id,
            None => {
                // Not only a pending one: if the person was quicker, the agent should hear of that.
                let session_id = call.session(input.session);
                let open = delivery::latest_undelivered(call.caller, &session_id, None).await?;
                open.ok_or_else(nothing_to_withdraw)?.id().clone()
            }
        };
        Ok(call
            .result(&settle::withdraw(call.caller, &id).await?, 0)
            .await?
            .with_repairs(repairs))
    }
}

fn nothing_to_withdraw() -> ApiError {
    let message =
        "This session has no pending question. To withdraw another session's, give its questionId.";
    ApiError::new(ErrorCode::QuestionNotFound, message)
}
