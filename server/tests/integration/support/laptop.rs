//! A running server whose people connect their phones with `ask-user connect`.

use std::ops::Deref;
use std::process::Command;

use rustix::process::{Signal, WaitOptions, waitpid};
use serde_json::{Value, json};

use super::PERSON;
use super::api::Api;
use super::binary::{Finished, Machine, Process};
use super::ntfy::App;
use super::telegram::{BOT_NAME, BOT_TOKEN, Telegram};
use super::until;

pub struct Laptop {
    pub server: Process,
    pub machine: Machine,
    api: Api,
}

impl Deref for Laptop {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Laptop {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(serve_args: &[&str]) -> Self {
        let machine = Machine::new();
        let (server, api) = machine.serve(serve_args).await;
        Self {
            server,
            machine,
            api,
        }
    }

    /// Stops the server's process, as closing the lid does. Its connections stay open.
    pub async fn freeze(&self) {
        self.server.signal(Signal::STOP);
        let options = WaitOptions::UNTRACED | WaitOptions::NOHANG;
        let has_stopped = async || waitpid(Some(self.server.pid()), options).unwrap();
        until("the server is stopped", has_stopped).await;
    }

    /// Kills the server, and starts another on the same data.
    pub async fn crash_and_restart(mut self) -> Self {
        self.server.signal(Signal::KILL);
        self.server.finish().await;
        (self.server, self.api) = self.machine.serve(&["--listen", "0"]).await;
        self
    }

    /// `ask-user connect ARGS`, for the person who has `token`.
    pub fn connect_command(&self, token: &str, args: &[&str]) -> Command {
        let mut command = self.machine.command(&["connect", "--url", &self.url]);
        command.args(args).env("ASK_USER_PERSON_TOKEN", token);
        command
    }

    /// Runs `ask-user connect ARGS` as the operator.
    pub async fn connect(&self, args: &[&str]) -> Finished {
        self.connect_as(PERSON, args).await
    }

    pub async fn connect_as(&self, token: &str, args: &[&str]) -> Finished {
        Process::start(self.connect_command(token, args))
            .finish()
            .await
    }

    /// Connects a new topic with no delay.
    pub async fn connect_ntfy(&self, token: &str, server: &str) -> App {
        let run = self.connect_as(token, &["ntfy", server, "--delay=0"]).await;
        assert_eq!(run.code, 0, "{run:?}");
        App::subscribe(&run.stdout)
    }

    /// Starts `connect telegram` with no delay. Returns it, and what its link has Telegram send.
    pub async fn begin_pairing(&self, token: &str, telegram: &Telegram) -> (Process, String) {
        let args = ["telegram", "--api-url", &telegram.url, "--delay=0"];
        let mut command = self.connect_command(token, &args);
        command.env("ASK_USER_TELEGRAM_TOKEN", BOT_TOKEN);
        let process = Process::start(command);
        let start = start_message(&process).await;
        (process, start)
    }

    pub async fn connect_telegram(&self, token: &str, telegram: &Telegram, user: i64) {
        let (process, start) = self.begin_pairing(token, telegram).await;
        telegram.say(user, &start);
        let run = process.finish().await;
        assert_eq!(run.code, 0, "{run:?}");
    }

    pub async fn connections(&self) -> Vec<Value> {
        let list = self.get("channels").await.ok();
        list["connections"].as_array().unwrap().clone()
    }

    /// Waits until the first connection reports an error, and returns that.
    pub async fn last_error(&self) -> String {
        let error = async || {
            Some(
                self.connections().await[0]["lastError"]
                    .as_str()?
                    .to_owned(),
            )
        };
        until("the connection has an error", error).await
    }

    /// Adds ada and bob, and returns their tokens. From now on the agent needs both to approve,
    /// and the pane is ada's.
    pub async fn require_two_approvers(&mut self) -> (String, String) {
        let person = |name: &str| json!({"role": "person", "name": name, "groups": ["ops"]});
        let ada = self.add_token(&person("ada")).await;
        let bob = self.add_token(&person("bob")).await;
        let agent = json!({"role": "agent", "name": "ci", "approvers": "ops", "approvals": 2});
        self.api.agent = self.add_token(&agent).await;
        self.api.person.clone_from(&ada);
        (ada, bob)
    }

    /// Asks in a session of its own, and returns the pending result.
    async fn call(&self, tool: &str, input: Value) -> Value {
        let session = fastrand::u64(..);
        let path = format!("{tool}?session=s{session}&wait=0");
        self.tool(&path, input).await.ok()
    }

    pub async fn ask_approval(&self, title: &str, command: &str) -> Value {
        let input = json!({"title": title, "tool": "shell", "arguments": {"command": command}});
        self.call("request_approval", input).await
    }

    pub async fn ask_fields(&self, title: &str, fields: Value) -> Value {
        let input = json!({"title": title, "schema": {"fields": fields}});
        self.call("ask_user", input).await
    }

    pub async fn deny_in_pane(&self, question: &Value) {
        let question = self.reread(question).await;
        let params = json!({"values": {"verdict": "deny"}});
        self.command("submit", &question, params).await.ok();
    }

    /// The decision of the only question.
    pub async fn only_decision(&self) -> Value {
        let mut list = self.get("questions?view=summary").await.ok();
        list["questions"][0]["decision"].take()
    }

    pub async fn is_pending(&self, question: &Value) -> bool {
        self.reread(question).await["status"] == "ready"
    }

    /// All that the server has logged, and that its commands list or export.
    pub async fn everything_shown(&self) -> String {
        let mut shown = self.server.stderr.so_far();
        shown += &self.connect(&["list"]).await.stdout;
        shown += &self.connect(&["list", "--json"]).await.stdout;
        shown + &self.machine.succeed(&["export"]).await.stdout
    }
}

/// Waits for a pairing link, and returns what Telegram sends the bot when it is opened.
pub async fn start_message(connect: &Process) -> String {
    let printed = connect.stdout.until_has("\n").await;
    let code = printed.strip_prefix(&format!("https://t.me/{BOT_NAME}?start="));
    format!("/start {}", code.unwrap().trim())
}

/// A required field with options, each of which has its label in lower case as its value.
pub fn choice(kind: &str, name: &str, labels: &[&str]) -> Value {
    let option = |label: &&str| json!({"value": label.to_lowercase(), "label": label});
    let options: Vec<Value> = labels.iter().map(option).collect();
    json!({"type": kind, "name": name, "label": name, "required": true, "options": options})
}
