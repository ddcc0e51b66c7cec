//! Tells the inbox that VS Code's agent has stopped. No hook can safely answer it or wake it.

use std::path::PathBuf;

use etcetera::HomeDirError;
use serde::Deserialize;
use serde_json::json;

use crate::clients::additions::Addition;
use crate::clients::hooks::{HookCommand, Hooks, Relayed};
use crate::clients::relay::{HookExit, Relay, RelayResult};

pub(super) const HOOKS: Hooks =
    Hooks::new(Relayed::Notices, |relay| Box::pin(run(relay)), for_user);

fn for_user(command: &HookCommand) -> Result<Vec<Addition>, HomeDirError> {
    let path = etcetera::home_dir()?.join(".copilot/hooks/ask-user.json");
    let hook = json!({"type": "command", "command": command.shell_line(), "timeout": 5});
    let file = json!({"hooks": {"Stop": [hook]}});
    Ok(vec![command.own_file(path, format!("{file:#}\n"))])
}

/// VS Code's manual has one spelling of these names, and its payloads have been seen with another.
#[derive(Deserialize)]
struct Payload {
    #[serde(alias = "hookEventName")]
    hook_event_name: String,
    #[serde(alias = "sessionId")]
    session_id: String,
    cwd: Option<PathBuf>,
}

async fn run(relay: &Relay) -> RelayResult<HookExit> {
    let payload: Payload = relay.read_payload().await?;
    if payload.hook_event_name == "Stop" {
        let conversation = relay.conversation(&payload.session_id, payload.cwd.as_deref())?;
        let message = "The turn has ended. Its last message is in VS Code.";
        conversation.report_turn_end(message.into()).await?;
    }
    Ok(HookExit::Quietly)
}
