//! The requests to opencode's own HTTP interface about one session. The plugin makes them for us.

use std::path::PathBuf;

use ask_user_shared::escape_url_part;
use serde_json::{Value, json};

use crate::clients::relay::peer::Peer;
use crate::clients::relay::{RelayResult, failed};
use crate::prompts::wire::Fate;

#[derive(Clone)]
pub(super) struct Api {
    peer: Peer,
    /// The session's own address.
    url: String,
    pub directory: PathBuf,
    pub has_parent: bool,
}

impl Api {
    pub async fn open(id: &str, peer: &Peer) -> RelayResult<Self> {
        let url = format!("/session/{}", escape_url_part(id));
        let session = get(peer, &url).await?;
        Ok(Self {
            peer: peer.clone(),
            url,
            directory: session["directory"].as_str().unwrap_or(".").into(),
            has_parent: session["parentID"].is_string(),
        })
    }

    /// The call that a prompt's `tool` names. Null if that cannot be found.
    pub async fn tool_call(&self, tool: &Value) -> Value {
        let id = escape_url_part(tool["messageID"].as_str().unwrap_or_default());
        let message = get(&self.peer, &format!("{}/message/{id}", self.url))
            .await
            .unwrap_or_default();
        let call = parts(&message).find(|part| part["callID"] == tool["callID"]);
        call.cloned().unwrap_or_default()
    }

    /// What to show for a turn's end. Nothing, if a person stopped it.
    pub async fn last_message(&self) -> RelayResult<Option<String>> {
        let message = self.latest().await?;
        let error = &message["info"]["error"];
        if error["name"] == "MessageAbortedError" || message["info"]["role"] != "assistant" {
            return Ok(None);
        }
        if let Some(cause) = error["data"]["message"].as_str() {
            return Ok(Some(format!("The turn failed: {cause}")));
        }
        let texts = parts(&message).filter(|part| part["type"] == "text");
        let texts: Vec<&str> = texts.filter_map(|part| part["text"].as_str()).collect();
        Ok(Some(texts.join("\n\n")))
    }

    /// Adds a message from the person. Without `starts_turn`, the model reads it at its next step.
    pub async fn say(&self, text: &str, starts_turn: bool) -> RelayResult<()> {
        let latest = self.latest().await?;
        let info = &latest["info"];
        // Without its agent, a session that may only plan would become one that may edit.
        let agent = info["agent"]
            .as_str()
            .ok_or_else(|| failed("the session's agent is not known"))?;
        let mut body = json!({"agent": agent, "noReply": !starts_turn, "parts": [{"type": "text", "text": text}]});
        let model = info.get("model").unwrap_or(info);
        if model["modelID"].is_string() {
            body["model"] = json!({"providerID": model["providerID"], "modelID": model["modelID"]});
        }
        if model["variant"].is_string() {
            body["variant"] = model["variant"].clone();
        }
        // Only the second of these returns once the message is stored.
        let route = if starts_turn {
            "prompt_async"
        } else {
            "message"
        };
        let params = json!({"url": format!("{}/{route}", self.url), "body": body});
        data(self.peer.call("POST", params).await?).map(drop)
    }

    /// Posts the reply to a prompt.
    pub async fn reply(&self, url: &str, body: Value) -> RelayResult<Fate> {
        let reply = self
            .peer
            .call("POST", json!({"url": url, "body": body}))
            .await?;
        if reply["status"] == 404 {
            return Ok(Fate::EndedInTerminal);
        }
        data(reply).map(|_| Fate::PassedOn)
    }

    async fn latest(&self) -> RelayResult<Value> {
        let page = get(&self.peer, &format!("{}/message?limit=1", self.url)).await?;
        Ok(page.get(0).cloned().unwrap_or_default())
    }
}

fn parts(message: &Value) -> impl Iterator<Item = &Value> {
    message["parts"].as_array().into_iter().flatten()
}

async fn get(peer: &Peer, url: &str) -> RelayResult<Value> {
    data(peer.call("GET", json!({"url": url})).await?)
}

fn data(mut reply: Value) -> RelayResult<Value> {
    match reply["status"].as_u64() {
        Some(200..300) => Ok(reply["data"].take()),
        _ => Err(failed(format!(
            "opencode replied with status {}",
            reply["status"]
        ))),
    }
}
