//! The HTTP client, used against both the real server and the floor.

use anyhow::{Context, Result, ensure};
use reqwest::{RequestBuilder, Response};
use serde::Deserialize;
use serde_json::json;

pub const AGENT: &str = "agent-token-for-the-benchmark";
pub const PERSON: &str = "person-token-for-the-benchmark";
/// The query of a call that is meant to block.
pub const BLOCKING: &str = "wait=3600";
const QUESTION: &str = include_str!("../../examples/deploy.json");

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    pub question_id: String,
    status: String,
    session_id: String,
    answer_token: String,
}

async fn send(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await?;
    ensure!(
        response.status().is_success(),
        "{}: {}",
        response.url().clone(),
        response.text().await?
    );
    Ok(response)
}

impl Client {
    pub fn new(url: &str) -> Result<Self> {
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_built_in_root_certs(false)
            .build()?;
        Ok(Self {
            http,
            url: url.into(),
        })
    }

    pub async fn open(&self, path: &str) -> Result<Response> {
        let url = format!("{}{path}", self.url);
        send(self.http.get(url).bearer_auth(PERSON)).await
    }

    pub async fn get(&self, path: &str) -> Result<String> {
        Ok(self.open(path).await?.text().await?)
    }

    async fn post(&self, path: &str, token: &str, body: impl Into<reqwest::Body>) -> Result<Reply> {
        let url = format!("{}/api/v1/{path}", self.url);
        let response = send(self.http.post(url).bearer_auth(token).body(body)).await?;
        Ok(response.json().await?)
    }

    /// With no session, the server creates one.
    pub async fn ask(&self, session: Option<usize>) -> Result<Reply> {
        let session = session
            .map(|number| format!("&session=s{number}"))
            .unwrap_or_default();
        self.post(&format!("tools/ask_user?wait=0{session}"), AGENT, QUESTION)
            .await
    }

    pub async fn ask_and_block(&self) -> Result<Reply> {
        self.post(&format!("tools/ask_user?{BLOCKING}"), AGENT, QUESTION)
            .await
    }

    /// A person has to read a question to get its token.
    pub async fn read(&self, id: &str) -> Result<Reply> {
        Ok(self
            .open(&format!("/api/v1/questions/{id}"))
            .await?
            .json()
            .await?)
    }

    pub async fn submit(&self, question: &Reply) -> Result<()> {
        let params = json!({
            "questionId": question.question_id,
            "sessionId": question.session_id,
            "answerToken": question.answer_token,
            "values": {"env": "staging"},
        });
        let command = json!({"kind": "questions.submit", "params": params});
        self.post("questions/commands", PERSON, command.to_string())
            .await?;
        Ok(())
    }

    pub async fn result(&self, id: &str) -> Result<()> {
        let reply = self
            .post(
                "tools/wait_for_answer",
                AGENT,
                json!({"questionId": id}).to_string(),
            )
            .await?;
        ensure!(reply.status == "answered", "the result is {}", reply.status);
        Ok(())
    }

    /// Runs one cycle: ask, read, submit and result. The agent is on this node, and the person on
    /// `other`.
    pub async fn cycle(&self, other: &Self, session: Option<usize>) -> Result<()> {
        let id = self.ask(session).await?.question_id;
        other.submit(&other.read(&id).await?).await?;
        self.result(&id).await
    }

    pub async fn delete_session(&self, id: &str) -> Result<()> {
        let url = format!("{}/api/v1/sessions/{id}", self.url);
        send(self.http.delete(url).bearer_auth(PERSON)).await?;
        Ok(())
    }

    /// Returns how many sessions were deleted.
    pub async fn prune(&self, age: std::time::Duration) -> Result<u64> {
        let request = self.http.post(format!("{}/api/v1/prune", self.url));
        let body = json!({"olderThanSeconds": age.as_secs()});
        let response = send(request.bearer_auth(PERSON).json(&body)).await?;
        let pruned: serde_json::Value = response.json().await?;
        pruned["deleted"].as_u64().context("no count")
    }

    pub async fn metric(&self, name: &str) -> Result<f64> {
        let text = self.get("/metrics").await?;
        let prefix = format!("ask_user_{name} ");
        Ok(text
            .lines()
            .find_map(|line| line.strip_prefix(&prefix))
            .context("no such metric")?
            .parse()?)
    }
}
