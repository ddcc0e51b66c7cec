//! The messages of Codex's daemon, replayed to `ask-user hook` from a stand-in for it.

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use crate::support::PATIENCE;
use crate::support::hooks::{Desk, Pipe, extras};

const THREAD: &str = "01a2ae29-9ff8-7d32-8f3e-c0e6dab689dd";
const COMMAND: &str = "commandExecution-requestApproval";

/// A daemon with one thread, which is in the middle of a turn.
struct Daemon {
    socket: WebSocketStream<UnixStream>,
    listener: UnixListener,
    hook: Pipe,
    desk: Desk,
}

impl Daemon {
    async fn start() -> Self {
        let desk = Desk::new().await;
        let folder = desk.machine.path(".codex/app-server-control");
        std::fs::create_dir_all(&folder).unwrap();
        let listener = UnixListener::bind(folder.join("app-server-control.sock")).unwrap();
        let hook = desk.pipe(&["codex"]);
        let socket = Self::accept(&listener).await;
        let mut daemon = Self {
            socket,
            listener,
            hook,
            desk,
        };
        daemon.greet().await;
        daemon
    }

    async fn accept(listener: &UnixListener) -> WebSocketStream<UnixStream> {
        let (stream, _) = timeout(PATIENCE, listener.accept()).await.unwrap().unwrap();
        tokio_tungstenite::accept_async(stream).await.unwrap()
    }

    async fn greet(&mut self) {
        self.serve("initialize", json!({})).await;
        assert_eq!(self.next().await["method"], "initialized");
        self.serve("thread/loaded/list", json!({"data": [THREAD]}))
            .await;
        let thread = json!({"cwd": self.desk.machine.workspace, "status": {"type": "idle"}});
        self.serve("thread/read", json!({"thread": thread})).await;
        self.replay("status-changed").await;
        self.serve(
            "thread/resume",
            json!({"model": "m", "reasoningEffort": "high"}),
        )
        .await;
    }

    async fn send(&mut self, message: Value) {
        self.socket
            .send(Message::text(message.to_string()))
            .await
            .unwrap();
    }

    async fn replay(&mut self, name: &str) {
        let mut message = self.desk.payload(&format!("codex-app-server-{name}"));
        message["params"]["threadId"] = THREAD.into();
        self.send(message).await;
    }

    async fn next(&mut self) -> Value {
        let message = timeout(PATIENCE, self.socket.next())
            .await
            .unwrap()
            .unwrap()
            .unwrap();
        serde_json::from_str(message.to_text().unwrap()).unwrap()
    }

    /// Replies to the next message, which must call `method`, and returns its parameters.
    async fn serve(&mut self, method: &str, result: Value) -> Value {
        let mut call = self.next().await;
        assert_eq!(call["method"], method, "{call}");
        self.send(json!({"id": call["id"], "result": result})).await;
        call["params"].take()
    }

    async fn end_turn(&mut self, item: Value) {
        let params = json!({"threadId": THREAD, "status": {"type": "idle"}});
        self.send(json!({"method": "thread/status/changed", "params": params}))
            .await;
        let turn = json!({"id": "turn", "status": "completed", "items": [item]});
        self.serve("thread/turns/list", json!({"data": [turn]}))
            .await;
        self.serve("thread/unsubscribe", json!({})).await;
    }

    async fn propose_plan(&mut self) -> Value {
        let plan = self.desk.payload("codex-app-server-item-plan")["params"]["item"].take();
        self.end_turn(plan).await;
        self.desk.prompt().await
    }
}

#[tokio::test]
async fn a_command_is_shown_with_its_folder_and_reason_and_a_plain_approval_grants_no_more() {
    let mut codex = Daemon::start().await;
    codex.replay(COMMAND).await;
    let prompt = codex.desk.prompt().await;
    let arguments = json!({"command": "touch a1", "folder": codex.desk.machine.workspace});
    assert_eq!(prompt["approval"]["arguments"], arguments);
    assert_eq!(prompt["context"], "May I make a file?");
    codex
        .desk
        .submit(&prompt, json!({"verdict": "approve"}))
        .await;
    assert_eq!(
        codex.next().await,
        json!({"id": 1, "result": {"decision": "accept"}})
    );
}

#[tokio::test]
async fn a_rule_is_added_only_as_it_was_shown() {
    let mut codex = Daemon::start().await;
    codex.replay(COMMAND).await;
    let prompt = codex.desk.prompt().await;
    assert_eq!(
        extras(&prompt),
        ["In all your projects, always allow commands that start with touch a1"]
    );
    codex
        .desk
        .submit(&prompt, json!({"verdict": "approve", "also": "0"}))
        .await;
    let rule = json!({"acceptWithExecpolicyAmendment": {"execpolicy_amendment": ["touch", "a1"]}});
    assert_eq!(codex.next().await["result"]["decision"], rule);
}

#[tokio::test]
async fn the_reason_for_a_denial_joins_the_turn_first() {
    let mut codex = Daemon::start().await;
    codex.replay(COMMAND).await;
    let prompt = codex.desk.prompt().await;
    codex
        .desk
        .submit(&prompt, json!({"verdict": "deny", "comment": "Not that"}))
        .await;
    assert_eq!(
        codex.serve("turn/steer", json!({})).await["input"][0]["text"],
        r#"About your request, quoted as "Run: touch a1": Not that"#
    );
    assert_eq!(codex.next().await["result"]["decision"], "decline");
}

#[tokio::test]
async fn a_prompt_that_the_terminal_answers_is_withdrawn() {
    let mut codex = Daemon::start().await;
    codex.replay(COMMAND).await;
    let prompt = codex.desk.prompt().await;
    codex.replay("serverRequest-resolved").await;
    codex.desk.until_has(&prompt, "endedInTerminal").await;
}

#[tokio::test]
async fn an_edit_shows_the_diff_of_its_item() {
    let mut codex = Daemon::start().await;
    codex.replay("item-fileChange").await;
    codex.replay("fileChange-requestApproval").await;
    let prompt = codex.desk.prompt().await;
    assert_eq!(
        [&prompt["title"], &prompt["approval"]["changes"][0]["diff"]],
        ["Edit .git/outside.txt", "+one\n"]
    );
}

#[tokio::test]
async fn an_edit_whose_diff_is_not_known_gives_only_a_notice() {
    let mut codex = Daemon::start().await;
    codex.replay("fileChange-requestApproval").await;
    let notice = "A prompt waits that can be answered only in the terminal.";
    codex
        .desk
        .until_session(THREAD, "/notice/excerpt", notice)
        .await;
    assert_eq!(codex.desk.api.pending().await.len(), 0);
}

#[tokio::test]
async fn an_answer_goes_back_under_its_questions_id() {
    let mut codex = Daemon::start().await;
    codex.replay("tool-requestUserInput").await;
    codex
        .desk
        .submit(&codex.desk.prompt().await, json!({"q1": "SQLite"}))
        .await;
    assert_eq!(
        codex.next().await,
        json!({"id": 4, "result": {"answers": {"db": {"answers": ["SQLite"]}}}})
    );
}

#[tokio::test]
async fn a_question_that_does_not_block_outlives_its_turn_and_is_answered_with_a_message() {
    let mut codex = Daemon::start().await;
    codex.replay("item-async-question").await;
    let prompt = codex.desk.prompt().await;
    codex
        .end_turn(json!({"type": "agentMessage", "text": "Done"}))
        .await;
    codex
        .desk
        .until_session(THREAD, "/notice/excerpt", "Done")
        .await;
    codex.desk.submit(&prompt, json!({"q1": "SQLite"})).await;
    let text = codex.serve("turn/start", json!({})).await["input"][0]["text"].take();
    assert_eq!(
        text,
        r#"To your question, quoted as "Which database?", I chose: ["SQLite"]"#
    );
}

#[tokio::test]
async fn only_an_accepted_plan_changes_the_mode() {
    let default_mode =
        json!({"mode": "default", "settings": {"model": "m", "reasoning_effort": "high"}});
    for (verdict, mode) in [("accept", default_mode), ("reject", Value::Null)] {
        let mut codex = Daemon::start().await;
        let prompt = codex.propose_plan().await;
        codex
            .desk
            .submit(
                &prompt,
                json!({"verdict": verdict, "comment": "Tests first"}),
            )
            .await;
        let turn = codex.serve("turn/start", json!({})).await;
        assert_eq!(turn["collaborationMode"], mode);
        assert!(
            turn["input"][0]["text"]
                .as_str()
                .unwrap()
                .ends_with("Tests first")
        );
    }
}

#[tokio::test]
async fn a_plan_is_withdrawn_when_the_terminal_starts_a_turn() {
    let mut codex = Daemon::start().await;
    let prompt = codex.propose_plan().await;
    codex.replay("status-changed").await;
    codex.desk.until_has(&prompt, "endedInTerminal").await;
}

#[tokio::test]
async fn a_message_starts_a_turn_and_changes_no_setting() {
    let mut codex = Daemon::start().await;
    codex
        .end_turn(json!({"type": "agentMessage", "text": "Where to?"}))
        .await;
    codex
        .desk
        .until_session(THREAD, "/notice/excerpt", "Where to?")
        .await;
    codex.desk.api.say(THREAD, "Use staging").await.ok();
    let input = json!([{"type": "text", "text": "Use staging"}]);
    assert_eq!(
        codex.serve("turn/start", json!({})).await,
        json!({"threadId": THREAD, "input": input})
    );
    codex.desk.until_session(THREAD, "/unread", 0).await;
}

#[tokio::test]
async fn a_second_process_takes_over_when_the_first_ends() {
    let mut codex = Daemon::start().await;
    let second = codex.desk.pipe(&["codex"]);
    drop(std::mem::replace(&mut codex.hook, second));
    codex.socket = Daemon::accept(&codex.listener).await;
    codex.greet().await;
    codex.replay(COMMAND).await;
    assert_eq!(codex.desk.prompt().await["agent"], "Codex");
}

#[tokio::test]
async fn it_stops_once_init_has_changed_the_entry() {
    let mut codex = Daemon::start().await;
    codex.replay(COMMAND).await;
    let prompt = codex.desk.prompt().await;
    codex.desk.machine.write(
        ".codex/config.toml",
        "[mcp_servers.ask-user]\nargs = ['mcp', '--no-permissions']",
    );
    assert_eq!(codex.hook.process.finish().await.code, 0);
    codex.desk.until_has(&prompt, "reason").await;
}
