//! `notify_user`: tells the person something, and waits for nothing.

use ask_user_shared::{Notice, NoticeInput, Repaired};
use serde_json::{Value, json};

use super::input::{property, read_input, session_property, task_property};
use super::registry::{Action, Tool};
use super::{ServerCall, ToolOutcome, ToolResult};
use crate::core::ApiResult;
use crate::sessions::notices;

pub(super) const TOOL: Tool = Tool {
    name: "notify_user",
    title: "Tell the user",
    description,
    input_schema,
    example: || json!({"text": "The migration is done, and all tests pass."}),
    is_destructive: false,
    action: Action::Run(|input, call| Box::pin(run(input, call))),
};

fn description() -> String {
    "Tell the user something in their inbox, such as that long work is done or has failed. It \
     returns at once, and is no way to ask."
        .into()
}

fn input_schema() -> Value {
    json!({"type": "object", "required": ["text"], "properties": {
        "text": property("string", "Markdown. Put the outcome first."),
        "task": task_property(),
        "session": session_property(),
    }})
}

async fn run(input: Value, call: &ServerCall<'_>) -> ApiResult<ToolResult> {
    let Repaired { input, repairs, .. } = read_input(input, NoticeInput::read_loose).await?;
    let mut asker = call.options.asker.clone();
    asker.task = input.task.or(asker.task);
    let session_id = call.session_id(input.session);
    let call_id = call.options.call_id.as_deref();
    let notice = Notice::new(input.text, asker);
    let session_id = notices::send(call.caller, &session_id, notice, call_id).await?;
    let text = format!(
        "It is in the user's inbox. They may not have read it, and it decides nothing.\n(session {})",
        json!(session_id)
    );
    let result = ToolResult::new(ToolOutcome::Sent {}, session_id, text);
    Ok(call.add_reminders(result.with_repairs(repairs)).await)
}
