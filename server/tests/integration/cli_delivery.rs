//! The command line and `mcp` lose nothing when a reply is lost, stdout is closed or the server
//! stops.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::agent::{Agent, until_waiting};
use crate::support::api::{Api, send};
use crate::support::binary::Machine;
use crate::support::{form, until};

/// A proxy that drops the first reply that contains `words`, by closing the connection.
struct LossyProxy {
    url: String,
    has_lost: Arc<AtomicBool>,
}

impl LossyProxy {
    async fn start(server: &Api, words: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            has_lost: Arc::default(),
        };
        let has_lost = proxy.has_lost.clone();
        let address = server.url.trim_start_matches("http://").to_owned();
        tokio::spawn(async move {
            loop {
                let client = listener.accept().await.unwrap().0;
                let server = TcpStream::connect(&address).await.unwrap();
                tokio::spawn(relay(client, server, words, has_lost.clone()));
            }
        });
        proxy
    }
}

async fn relay(
    mut client: TcpStream,
    mut server: TcpStream,
    words: &str,
    has_lost: Arc<AtomicBool>,
) {
    let (mut from_client, mut to_client) = client.split();
    let (mut from_server, mut to_server) = server.split();
    let replies = async {
        let mut chunk = vec![0; 65_536];
        while let Ok(length @ 1..) = from_server.read(&mut chunk).await {
            let is_target = String::from_utf8_lossy(&chunk[..length]).contains(words);
            let is_lost = is_target && !has_lost.swap(true, Ordering::SeqCst);
            if is_lost || to_client.write_all(&chunk[..length]).await.is_err() {
                break;
            }
        }
    };
    tokio::select! {
        _ = tokio::io::copy(&mut from_client, &mut to_server) => {}
        () = replies => {}
    }
}

#[tokio::test]
async fn one_yes_lets_only_one_of_two_scripts_continue() {
    let machine = Machine::new();
    let args = ["ask", "--confirm", "Deploy?", "--session", "ci"];
    let scripts = [machine.spawn(&args), machine.spawn(&args)];
    until_waiting(&machine, 2).await;
    let (api, questions) = machine.questions(1).await;
    api.command(
        "submit",
        &questions[0],
        json!({"values": {"answer": "yes"}}),
    )
    .await
    .ok();
    let mut endings = Vec::new();
    for script in scripts {
        let run = script.finish().await;
        endings.push((run.code, run.json()["duplicate"] == true));
    }
    endings.sort_unstable();
    assert_eq!(endings, [(0, false), (3, true)]);
}

#[tokio::test]
async fn a_script_that_resumes_after_its_session_was_deleted_fails() {
    let machine = Machine::new();
    let args = ["ask", "--confirm", "Deploy?", "--session", "ci"];
    let quick = machine.spawn(&args);
    let slow = machine.spawn(&args);
    until_waiting(&machine, 2).await;
    slow.signal(Signal::STOP);
    let (api, questions) = machine.questions(1).await;
    api.command(
        "submit",
        &questions[0],
        json!({"values": {"answer": "yes"}}),
    )
    .await
    .ok();
    assert_eq!(quick.finish().await.code, 0);
    send(
        api.request(Method::DELETE, "/api/v1/sessions/ci")
            .bearer_auth(&api.person),
    )
    .await
    .ok();
    slow.signal(Signal::CONT);
    assert_ne!(slow.finish().await.code, 0);
}

#[tokio::test]
async fn a_yes_that_is_followed_by_a_message_stops_the_script() {
    let machine = Machine::new();
    let args = ["ask", "--confirm", "Deploy?", "--session", "ci"];
    let killed = machine.spawn(&args);
    let (api, questions) = machine.questions(1).await;
    drop(killed);
    api.command(
        "submit",
        &questions[0],
        json!({"values": {"answer": "yes"}}),
    )
    .await
    .ok();
    api.say("ci", "Stop, I meant No").await.ok();
    let run = machine.run(&args).await;
    assert_eq!(
        (run.code, &run.json()["hasLaterMessages"]),
        (3, &json!(true))
    );
    assert!(
        run.stderr.contains("The person wrote more afterwards"),
        "{run:?}"
    );
}

#[tokio::test]
async fn a_message_whose_reply_is_lost_arrives_once() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    let proxy = LossyProxy::start(&api, "do not deploy").await;
    api.say("one", "Stop, do not deploy").await.ok();
    let (mut agent, _) =
        Agent::start(&machine, "test", &["--session=one", "--url", &proxy.url]).await;

    let first = agent.call("read_messages", json!({})).await;
    assert!(proxy.has_lost.load(Ordering::SeqCst));
    assert_eq!(
        first["structuredContent"]["messages"][0]["text"],
        "Stop, do not deploy"
    );
    assert_eq!(
        agent.call("read_messages", json!({})).await["structuredContent"]["messages"],
        json!([])
    );
}

#[tokio::test]
async fn a_replayed_answer_is_not_marked_as_a_duplicate_after_a_lost_reply() {
    for lost in ["production", "duplicate"] {
        let machine = Machine::new();
        let (_server, api) = machine.serve(&[]).await;
        api.answer(&api.ask("one", "Where?").await, "production")
            .await
            .ok();
        let proxy = LossyProxy::start(&api, lost).await;
        let (mut agent, _) =
            Agent::start(&machine, "test", &["--session=one", "--url", &proxy.url]).await;

        let result = agent.call("ask_user", form("Where?")).await["structuredContent"].clone();
        assert!(proxy.has_lost.load(Ordering::SeqCst));
        assert_eq!(result["answer"]["values"]["env"], "production");
        assert_eq!(result["duplicate"], Value::Null);
    }
}

#[tokio::test]
async fn mcp_exits_when_its_stdout_is_closed_and_leaves_the_answer_undelivered() {
    let machine = Machine::new();
    let mut child = machine
        .command(&["mcp", "--session=one"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    let hello = json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    });
    writeln!(
        input,
        "{}",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    )
    .unwrap();
    output.read_line(&mut String::new()).unwrap();
    let call = json!({"name": "ask_user", "arguments": form("Where?")});
    writeln!(
        input,
        "{}",
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call})
    )
    .unwrap();
    until_waiting(&machine, 1).await;

    drop(output);
    until("it leaves", async || child.try_wait().unwrap()).await;
    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], "staging").await.ok();
    assert_eq!(
        api.tool("ask_user?session=one&wait=0", form("Where?"))
            .await
            .ok()["replayed"],
        true
    );
}

#[tokio::test]
async fn a_timeout_ends_the_wait_even_while_the_server_is_down() {
    let machine = Machine::new();
    let (server, _) = machine.serve(&[]).await;
    let ask = machine.spawn(&["ask", "--confirm", "Deploy?", "--timeout", "4"]);
    ask.stderr.until_has("Question:").await;
    drop(server);
    ask.finish().await.failed(3, "no decision is known");
}
