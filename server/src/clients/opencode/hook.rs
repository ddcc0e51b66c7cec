//! Follows opencode's sessions through the plugin in `plugin.js`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use etcetera::HomeDirError;
use serde_json::Value;

use super::api::Api;
use super::{folder, prompts};
use crate::clients::additions::Addition;
use crate::clients::hooks::{HookCommand, Hooks, Relayed};
use crate::clients::relay::peer::Peer;
use crate::clients::relay::{self, HookExit, LiveConversation, Relay, RelayResult, describe};

pub(super) const HOOKS: Hooks = Hooks::new(
    Relayed::PromptsAndWaking,
    |relay| Box::pin(run(relay)),
    for_user,
);

fn for_user(command: &HookCommand) -> Result<Vec<Addition>, HomeDirError> {
    let plugin = command.with_pipe(include_str!("plugin.js"));
    Ok(vec![
        command.own_file(folder()?.join("plugins/ask-user.js"), plugin),
    ])
}

async fn run(relay: &Relay) -> RelayResult<HookExit> {
    let (peer, mut events) = Peer::over_stdio(relay);
    let mut sessions = HashMap::new();
    while let Some(event) = events.recv().await {
        if let Err(error) = handle(&event, &mut sessions, &peer, relay).await {
            relay::log(&error);
        }
    }
    Ok(HookExit::Quietly)
}

async fn handle(
    event: &Value,
    sessions: &mut HashMap<String, Session>,
    peer: &Peer,
    relay: &Relay,
) -> RelayResult<()> {
    let properties = &event["properties"];
    let (Some(kind), Some(id)) = (event["type"].as_str(), properties["sessionID"].as_str()) else {
        return Ok(());
    };
    if kind == "session.deleted" {
        sessions.remove(id);
        return Ok(());
    }
    let session = match sessions.entry(id.into()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => new.insert(Session::open(id, peer, relay).await?),
    };
    session.handle(kind, properties).await
}

struct Session {
    api: Api,
    conversation: LiveConversation,
    is_subagent: bool,
    /// opencode says more than once that a session is busy, or idle. `None` until it first has.
    is_busy: Option<bool>,
}

impl Session {
    async fn open(id: &str, peer: &Peer, relay: &Relay) -> RelayResult<Self> {
        let api = Api::open(id, peer).await?;
        Ok(Self {
            conversation: LiveConversation::new(
                relay.conversation(id, Some(&api.directory))?,
                relay,
            ),
            is_subagent: api.has_parent,
            api,
            is_busy: None,
        })
    }

    async fn handle(&mut self, kind: &str, properties: &Value) -> RelayResult<()> {
        match kind {
            "permission.asked" | "question.asked" => {
                let read = prompts::read(kind, properties, &self.api).await;
                let notify = |_: &_| self.conversation.notify(describe::ONLY_IN_TERMINAL.into());
                let (request, asked) = read.inspect_err(notify)?;
                let api = self.api.clone();
                self.conversation
                    .ask(asked.id.clone(), request, async move |decision| {
                        asked.reply(decision, &api).await
                    });
            }
            "permission.replied" | "question.replied" | "question.rejected" => {
                self.conversation
                    .end_prompt(properties["requestID"].as_str().unwrap_or_default());
            }
            "session.status"
                if properties["status"]["type"] == "busy" && self.is_busy != Some(true) =>
            {
                self.is_busy = Some(true);
                self.conversation.start_turn();
            }
            "session.idle" if self.is_busy != Some(false) => self.on_idle().await?,
            _ => {}
        }
        Ok(())
    }

    async fn on_idle(&mut self) -> RelayResult<()> {
        self.is_busy = Some(false);
        self.conversation.end_prompts(|_| true);
        // A subagent's last message is for the agent that started it.
        let message = if self.is_subagent {
            None
        } else {
            self.api.last_message().await?
        };
        let api = self.api.clone();
        self.conversation
            .end_turn(message, async move |text| api.say(&text, true).await);
        Ok(())
    }
}
