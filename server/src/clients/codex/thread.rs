//! Follows one of Codex's threads: its requests while it works, and its last turn once it is idle.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::prompts::{self, Asked};
use crate::clients::relay::peer::Peer;
use crate::clients::relay::{LiveConversation, Relay, RelayResult, describe, failed};
use crate::prompts::wire::{Decision, Fate, Plan, Request};

/// Begins the id of a prompt that the daemon waits for. Any other is answered with a message.
const REQUEST: &str = "request ";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Description {
    cwd: PathBuf,
    #[serde(default)]
    ephemeral: bool,
    /// Present for a subagent's thread.
    parent_thread_id: Option<String>,
    status: Value,
}

pub(super) struct Thread {
    calls: Calls,
    cwd: PathBuf,
    is_subagent: bool,
    conversation: LiveConversation,
    is_active: bool,
    /// The daemon unloads a thread only once no client is subscribed to it.
    is_subscribed: bool,
    /// The model and its effort, which a change of mode must name again.
    settings: Value,
    /// By item, the edits of this turn. A request for approval does not repeat them.
    changes: HashMap<String, Value>,
}

impl Thread {
    /// `None` for a thread that Codex runs for itself, such as to make up a title.
    pub async fn open(id: &str, peer: &Peer, relay: &Relay) -> RelayResult<Option<Self>> {
        let read = peer.call("thread/read", json!({"threadId": id})).await?;
        let description = Description::deserialize(&read["thread"])?;
        if description.ephemeral {
            return Ok(None);
        }
        let conversation = relay.conversation(id, Some(&description.cwd))?;
        let mut thread = Self {
            calls: Calls {
                peer: peer.clone(),
                thread_id: id.into(),
            },
            cwd: description.cwd,
            is_subagent: description.parent_thread_id.is_some(),
            conversation: LiveConversation::new(conversation, relay),
            is_active: false,
            is_subscribed: false,
            settings: Value::Null,
            changes: HashMap::new(),
        };
        if description.status["type"] == "active" {
            thread.on_active().await?;
        } else {
            thread.wait_for_wake(None);
        }
        Ok(Some(thread))
    }

    pub async fn handle(&mut self, method: &str, event: &Value) -> RelayResult<()> {
        let params = &event["params"];
        let item = &params["item"];
        match method {
            "thread/status/changed" if params["status"]["type"] == "active" => {
                self.on_active().await?
            }
            "thread/status/changed" if self.is_active => self.on_idle().await?,
            "serverRequest/resolved" => {
                self.conversation
                    .end_prompt(&format!("{REQUEST}{}", params["requestId"]));
            }
            "item/started" if item["type"] == "fileChange" => {
                self.note_changes(&item["id"], &item["changes"])
            }
            "item/fileChange/patchUpdated" => {
                self.note_changes(&params["itemId"], &params["changes"])
            }
            "item/started" if item["type"] == "userMessage" => self.end_message_prompts(),
            "item/completed" if item["questions"].is_array() => self.relay_async_questions(item)?,
            _ if event.get("id").is_some() => self.relay_request(method, &event["id"], params),
            _ => {}
        }
        Ok(())
    }

    async fn on_active(&mut self) -> RelayResult<()> {
        if !std::mem::replace(&mut self.is_active, true) {
            self.end_message_prompts();
            self.conversation.start_turn();
        }
        if !self.is_subscribed {
            // The daemon then sends any request that already waits.
            let resumed = self
                .calls
                .call("thread/resume", json!({"excludeTurns": true}))
                .await?;
            self.is_subscribed = true;
            self.settings =
                json!({"model": resumed["model"], "reasoning_effort": resumed["reasoningEffort"]});
        }
        Ok(())
    }

    async fn on_idle(&mut self) -> RelayResult<()> {
        self.is_active = false;
        self.changes.clear();
        self.conversation.end_prompts(|id| id.starts_with(REQUEST));
        let latest = json!({"limit": 1, "sortDirection": "desc", "itemsView": "full"});
        let turns = self.calls.call("thread/turns/list", latest).await?;
        let turn = &turns["data"][0];
        if let Some(plan) = prompts::last_text(turn, "plan") {
            self.relay_plan(&turn["id"], plan);
        }
        self.wait_for_wake(prompts::last_message(turn));
        self.is_subscribed = false;
        self.calls
            .call("thread/unsubscribe", json!({}))
            .await
            .map(drop)
    }

    fn wait_for_wake(&mut self, message: Option<String>) {
        let calls = self.calls.clone();
        // A subagent's last message is for the agent that started it.
        let message = message.filter(|_| !self.is_subagent);
        self.conversation.end_turn(message, async move |text| {
            calls.start_turn(&text, None).await
        });
    }

    fn note_changes(&mut self, item_id: &Value, changes: &Value) {
        self.changes.insert(item_id.to_string(), changes.clone());
    }

    /// A plan and an asynchronous question are answered by whatever message comes next.
    fn end_message_prompts(&mut self) {
        self.conversation.end_prompts(|id| !id.starts_with(REQUEST));
    }

    fn relay_request(&mut self, method: &str, id: &Value, params: &Value) {
        let changes = self.changes.get(&params["itemId"].to_string());
        let Some((request, asked)) = Asked::read(method, params, changes, &self.cwd) else {
            if prompts::is_for_person(method) {
                self.conversation.notify(describe::ONLY_IN_TERMINAL.into());
            }
            return;
        };
        let calls = self.calls.clone();
        let reply_to = id.clone();
        let turn_id = params["turnId"].clone();
        self.conversation
            .ask(format!("{REQUEST}{id}"), request, async move |decision| {
                let (result, remark) = asked.reply(decision);
                let mut fate = Fate::PassedOn;
                // This goes first, so that the model reads it together with the decision.
                if let Some(remark) = remark {
                    let steer = json!({"expectedTurnId": turn_id, "input": text_input(&remark)});
                    if calls.call("turn/steer", steer).await.is_err() {
                        fate = Fate::PassedOnWithoutRemark;
                    }
                }
                calls
                    .peer
                    .send(&json!({"id": reply_to, "result": result}))?;
                Ok(fate)
            });
    }

    fn relay_async_questions(&mut self, item: &Value) -> RelayResult<()> {
        let (request, titles) = prompts::async_questions(&item["questions"])?;
        let calls = self.calls.clone();
        self.conversation.ask(
            format!("questions {}", item["id"]),
            request,
            async move |decision| {
                let text = prompts::async_answers(&titles, decision);
                calls.start_turn(&text, None).await.map(|()| Fate::PassedOn)
            },
        );
        Ok(())
    }

    fn relay_plan(&mut self, turn_id: &Value, text: String) {
        let effect = "If you accept, Codex leaves plan mode and starts on it.".into();
        let request = Request::Plan(Plan {
            text,
            effect,
            extras: Vec::new(),
        });
        let calls = self.calls.clone();
        let default_mode = json!({"mode": "default", "settings": self.settings});
        self.conversation
            .ask(format!("plan {turn_id}"), request, async move |decision| {
                let (text, mode) = match decision {
                    Decision::Allow {
                        remark,
                        edited_plan,
                        ..
                    } => {
                        let changes =
                            describe::plan_changes(remark, edited_plan).unwrap_or_default();
                        (
                            format!("Implement the plan.\n\n{changes}"),
                            Some(default_mode),
                        )
                    }
                    Decision::Deny { remark } => (
                        format!(
                            "I do not accept this plan.\n\n{}",
                            remark.unwrap_or_default()
                        ),
                        None,
                    ),
                    Decision::Answers { .. } => return Err(failed("a plan takes a verdict")),
                };
                calls
                    .start_turn(text.trim_end(), mode)
                    .await
                    .map(|()| Fate::PassedOn)
            });
    }
}

/// Calls to the daemon about one thread.
#[derive(Clone)]
struct Calls {
    peer: Peer,
    thread_id: String,
}

impl Calls {
    async fn call(&self, method: &str, mut params: Value) -> RelayResult<Value> {
        params["threadId"] = self.thread_id.as_str().into();
        self.peer.call(method, params).await
    }

    /// Sends the person's message. Without a `mode`, the thread keeps its own.
    async fn start_turn(&self, text: &str, mode: Option<Value>) -> RelayResult<()> {
        let mut params = json!({"input": text_input(text)});
        if let Some(mode) = mode {
            params["collaborationMode"] = mode;
        }
        self.call("turn/start", params).await.map(drop)
    }
}

fn text_input(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}
