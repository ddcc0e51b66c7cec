//! Starts an MCP server as an agent does, and makes one call.

use std::io::Write;
use std::process::{ChildStdin, Command, Stdio};

use serde_json::{Value, json};

use super::binary::Process;
use super::until;

const CALL_ID: u64 = 2;

pub struct StdioAgent {
    pub process: Process,
    input: ChildStdin,
}

impl StdioAgent {
    /// Returns once the server has replied to `initialize`.
    pub async fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped());
        let mut process = Process::start(command);
        let mut agent = Self {
            input: process.take_stdin(),
            process,
        };
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        agent.send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}));
        agent.process.stdout.until_has("\n").await;
        agent.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        agent
    }

    pub fn call(&mut self, tool: &str, arguments: Value) {
        let params = json!({"name": tool, "arguments": arguments});
        self.send(
            json!({"jsonrpc": "2.0", "id": CALL_ID, "method": "tools/call", "params": params}),
        );
    }

    /// Waits for the result of the call.
    pub async fn result(&self) -> Value {
        let find = async || {
            let output = self.process.stdout.so_far();
            let mut messages = output
                .lines()
                .filter_map(|line| serde_json::from_str::<Value>(line).ok());
            messages.find(|message| message["id"] == CALL_ID)
        };
        until("the call returns", find).await["result"].clone()
    }

    fn send(&mut self, message: Value) {
        writeln!(self.input, "{message}").unwrap();
    }
}
