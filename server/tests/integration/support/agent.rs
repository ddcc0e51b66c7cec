//! An MCP client on stdio.

use std::io::Write;
use std::process::{ChildStdin, Stdio};

use serde_json::{Value, json};

use super::binary::{Machine, Process};
use super::until;

/// A running `ask-user mcp`, with which the test exchanges JSON-RPC lines.
pub struct Agent {
    pub process: Process,
    pub input: ChildStdin,
    last_id: u64,
}

impl Agent {
    pub async fn start(machine: &Machine, client: &str, options: &[&str]) -> (Self, Value) {
        let mut command = machine.command(&[&["mcp"], options].concat());
        command.stdin(Stdio::piped());
        let mut process = Process::start(command);
        let mut agent = Self {
            input: process.take_stdin(),
            process,
            last_id: 0,
        };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": client, "version": "1"},
        });
        let greeting = agent.request("initialize", hello).await;
        agent.send(json!({"method": "notifications/initialized"}));
        (agent, greeting["result"].clone())
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.input, "{message}").unwrap();
    }

    /// Sends a request without waiting for its response, and returns its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// Waits for a message that `is_wanted` accepts. Fails on any line that is not JSON.
    pub async fn hear(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let find = async || {
            let output = self.process.stdout.so_far();
            let lines = output
                .split_inclusive('\n')
                .filter(|line| line.ends_with('\n'));
            lines
                .map(|line| serde_json::from_str(line).unwrap())
                .find(&is_wanted)
        };
        until("the message comes", find).await
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.hear(|message| message["id"] == id).await
    }

    pub async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": name, "arguments": arguments}))
            .await["result"]
            .clone()
    }
}

pub async fn until_waiting(machine: &Machine, agents: u64) {
    until("that many agents wait", async || {
        (machine.status().await["waitingAgents"] == agents).then_some(())
    })
    .await;
}
