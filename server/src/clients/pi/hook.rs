//! Follows one of pi's sessions through the extension in `extension.js`. pi has no prompts.

use std::path::Path;

use etcetera::HomeDirError;
use serde_json::{Value, json};

use super::folder;
use crate::clients::additions::Addition;
use crate::clients::hooks::{HookCommand, Hooks, Relayed};
use crate::clients::relay::peer::Peer;
use crate::clients::relay::{HookExit, LiveConversation, Relay, RelayResult, failed};

pub(super) const HOOKS: Hooks = Hooks::new(
    Relayed::TurnEndsAndWaking,
    |relay| Box::pin(run(relay)),
    for_user,
);

fn for_user(command: &HookCommand) -> Result<Vec<Addition>, HomeDirError> {
    let extension = command.with_pipe(include_str!("extension.js"));
    Ok(vec![command.own_file(
        folder()?.join("extensions/ask-user.js"),
        extension,
    )])
}

/// The extension starts another process for each session.
async fn run(relay: &Relay) -> RelayResult<HookExit> {
    let (peer, mut events) = Peer::over_stdio(relay);
    let Some(mut event) = events.recv().await else {
        return Ok(HookExit::Quietly);
    };
    let id = event["sessionId"]
        .as_str()
        .ok_or_else(|| failed("the event names no session"))?;
    let conversation = relay.conversation(id, event["cwd"].as_str().map(Path::new))?;
    let mut conversation = LiveConversation::new(conversation, relay);
    let mut last_message = String::new();
    loop {
        let peer = peer.clone();
        let wake = async move |text| {
            peer.call("sendUserMessage", json!({"text": text}))
                .await
                .map(drop)
        };
        match event["type"].as_str().unwrap_or_default() {
            "session_start" => conversation.end_turn(None, wake),
            "agent_start" => conversation.start_turn(),
            // pi's "turn" is one reply of the model.
            "turn_end" => last_message = text_of(&event["message"]),
            "agent_settled" => {
                let message = std::mem::take(&mut last_message);
                conversation.end_turn((event["aborted"] != true).then_some(message), wake);
            }
            "ui_prompt_start" => {
                let title = event["title"].as_str().unwrap_or("it has no title");
                conversation.notify(format!(
                    "An extension's prompt waits in the terminal: {title}"
                ));
            }
            _ => {}
        }
        match events.recv().await {
            Some(next) => event = next,
            None => return Ok(HookExit::Quietly),
        }
    }
}

fn text_of(message: &Value) -> String {
    if let Some(error) = message["errorMessage"].as_str() {
        return format!("The turn failed: {error}");
    }
    let parts = message["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = parts.filter_map(|part| part["text"].as_str()).collect();
    texts.join("\n\n")
}
