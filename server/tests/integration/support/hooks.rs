//! Plays an agent's program against `ask-user hook`.
//!
//! The files in `fixtures/prompts` were captured from the real programs, at the versions in
//! docs/prompts.md.

use std::io::Write;
use std::process::{ChildStdin, Stdio};

use serde_json::{Value, json};

use super::api::Api;
use super::binary::{Finished, Machine, Process};
use super::until;

/// A workspace with its own server.
pub struct Desk {
    pub server: Process,
    pub api: Api,
    pub machine: Machine,
}

impl Desk {
    pub async fn new() -> Self {
        Self::on(Machine::new()).await
    }

    pub async fn on(mut machine: Machine) -> Self {
        // A busy machine must not make a hook give up.
        machine.env.push(("ASK_USER_HOOK_TIMEOUT", "60".into()));
        let (server, api) = machine.serve(&[]).await;
        Self {
            server,
            api,
            machine,
        }
    }

    /// A captured payload, as if it came from this workspace.
    pub fn payload(&self, name: &str) -> Value {
        let folder = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/integration/fixtures/prompts"
        );
        let text = std::fs::read_to_string(format!("{folder}/{name}.json")).unwrap();
        let workspace = self.machine.workspace.to_str().unwrap();
        serde_json::from_str(&text.replace("/srv/project", workspace)).unwrap()
    }

    /// Like `payload`, for Claude Code and in the session `one`.
    pub fn claude_payload(&self, name: &str) -> Value {
        let mut payload = self.payload(&format!("claude-code-{name}"));
        payload["session_id"] = "one".into();
        payload
    }

    /// Starts `ask-user hook` with these arguments, and leaves its input open.
    pub fn pipe(&self, args: &[&str]) -> Pipe {
        let mut command = self.machine.command(&[&["hook"], args].concat());
        command.stdin(Stdio::piped());
        let mut process = Process::start(command);
        Pipe {
            input: process.take_stdin(),
            process,
            calls_read: 0,
        }
    }

    /// Starts a hook that is run once for each event.
    pub fn hook(&self, args: &[&str], payload: &Value) -> Process {
        let mut pipe = self.pipe(args);
        // A hook with bad arguments exits without reading.
        let _ = writeln!(pipe.input, "{payload}");
        pipe.process
    }

    pub fn claude(&self, name: &str) -> Process {
        self.hook(&["claude-code"], &self.claude_payload(name))
    }

    /// Sends an event that must be taken, and that gets no reply.
    pub async fn tell(&self, client: &str, payload: &Value) {
        let run = self.hook(&[client], payload).finish().await;
        assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "", ""));
    }

    pub async fn tell_claude(&self, name: &str) {
        self.tell("claude-code", &self.claude_payload(name)).await;
    }

    /// Waits until that many questions are pending.
    pub async fn prompts(&self, count: usize) -> Vec<Value> {
        let are_there = async || Some(self.api.pending().await).filter(|all| all.len() == count);
        until("the prompts are in the inbox", are_there).await
    }

    pub async fn prompt(&self) -> Value {
        self.prompts(1).await.remove(0)
    }

    pub async fn submit(&self, question: &Value, values: Value) {
        self.api
            .command("submit", question, json!({"values": values}))
            .await
            .ok();
    }

    /// Waits until the question has `key`, and returns it as it then is.
    pub async fn until_has(&self, question: &Value, key: &str) -> Value {
        let has_key =
            async || Some(self.api.reread(question).await).filter(|now| now.get(key).is_some());
        until(key, has_key).await
    }

    pub async fn timeline(&self, session: &str) -> Value {
        self.api
            .get(&format!("sessions/{session}?presence=true"))
            .await
            .ok()
    }

    /// Waits until the session's timeline has this value at this JSON pointer.
    pub async fn until_session(&self, session: &str, pointer: &str, value: impl Into<Value>) {
        let value = value.into();
        let has_it =
            async || (self.timeline(session).await.pointer(pointer) == Some(&value)).then_some(());
        until(&format!("{pointer} is {value}"), has_it).await;
    }
}

/// A hook that a plugin keeps running.
pub struct Pipe {
    pub process: Process,
    input: ChildStdin,
    calls_read: usize,
}

impl Pipe {
    pub fn send(&mut self, message: &Value) {
        writeln!(self.input, "{message}").unwrap();
    }

    /// Waits for the hook's next call, replies with `result`, and returns the call.
    pub async fn serve(&mut self, result: Value) -> Value {
        let next = async || {
            let output = self.process.stdout.so_far();
            let line = output.split_inclusive('\n').nth(self.calls_read)?;
            serde_json::from_str::<Value>(line).ok()
        };
        let call = until("the hook calls", next).await;
        self.calls_read += 1;
        self.send(&json!({"id": call["id"], "result": result}));
        call
    }

    /// Ends its input, as when the agent exits.
    pub async fn close(self) -> Finished {
        drop(self.input);
        self.process.finish().await
    }
}

/// What Claude Code's hook decided.
pub async fn decision(hook: Process) -> Value {
    hook.finish().await.json()["hookSpecificOutput"]["decision"].take()
}

pub async fn decides_nothing(hook: Process) -> Finished {
    let run = hook.finish().await;
    assert_eq!((run.code, &*run.stdout), (0, ""), "{run:?}");
    run
}

/// The labels of the extras that a prompt offers.
pub fn extras(question: &Value) -> Vec<&str> {
    let options = question["schema"]["fields"][2]["options"].as_array();
    options
        .into_iter()
        .flatten()
        .map(|option| option["label"].as_str().unwrap())
        .collect()
}
