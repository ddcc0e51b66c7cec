//! Tells the inbox that Cursor's agent has stopped. No hook can safely answer it or wake it.

use std::path::PathBuf;

use etcetera::HomeDirError;
use serde::Deserialize;
use serde_json::json;

use crate::clients::additions::{Addition, JsonSetting, Part};
use crate::clients::hooks::{HookCommand, Hooks, Relayed};
use crate::clients::relay::{HookExit, Relay, RelayResult};
use crate::clients::setup::JsonExtras;

pub(super) const HOOKS: Hooks =
    Hooks::new(Relayed::Notices, |relay| Box::pin(run(relay)), for_user);

fn for_user(command: &HookCommand) -> Result<Vec<Addition>, HomeDirError> {
    let path = etcetera::home_dir()?.join(".cursor/hooks.json");
    let hook = json!({"command": command.shell_line(), "timeout": 5});
    let stop = command.list_item(&path, JsonExtras::PLAIN, "stop", hook);
    let part = Part::Json {
        extras: JsonExtras::PLAIN,
        keys: vec!["version"],
        setting: JsonSetting::Lasting(json!(1)),
    };
    Ok(vec![
        Addition {
            path,
            part,
            is_wanted: command.choices.hooks,
        },
        stop,
    ])
}

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    conversation_id: String,
    #[serde(default)]
    workspace_roots: Vec<PathBuf>,
    status: Option<String>,
}

async fn run(relay: &Relay) -> RelayResult<HookExit> {
    let payload: Payload = relay.read_payload().await?;
    let message = match (payload.hook_event_name.as_str(), payload.status.as_deref()) {
        ("stop", Some("completed")) => "The turn has ended. Its last message is in Cursor.",
        ("stop", Some("error")) => "The turn failed. Cursor says why.",
        _ => return Ok(HookExit::Quietly),
    };
    let folder = payload.workspace_roots.first().map(PathBuf::as_path);
    let conversation = relay.conversation(&payload.conversation_id, folder)?;
    conversation.report_turn_end(message.into()).await?;
    Ok(HookExit::Quietly)
}
