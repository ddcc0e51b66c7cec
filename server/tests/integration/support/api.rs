//! An HTTP client that calls a running server as an agent and as a person.

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{AGENT, PATIENCE, PERSON, form};

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// A body that is not JSON is a string.
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> Value {
        assert_eq!(
            (self.status, self.body["error"].as_str()),
            (status, Some(code)),
            "{}",
            self.body
        );
        self.body
    }
}

pub async fn send(request: RequestBuilder) -> Reply {
    let response = request.send().await.unwrap();
    let status = response.status().as_u16();
    let headers = response.headers().clone();
    let text = response.text().await.unwrap();
    Reply {
        status,
        headers,
        body: serde_json::from_str(&text).unwrap_or(text.into()),
    }
}

pub fn id(question: &Value) -> &str {
    question["questionId"].as_str().unwrap()
}

/// The value of `key` in each item.
pub fn each<'a>(items: impl IntoIterator<Item = &'a Value>, key: &str) -> Vec<&'a Value> {
    items.into_iter().map(|item| &item[key]).collect()
}

pub fn issue_paths(error: &Value) -> Vec<&str> {
    error["issues"]
        .as_array()
        .unwrap()
        .iter()
        .map(|issue| issue["path"].as_str().unwrap())
        .collect()
}

#[derive(Clone)]
pub struct Api {
    pub url: String,
    pub agent: String,
    pub person: String,
    http: reqwest::Client,
}

impl Api {
    pub fn new(url: String) -> Self {
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_built_in_root_certs(false)
            .pool_max_idle_per_host(0);
        Self {
            url,
            agent: AGENT.into(),
            person: PERSON.into(),
            http: http.timeout(PATIENCE).build().unwrap(),
        }
    }

    /// Asks, as the operator, for a named token.
    pub async fn try_add_token(&self, token: &Value) -> Reply {
        send(self.post("tokens").bearer_auth(PERSON).json(token)).await
    }

    /// Adds a named token, and returns it.
    pub async fn add_token(&self, token: &Value) -> String {
        let added = self.try_add_token(token).await.ok();
        added["token"].as_str().unwrap().into()
    }

    /// Adds a named person. Returns a client with their token.
    pub async fn with_person(&self, name: &str, groups: &[&str]) -> Self {
        let token = json!({"role": "person", "name": name, "groups": groups});
        let mut client = self.clone();
        client.person = self.add_token(&token).await;
        client
    }

    /// Adds a named agent. Returns a client with its token.
    pub async fn with_agent(&self, mut token: Value) -> Self {
        token["role"] = "agent".into();
        let mut client = self.clone();
        client.agent = self.add_token(&token).await;
        client
    }

    /// Adds a named person and an agent that they own. Returns a client with their tokens.
    pub async fn as_team(&self, person: &str) -> Self {
        let agent = json!({"name": format!("{person}-bot"), "owner": person});
        self.with_person(person, &[]).await.with_agent(agent).await
    }

    /// A client with the same tokens, for another node.
    pub fn at(&self, node: &Self) -> Self {
        Self {
            url: node.url.clone(),
            ..self.clone()
        }
    }

    /// Signs a browser in, and returns its cookie.
    pub async fn cookie(&self) -> String {
        let reply = send(self.post("sign-in").json(&json!({"token": self.person}))).await;
        reply.headers["set-cookie"]
            .to_str()
            .unwrap()
            .split(';')
            .next()
            .unwrap()
            .into()
    }

    pub async fn metric(&self, name: &str) -> f64 {
        let text = send(self.request(Method::GET, "/metrics").bearer_auth(AGENT))
            .await
            .ok();
        text.as_str()
            .unwrap()
            .lines()
            .find_map(|line| line.strip_prefix(&format!("ask_user_{name} ")))
            .unwrap()
            .parse()
            .unwrap()
    }

    /// Starts a blocking `wait_for_answer`, and returns once the server counts it as waiting.
    pub async fn waiter(&self, question: &Value) -> tokio::task::JoinHandle<Value> {
        let api = self.clone();
        let question = question.clone();
        let before = self.metric("waiters").await;
        let waiter = tokio::spawn(async move { api.result(&question).await });
        super::until("it waits", async || {
            (self.metric("waiters").await > before).then_some(())
        })
        .await;
        waiter
    }

    /// A pending question with a file field, and a file that was uploaded for it.
    pub async fn ask_for_file(&self, session: &str, bytes: &str) -> (Value, Value) {
        let input = json!({
            "title": session,
            "schema": {"fields": [{"type": "file", "name": "log", "label": "Log"}]},
        });
        let question = self
            .reread(
                &self
                    .tool(&format!("ask_user?session={session}&wait=0"), input)
                    .await
                    .ok(),
            )
            .await;
        let upload = self
            .post(&format!("questions/{}/files?name=a.txt", id(&question)))
            .bearer_auth(&self.person);
        (
            question,
            send(upload.body(bytes.to_owned())).await.ok()["fileId"].clone(),
        )
    }

    pub async fn ask_for_review(&self, session: &str, content: &str) -> Value {
        let review = prepared_review(&format!("{session}.txt"), content);
        self.reread(
            &self
                .as_agent(&format!("reviews?session={session}&wait=0"), &review)
                .await
                .ok(),
        )
        .await
    }

    /// Posts to any route with the agent's token.
    pub async fn as_agent(&self, path: &str, body: &Value) -> Reply {
        send(self.post(path).bearer_auth(&self.agent).json(body)).await
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, &format!("/api/v1/{path}"))
    }

    pub async fn get(&self, path: &str) -> Reply {
        send(
            self.request(Method::GET, &format!("/api/v1/{path}"))
                .bearer_auth(&self.person),
        )
        .await
    }

    pub async fn tool(&self, name_and_query: &str, input: Value) -> Reply {
        self.as_agent(&format!("tools/{name_and_query}"), &input)
            .await
    }

    /// Asks without waiting, and returns the question as a person reads it.
    pub async fn ask(&self, session: &str, title: &str) -> Value {
        let result = self
            .tool(&format!("ask_user?session={session}&wait=0"), form(title))
            .await
            .ok();
        assert_eq!(result["status"], "pending");
        self.reread(&result).await
    }

    pub async fn reread(&self, question: &Value) -> Value {
        self.get(&format!("questions/{}", id(question))).await.ok()
    }

    pub async fn pending(&self) -> Vec<Value> {
        self.get("questions?status=ready").await.ok()["questions"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub async fn command(&self, kind: &str, question: &Value, params: Value) -> Reply {
        send(
            self.post("questions/commands")
                .bearer_auth(&self.person)
                .json(&command(kind, question, params)),
        )
        .await
    }

    pub async fn answer(&self, question: &Value, env: &str) -> Reply {
        self.command("submit", question, json!({"values": {"env": env}}))
            .await
    }

    pub async fn result(&self, question: &Value) -> Value {
        self.tool(
            "wait_for_answer",
            json!({"questionId": question["questionId"]}),
        )
        .await
        .ok()
    }

    pub async fn ask_back(&self, question: &Value, comment: &str) {
        let params = json!({"comment": comment, "askedBack": true});
        self.command("cancel", question, params).await.ok();
    }

    pub async fn save_draft(&self, question: &Value, controls: &Value) {
        let request = self.post(&format!("questions/{}/draft", id(question)));
        let body = json!({"controls": controls});
        send(request.bearer_auth(&self.person).json(&body))
            .await
            .ok();
    }

    /// The controls of the question's draft.
    pub async fn draft(&self, question: &Value) -> Value {
        let path = format!("questions/{}/draft", id(question));
        self.get(&path).await.ok()["controls"].take()
    }

    /// Sends `text` as a person does from the composer.
    pub async fn say(&self, session: &str, text: &str) -> Reply {
        send(
            self.post(&format!("sessions/{session}/messages"))
                .bearer_auth(&self.person)
                .json(&json!({"text": text})),
        )
        .await
    }

    pub async fn log(&self, session: &str) -> Vec<Value> {
        self.get(&format!("sessions/{session}/events")).await.ok()["events"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub async fn events(&self) -> Events {
        let request = self
            .request(Method::GET, "/api/v1/questions/events")
            .bearer_auth(&self.person);
        Events {
            response: request.send().await.unwrap(),
            unread: String::new(),
        }
    }
}

/// A body for `POST /api/v1/reviews` that asks for the review of a new file.
pub fn prepared_review(path: &str, content: &str) -> Value {
    json!({
        "kind": "file",
        "filePath": path,
        "isNamed": true,
        "content": content,
        "contentType": "text/plain",
    })
}

/// A change set with one new file, as the agent's side sends it.
pub fn prepared_changes(path: &str, text: &str) -> Value {
    let content = json!({"type": "text", "text": text});
    let new = json!({"mode": "100644", "size": text.len(), "hash": "hash", "content": content});
    json!({"snapshot": {
        "base": "HEAD",
        "baseCommit": "0".repeat(40),
        "isStaged": false,
        "files": [{"path": path, "new": new}],
        "unlisted": [],
        "fingerprints": {path: "hash"},
    }})
}

/// A command for `question`. Keys in `params` replace the question's own.
pub fn command(kind: &str, question: &Value, mut params: Value) -> Value {
    for key in ["questionId", "sessionId", "answerToken"] {
        params
            .as_object_mut()
            .unwrap()
            .entry(key)
            .or_insert(question[key].clone());
    }
    json!({"kind": format!("questions.{kind}"), "params": params})
}

pub struct Events {
    response: reqwest::Response,
    unread: String,
}

impl Events {
    /// The next event's name and data, or `None` at the end of the stream.
    pub async fn next(&mut self) -> Option<(String, Value)> {
        loop {
            while let Some(end) = self.unread.find("\n\n") {
                let block: String = self.unread.drain(..end + 2).collect();
                if let Some((name, data)) = block
                    .strip_prefix("event: ")
                    .and_then(|rest| rest.split_once("\ndata: "))
                {
                    return Some((name.into(), serde_json::from_str(data).unwrap()));
                }
            }
            self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
        }
    }
}
