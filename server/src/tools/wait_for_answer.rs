//! `wait_for_answer`: take up the wait for a question that was already asked.

use ask_user_shared::{QuestionInput, Repaired};
use serde_json::{Value, json};

use super::{Call, Tool, ToolResult, read_input, session_property};
use crate::core::ApiResult;
use crate::questions::{delivery, list};
use crate::store::async_trait;

/// Enough for an agent that lost its place to find it, without flooding its context.
const MOST_LISTED: usize = 20;

pub(crate) const NAME: &str = "wait_for_answer";

pub(super) struct WaitForAnswer;

#[async_trait]
impl Tool for WaitForAnswer {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Wait for the answer"
    }

    fn description(&self) -> String {
        "Wait for the result of a question that you already asked, even before a restart. Call it again for as long \
         as the status is \"pending\"."
            .into()
    }

    fn input_schema(&self) -> Value {
        json!({"type": "object", "properties": {
            "questionId": {"type": "string", "description": "Leave out for this session's open question."},
            "attempt": {"type": "integer", "description": "1, then one higher in each further call."},
            "session": session_property(),
        }})
    }

    fn example(&self) -> Value {
        json!({"questionId": "the questionId of a pending result", "attempt": 1})
    }

    /// Collecting the verdict of a review writes its file.
    fn is_destructive(&self) -> bool {
        true
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ApiResult<ToolResult> {
        let Repaired { input, repairs, .. } = read_input(input, QuestionInput::read_loose).await?;
        Ok(wait(input, call).await?.with_repairs(repairs))
    }
}

async fn wait(input: QuestionInput, call: &Call<'_>) -> ApiResult<ToolResult> {
    let attempt = input.attempt.unwrap_or(1);
    if let Some(id) = &input.question_id {
        return call.wait_for(id, attempt).await;
    }
    let session_id = call.session(input.session);
    if let Some(question) = delivery::latest_undelivered(call.caller, &session_id, None).await? {
        // A store that cannot be written must not hold a result back.
        let _ = delivery::mark_joined(call.caller, question.id()).await;
        return call.wait_for(question.id(), attempt).await;
    }
    let others = list::undelivered_in(call.caller, call.options.workspace(), MOST_LISTED).await?;
    Ok(ToolResult::nothing_open(session_id, others))
}
