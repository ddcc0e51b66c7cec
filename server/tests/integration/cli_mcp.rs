use std::io::Write;
use std::process::{ChildStdin, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::binary::{Machine, Process};
use crate::support::{form, until};

/// `ask-user mcp`, spoken to line by line.
struct Agent {
    process: Process,
    input: ChildStdin,
    last_id: u64,
}

impl Agent {
    async fn start(machine: &Machine, client: &str, options: &[&str]) -> (Self, Value) {
        let mut command = machine.command(&[&["mcp"], options].concat());
        command.stdin(Stdio::piped());
        let mut process = Process::start(command);
        let mut agent = Self { input: process.take_stdin(), process, last_id: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}});
        let greeting = agent.request("initialize", hello).await;
        agent.send(json!({"method": "notifications/initialized"}));
        (agent, greeting["result"].clone())
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.input, "{message}").unwrap();
    }

    fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// Fails on any line that is not JSON.
    async fn hear(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let find = async || {
            let output = self.process.stdout.so_far();
            let lines = output.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            lines.map(|line| serde_json::from_str(line).unwrap()).find(&is_wanted)
        };
        until("the message comes", find).await
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.hear(|message| message["id"] == id).await
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": name, "arguments": arguments})).await["result"].clone()
    }
}

async fn until_waiting(machine: &Machine, agents: u64) {
    until("that many agents wait", async || {
        (machine.status().await["waitingAgents"] == agents).then_some(())
    })
    .await;
}

fn assert_plain(schema: &Value) {
    let allowed = ["type", "description", "enum", "items", "properties", "required"];
    assert!(
        schema["type"].is_string() && schema.as_object().unwrap().keys().all(|key| allowed.contains(&&**key)),
        "{schema}"
    );
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(_, child)| child)
        .chain(schema.get("items"))
        .for_each(assert_plain);
}

#[tokio::test]
async fn the_tools_are_listed_plainly_and_briefly_without_a_server() {
    let machine = Machine::new();
    let (mut agent, greeting) = Agent::start(&machine, "test", &[]).await;
    let listed = agent.request("tools/list", json!({})).await;
    assert!(listed.to_string().len() < 10_000);
    for tool in listed["result"]["tools"].as_array().unwrap() {
        assert!(tool["title"].is_string());
        assert_plain(&tool["inputSchema"]);
    }
    assert!(!machine.data().exists());
    let instructions = greeting["instructions"].as_str().unwrap();
    assert!(instructions.len() < 2_048);
    let (_server, api) = machine.serve(&[]).await;
    let request = api.request(reqwest::Method::GET, "/api/v1/tools").bearer_auth(crate::support::AGENT);
    assert_eq!(crate::support::api::send(request).await.ok()["systemPrompt"], instructions);
}

#[tokio::test]
async fn bad_input_is_a_result_that_a_model_can_act_on() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &["--wait", "0"]).await;
    let refusal = agent.call("ask_user", json!({"title": "T", "fields": [{"type": "slider"}]})).await;
    let text = refusal["content"][0]["text"].as_str().unwrap();
    assert!(
        refusal["isError"] == true && text.contains("schema.fields[0].type: Unknown field type"),
        "{refusal}"
    );
    let example = text.split_once("looks like this: ").unwrap().1;
    // Some hosts pass the model's arguments on as the string that they came in.
    let pending = agent.call("ask_user", example.into()).await;
    assert_eq!(
        (&pending["isError"], &pending["structuredContent"]["status"]),
        (&json!(false), &json!("pending"))
    );
    assert_eq!(pending["content"][0]["text"], pending["structuredContent"]["text"]);
    assert_eq!(agent.request("tools/call", json!({"name": "shout"})).await["error"]["code"], -32602);
}

#[tokio::test]
async fn the_session_comes_from_the_most_specific_hint() {
    let mut machine = Machine::new();
    machine.env.push(("CLAUDE_CODE_SESSION_ID", "environment".into()));
    let mut named = form("Where?");
    named["session"] = "input".into();
    let cases = [
        (named, json!({"threadId": "thread"}), "--session=option", "input"),
        (form("Where?"), json!({"threadId": "thread"}), "--session=option", "thread"),
        (form("Where?"), json!({"vscode.conversationId": "chat"}), "--session=option", "chat"),
        (form("Where?"), json!({}), "--session=option", "option"),
        (form("Where?"), json!({}), "--no-open", "environment"),
    ];
    for (input, meta, option, session) in cases {
        let (mut agent, _) = Agent::start(&machine, "codex-mcp-client", &["--wait=0", option]).await;
        let reply =
            agent.request("tools/call", json!({"name": "ask_user", "arguments": input, "_meta": meta})).await;
        assert_eq!(reply["result"]["structuredContent"]["sessionId"], session);
    }
    let question = machine.questions(5).await.1.remove(0);
    assert_eq!((&question["agent"], &question["workspace"]), (&json!("Codex"), &json!(machine.workspace)));
}

#[tokio::test]
async fn a_cancelled_call_and_a_closed_input_leave_the_answer_for_the_next_call() {
    let machine = Machine::new();
    let call = json!({"name": "ask_user", "arguments": form("Where?"), "_meta": {"progressToken": "p"}});
    let (mut agent, _) = Agent::start(&machine, "test", &["--session=one"]).await;
    let id = agent.begin("tools/call", call.clone());
    until_waiting(&machine, 1).await;
    agent
        .hear(|message| {
            message["params"]["message"].as_str().is_some_and(|text| text.contains("/questions/"))
        })
        .await;
    agent.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    until_waiting(&machine, 0).await;

    let id = agent.begin("tools/call", call);
    until_waiting(&machine, 1).await;
    drop(agent.input);
    let finished = agent.process.finish().await;
    let last: Value = serde_json::from_str(finished.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(
        (finished.code, &last["id"], &last["result"]["structuredContent"]["status"]),
        (0, &json!(id), &json!("pending"))
    );
    until_waiting(&machine, 0).await;

    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], "staging").await.ok();
    let (mut agent, _) = Agent::start(&machine, "test", &["--session=one"]).await;
    let hasty = json!({"jsonrpc": "2.0", "id": 99, "method": "tools/call", "params": {"name": "wait_for_answer", "arguments": null}});
    let regret = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 99}});
    agent.input.write_all(format!("{hasty}\n{regret}\n").as_bytes()).unwrap();
    let result = agent.call("ask_user", form("Where?")).await["structuredContent"].clone();
    assert_eq!((&result["replayed"], &result["answer"]["values"]["env"]), (&json!(true), &json!("staging")));
}

#[tokio::test]
async fn a_call_brings_back_its_crashed_server_and_keeps_its_repairs() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &[]).await;
    let id = agent.begin(
        "tools/call",
        json!({"name": "ask_user", "arguments": {"title": "Where?", "fields": ["env"]}}),
    );
    until_waiting(&machine, 1).await;
    let pid = machine.status().await["pid"].clone();
    kill_process(Pid::from_raw(pid.as_i64().unwrap() as i32).unwrap(), Signal::KILL).unwrap();
    until("another runs", async || (machine.status().await["pid"] != pid).then_some(())).await;
    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], "staging").await.ok();
    let result = agent.hear(|message| message["id"] == id).await["result"]["structuredContent"].clone();
    assert!(result["answer"]["values"]["env"] == "staging" && result["repairs"].is_array(), "{result}");
}

#[tokio::test]
async fn a_server_that_cannot_be_reached_is_an_error_and_no_decision() {
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    drop(server);
    let (mut agent, _) = Agent::start(&machine, "test", &["--wait=0", "--url", &api.url]).await;
    let result = agent.call("ask_user", form("Where?")).await;
    assert!(
        result["isError"] == true
            && result["content"][0]["text"].as_str().unwrap().contains("Nobody has decided"),
        "{result}"
    );
}
