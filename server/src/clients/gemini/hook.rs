//! Tells the inbox that Gemini CLI waits or has stopped. No hook can safely answer it or wake it.

use std::path::PathBuf;

use etcetera::HomeDirError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{JSON, user_file};
use crate::clients::additions::Addition;
use crate::clients::hooks::{HookCommand, Hooks, Relayed};
use crate::clients::relay::{self, HookExit, Relay, RelayResult, describe};
use crate::prompts::wire::Happening;

pub(super) const HOOKS: Hooks =
    Hooks::new(Relayed::Notices, |relay| Box::pin(run(relay)), for_user);

const TIMEOUT_MS: u64 = 5_000;

fn for_user(command: &HookCommand) -> Result<Vec<Addition>, HomeDirError> {
    let path = user_file()?;
    let hook = json!({"name": "ask-user", "type": "command", "command": command.shell_line(), "timeout": TIMEOUT_MS});
    let events = ["BeforeAgent", "AfterAgent", "Notification"];
    Ok(events
        .map(|event| command.list_item(&path, JSON, event, json!({"hooks": [hook]})))
        .into())
}

#[derive(Deserialize)]
struct Payload {
    session_id: String,
    cwd: PathBuf,
    #[serde(flatten)]
    event: Event,
}

#[derive(Deserialize)]
#[serde(tag = "hook_event_name")]
enum Event {
    BeforeAgent,
    AfterAgent {
        prompt_response: String,
    },
    Notification {
        notification_type: String,
        details: Value,
    },
    #[serde(other)]
    Other,
}

async fn run(relay: &Relay) -> RelayResult<HookExit> {
    let payload: Payload = relay.read_payload().await?;
    let conversation = relay.conversation(&payload.session_id, Some(&payload.cwd))?;
    match payload.event {
        Event::BeforeAgent => {
            conversation
                .report(relay::now(), Happening::TurnStarted)
                .await?
        }
        Event::AfterAgent { prompt_response } => {
            conversation.report_turn_end(prompt_response).await?
        }
        Event::Notification {
            notification_type,
            details,
        } if notification_type == "ToolPermission" && relay.relays_permissions => {
            conversation.notify(&waiting_prompt(&details)).await?;
        }
        Event::Notification { .. } | Event::Other => {}
    }
    Ok(HookExit::Quietly)
}

fn waiting_prompt(details: &Value) -> String {
    let mut text = format!("{}\n", describe::ONLY_IN_TERMINAL);
    let subject = details["command"].as_str().or(details["title"].as_str());
    // Indented, it is shown as code.
    for line in subject.unwrap_or_default().split(['\n', '\r']) {
        text += &format!("\n    {line}");
    }
    text
}
