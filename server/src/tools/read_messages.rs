//! `read_messages`: what the person has typed in the composer.

use std::time::Duration;

use ask_user_shared::{MessagesInput, Repaired};
use serde_json::{Value, json};

use super::{Call, Tool, ToolResult, read_input, session_property};
use crate::core::ApiResult;
use crate::sessions::messages::{self, MarkRead};
use crate::store::async_trait;

pub(super) const NAME: &str = "read_messages";

pub(super) struct ReadMessages;

#[async_trait]
impl Tool for ReadMessages {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Read the user's messages"
    }

    fn description(&self) -> String {
        "Read what the user has written to you in their inbox, and that you have not read yet."
            .into()
    }

    fn input_schema(&self) -> Value {
        json!({"type": "object", "properties": {
            "wait": {"type": "number", "description": "Seconds to wait if there is nothing. It may return sooner."},
            "after": {"type": "integer", "description": "Read again from after this seq."},
            "attempt": {"type": "integer", "description": "One higher in each further call."},
            "session": session_property(),
        }})
    }

    fn example(&self) -> Value {
        json!({"wait": 30})
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ApiResult<ToolResult> {
        let Repaired { input, repairs, .. } = read_input(input, MessagesInput::read_loose).await?;
        let (session_id, slice) = (
            call.session(input.session),
            call.options.wait.unwrap_or(Duration::MAX),
        );
        call.caller
            .open_session(&session_id, call.options.asker.clone())
            .await?;
        let started_at = std::time::Instant::now();
        let mark = if call.options.confirms_delivery {
            MarkRead::OnConfirmation
        } else {
            MarkRead::Now(call.options.call_key.as_ref())
        };
        let messages = messages::read(
            call.caller,
            &session_id,
            input.after,
            input.wait.min(slice),
            mark,
        )
        .await?;
        let wait_left = input.wait.saturating_sub(started_at.elapsed());
        let mut recently_read = None;
        if messages.is_empty() && input.after.is_none() {
            recently_read = messages::first_of_recent_read(call.caller, &session_id).await?;
        }
        Ok(
            ToolResult::messages(session_id, messages, wait_left, recently_read)
                .with_repairs(repairs),
        )
    }
}
