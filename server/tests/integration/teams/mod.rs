//! Groups, `to`, several approvals, the floor and handovers.

mod audience;
mod edits;
mod floor;
mod handover;
#[cfg(all(unix, feature = "cli"))]
mod nodes;
mod other_stores;
mod routes;
mod size;
mod votes;

use serde_json::{Value, json};

use crate::support::PERSON;
use crate::support::api::{Api, Reply, id, prepared_review, send};

/// Ada, Bob and Cy are in the group `ops`, and Eve is in none. Each client has the token of the
/// agent `bot`, which has no owner and no floor.
struct Team {
    operator: Api,
    ada: Api,
    bob: Api,
    cy: Api,
    eve: Api,
}

impl Team {
    async fn on(server: &Api) -> Self {
        let operator = server.with_agent(json!({"name": "bot"})).await;
        Self {
            ada: operator.with_person("ada", &["ops"]).await,
            bob: operator.with_person("bob", &["ops"]).await,
            cy: operator.with_person("cy", &["ops"]).await,
            eve: operator.with_person("eve", &[]).await,
            operator,
        }
    }

    /// Asks for an approval by two people of `ops`, and returns it as they read it.
    async fn ask_two(&self, session: &str) -> Value {
        let extra = json!({"to": ["ops"], "approvals": 2});
        self.ada.request_approval(session, extra).await
    }
}

impl Api {
    async fn revoke(&self, name: &str) {
        let request = self.request(reqwest::Method::DELETE, &format!("/api/v1/tokens/{name}"));
        send(request.bearer_auth(PERSON)).await.ok();
    }

    /// `extra` is added to an approval of `deploy` with one replica, which can be edited.
    async fn try_approval(&self, session: &str, extra: Value) -> Reply {
        let input = json!({
            "title": "Deploy the secret?",
            "tool": "deploy",
            "arguments": {"replicas": 1},
            "editable": true,
        });
        let tool = format!("request_approval?session={session}&wait=0");
        self.tool(&tool, merged(input, extra)).await
    }

    async fn request_approval(&self, session: &str, extra: Value) -> Value {
        self.reread(&self.try_approval(session, extra).await.ok())
            .await
    }

    async fn request_review(&self, session: &str, content: &str, extra: Value) -> Value {
        let review = merged(prepared_review("notes.txt", content), extra);
        let route = format!("reviews?session={session}&wait=0");
        self.reread(&self.as_agent(&route, &review).await.ok())
            .await
    }

    /// `extra` is added to the submit's parameters.
    async fn give(&self, question: &Value, verdict: &str, extra: Value) -> Reply {
        let params = merged(json!({"values": {"verdict": verdict}}), extra);
        self.command("submit", question, params).await
    }

    async fn approve(&self, question: &Value) -> Reply {
        self.give(question, "approve", json!({})).await
    }

    async fn hand_over(&self, question: &Value, to: &str) -> Reply {
        let request = self.post(&format!("questions/{}/hand-over", id(question)));
        let body = json!({"to": to, "note": "Your area"});
        send(request.bearer_auth(&self.person).json(&body)).await
    }

    /// The agent's result as it stands, without waiting.
    async fn result_now(&self, question: &Value) -> Value {
        let input = json!({"questionId": id(question)});
        self.tool("wait_for_answer?wait=0", input).await.ok()
    }

    async fn can_read(&self, question: &Value) -> bool {
        self.get(&format!("questions/{}", id(question)))
            .await
            .status
            == 200
    }
}

fn merged(mut object: Value, extra: Value) -> Value {
    for (key, value) in extra.as_object().unwrap() {
        object[key] = value.clone();
    }
    object
}

/// The words of a refusal, with those of its issues.
#[track_caller]
fn assert_says(error: &Value, words: &str) {
    assert!(error.to_string().contains(words), "{error}");
}
