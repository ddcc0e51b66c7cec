//! Kills the server at random moments under load. The variable `KILLS` sets how many times, and
//! `SEED` chooses the moments.

use std::collections::BTreeSet;
use std::sync::Arc;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::support::api::{Api, command, id};
use crate::support::binary::Machine;
use crate::support::{PATIENCE, form};

const AGENTS: usize = 8;

fn env_number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Sends requests to whichever server is running, and counts the replies.
#[derive(Clone)]
struct Load {
    server: watch::Receiver<Option<Api>>,
    replies: Arc<watch::Sender<u64>>,
}

impl Load {
    /// Returns `None` if the server died before it replied.
    async fn try_request(&mut self, request: impl Fn(&Api) -> RequestBuilder) -> Option<Value> {
        let api = self
            .server
            .wait_for(Option::is_some)
            .await
            .unwrap()
            .clone()
            .unwrap();
        let reply = request(&api).send().await.ok()?;
        let status = reply.status();
        let body = reply.json::<Value>().await.ok()?;
        assert_eq!(status, 200, "{body}");
        self.replies.send_modify(|count| *count += 1);
        Some(body)
    }

    async fn request_with_retries(&mut self, request: impl Fn(&Api) -> RequestBuilder) -> Value {
        loop {
            if let Some(body) = self.try_request(&request).await {
                return body;
            }
        }
    }

    /// Asks, answers, collects the result, and sends a message and feedback. Returns the types of
    /// the events that the server acknowledged.
    async fn run_session(&mut self, session: &str) -> Vec<String> {
        let ask = format!("tools/ask_user?session={session}&wait=0");
        let asked = self
            .request_with_retries(|api| api.post(&ask).bearer_auth(&api.agent).json(&form(session)))
            .await;
        let path = format!("/api/v1/questions/{}", id(&asked));
        let question = self
            .request_with_retries(|api| api.request(Method::GET, &path).bearer_auth(&api.person))
            .await;
        let submit = command("submit", &question, json!({"values": {"env": session}}));
        self.request_with_retries(|api| {
            api.post("questions/commands")
                .bearer_auth(&api.person)
                .json(&submit)
        })
        .await;
        let wait = json!({"questionId": id(&asked)});
        let result = self
            .request_with_retries(|api| {
                api.post("tools/wait_for_answer")
                    .bearer_auth(&api.agent)
                    .json(&wait)
            })
            .await;
        assert_eq!(result["answer"]["values"]["env"], session);

        let mut log = ["question/asked", "question/settled", "question/delivered"]
            .map(String::from)
            .to_vec();
        // Long, so that the journal grows past several checkpoints.
        let message = json!({"text": "word ".repeat(4_000)});
        for (remark, event) in [
            (message, "message/user"),
            (json!({"text": "/feedback Good"}), "feedback/record"),
        ] {
            let path = format!("sessions/{session}/messages");
            let reply = self
                .try_request(|api| api.post(&path).bearer_auth(&api.person).json(&remark))
                .await;
            if reply.is_some() {
                log.push(event.into());
            }
        }
        log
    }

    /// Runs sessions until told to stop, and returns each with its acknowledged events. It deletes
    /// some, so that kills also hit a rewrite of the journal.
    async fn agent(
        mut self,
        number: usize,
        should_stop: watch::Receiver<bool>,
    ) -> Vec<(String, Vec<String>)> {
        let mut sessions = Vec::new();
        while !*should_stop.borrow() {
            let session = format!("s{number}-{}", sessions.len());
            let mut log = self.run_session(&session).await;
            if number == 0 && sessions.len() % 3 == 0 {
                let path = format!("/api/v1/sessions/{session}");
                self.request_with_retries(|api| {
                    api.request(Method::DELETE, &path).bearer_auth(&api.person)
                })
                .await;
                log.clear();
            }
            sessions.push((session, log));
        }
        sessions
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_acknowledged_event_survives_kills_exactly_once() {
    let kills = env_number("KILLS", 10);
    let mut random = fastrand::Rng::with_seed(env_number("SEED", 1));
    let machine = Machine::new();
    let server = watch::Sender::new(None);
    let should_stop = watch::Sender::new(false);
    let load = Load {
        server: server.subscribe(),
        replies: Arc::default(),
    };
    let agents: Vec<_> = (0..AGENTS)
        .map(|number| tokio::spawn(load.clone().agent(number, should_stop.subscribe())))
        .collect();

    for _ in 0..kills {
        let (process, api) = machine.serve(&[]).await;
        let mut replies = load.replies.subscribe();
        let moment = *load.replies.borrow() + random.u64(1..150);
        server.send_replace(Some(api));
        tokio::time::timeout(PATIENCE, replies.wait_for(|count| *count >= moment))
            .await
            .unwrap()
            .unwrap();
        server.send_replace(None);
        drop(process);
    }
    let (_process, api) = machine.serve(&[]).await;
    server.send_replace(Some(api.clone()));
    should_stop.send_replace(true);

    let mut checked = 0;
    for agent in agents {
        for (session, acknowledged) in agent.await.unwrap() {
            let log = api.log(&session).await;
            let found: BTreeSet<&str> = log
                .iter()
                .map(|event| event["type"].as_str().unwrap())
                .collect();
            assert_eq!(
                found.len(),
                log.len(),
                "{session} has something twice: {log:?}"
            );
            assert!(
                acknowledged.iter().all(|event| found.contains(&**event)),
                "{session} has only {found:?}"
            );
            assert_eq!(
                found.is_empty(),
                acknowledged.is_empty(),
                "{session} came back"
            );
            assert_eq!(
                found.contains("command/run"),
                found.contains("command/done"),
                "{session} has half an append"
            );
            checked += acknowledged.len();
        }
    }
    assert_eq!(api.pending().await.len(), 0);
    println!("{kills} kills: {checked} acknowledged events are there, none twice");
    assert!(checked as u64 > kills);
}
