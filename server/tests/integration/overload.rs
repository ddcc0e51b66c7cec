//! The server under too many clients, oversized input, a full disk and operating system limits.

use std::fs;

use axum::body::Body;
use axum::http::Request;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use reqwest::Method;
use rustix::process::{Resource, Rlimit, prlimit};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tower::ServiceExt;

use crate::support::api::{Api, id, send};
use crate::support::binary::{BINARY, Machine, Process};
use crate::support::host::Host;
use crate::support::{AGENT, PERSON, form, until};

/// Runs the shell command `setup`, and then starts the server in the same process.
async fn serve_after(setup: &str, machine: &Machine) -> (Process, Api) {
    let server = Process::start(machine.program(
        "/bin/sh",
        &["-c", &format!("{setup}; exec \"$0\" serve"), BINARY],
    ));
    let api = server.listening().await;
    (server, api)
}

fn megabytes(server: &Process, figure: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", server.pid().as_raw_pid())).unwrap();
    let line = status
        .lines()
        .find(|line| line.starts_with(figure))
        .unwrap();
    line.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<u64>()
        .unwrap()
        >> 10
}

async fn assert_still_serves(api: &Api, session: &str) {
    let question = api.ask(session, "Still there?").await;
    api.answer(&question, "yes").await.ok();
    assert_eq!(api.result(&question).await["status"], "answered");
}

async fn until_metric(api: &Api, name: &str, value: usize) {
    until(&format!("{name} is {value}"), async || {
        (api.metric(name).await == value as f64).then_some(())
    })
    .await;
}

/// Sends a request's head and the start of its body, and reads nothing.
async fn begin_post(api: &Api, path: &str, length: usize, start: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(api.url.trim_start_matches("http://"))
        .await
        .unwrap();
    let head = format!(
        "POST /api/v1/{path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\n\
         content-length: {length}\r\n\r\n",
        api.agent
    );
    socket
        .write_all(&[head.as_bytes(), start].concat())
        .await
        .unwrap();
    socket
}

#[tokio::test]
async fn a_full_disk_gives_503_keeps_reads_working_and_recovers() {
    let machine = Machine::new();
    let (server, api) = serve_after("trap '' XFSZ", &machine).await;
    let question = api.ask("s", "Room?").await;
    let length = fs::metadata(machine.data().join("journal.jsonl"))
        .unwrap()
        .len();
    let allow = |current| {
        prlimit(
            Some(server.pid()),
            Resource::Fsize,
            Rlimit {
                current,
                maximum: None,
            },
        )
        .unwrap()
    };

    allow(Some(length + 20));
    api.answer(&question, "lost")
        .await
        .refused(503, "ASK_USER_RUNTIME_UNAVAILABLE");
    assert_eq!(api.reread(&question).await["status"], "ready");
    assert!(
        machine
            .run(&["status"])
            .await
            .stdout
            .contains("Problem: The store cannot be written")
    );

    allow(None);
    api.answer(&question, "kept").await.ok();
    drop(server);
    assert_eq!(machine.serve(&[]).await.1.url, api.url);
    assert_eq!(
        machine.run(&["log", "s", "--json"]).await.json()["events"][1]["outcome"]["values"]["env"],
        "kept"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn thousands_of_disconnected_waiters_leak_no_memory_or_files() {
    const CROWD: usize = 500;
    let machine = Machine::new();
    let (server, api) = serve_after("ulimit -S -n 256", &machine).await;
    let input = json!({"questionId": id(&api.ask("s", "Who?").await)}).to_string();
    let mut sizes = Vec::new();
    for round in 0..8 {
        let crowd = join_all(
            (0..CROWD)
                .map(|_| begin_post(&api, "tools/wait_for_answer", input.len(), input.as_bytes())),
        )
        .await;
        until_metric(&api, "waiters", CROWD).await;
        assert_still_serves(&api, &format!("other-{round}")).await;
        drop(crowd);
        until_metric(&api, "waiters", 0).await;
        sizes.push(megabytes(&server, "RssAnon"));
    }
    // Each worker thread may keep the memory of one crowd for reuse.
    assert!(sizes[7] < sizes[0] + 60, "{sizes:?}");
    let open_files = || {
        fs::read_dir(format!("/proc/{}/fd", server.pid().as_raw_pid()))
            .unwrap()
            .count()
    };
    until("their connections are closed", async || {
        (open_files() < 50).then_some(())
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn one_off_sessions_with_large_questions_are_not_held_in_memory() {
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    let mut input = form("Large");
    input["context"] = "🦊".repeat(20_000).into();
    input["schema"]["wireVersion"] = 2.into();
    let before = megabytes(&server, "RssAnon");
    let asks = stream::iter(0..800)
        .map(|_| api.tool("ask_user?wait=0", input.clone()))
        .buffer_unordered(4);
    let replies: Vec<Value> = asks.map(|reply| reply.ok()).collect().await;
    assert!(
        megabytes(&server, "RssAnon") < before + 32,
        "64 MB were asked, and half of it is still there"
    );
    assert_eq!(api.reread(&replies[0]).await["context"], input["context"]);
}

#[tokio::test]
async fn streams_and_waiters_are_capped_for_each_credential() {
    let machine = Machine::new();
    let (_server, api) = machine
        .serve(&["--max-streams", "1", "--max-waiters", "1"])
        .await;
    let other = api.as_team("ada").await;
    let question = api.ask("s", "Who?").await;
    let stream = api.events().await;
    let waiter = api.waiter(&question).await;

    let refusal = api
        .get("questions/events")
        .await
        .refused(429, "ASK_USER_RATE_LIMITED");
    assert!(
        refusal["message"]
            .as_str()
            .unwrap()
            .contains("--max-streams")
    );
    let refusal = api
        .tool("ask_user?session=second", form("Kept?"))
        .await
        .refused(429, "ASK_USER_RATE_LIMITED");
    assert_eq!(api.reread(&refusal).await["status"], "ready");
    api.tool("read_messages", json!({"wait": 60}))
        .await
        .refused(429, "ASK_USER_RATE_LIMITED");
    assert_still_serves(&api, "without-blocking").await;
    assert_eq!(other.events().await.next().await.unwrap().0, "snapshot");
    other.waiter(&other.ask("own", "Mine?").await).await.abort();

    drop(stream);
    waiter.abort();
    until_metric(&api, "streams", 0).await;
    until_metric(&api, "waiters", 0).await;
    assert_eq!(api.events().await.next().await.unwrap().0, "snapshot");
    api.waiter(&question).await.abort();
}

#[tokio::test]
async fn an_answer_wakes_only_its_own_waiters() {
    let host = Host::start().await;
    let mut waiting = Vec::new();
    for number in 0..40 {
        let question = host.ask(&format!("s{number}"), "Who?").await;
        waiting.push((host.waiter(&question).await, question));
    }
    let before = host.metric("store_read_seconds_count").await;
    let (waiter, question) = waiting.remove(0);
    host.answer(&question, "me").await.ok();
    waiter.await.unwrap();
    assert!(host.metric("store_read_seconds_count").await < before + 20.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stalled_stream_delays_nobody_and_then_gets_a_snapshot() {
    const CHANGES: usize = 1_500;
    let host = Host::start().await;
    let request = Request::get("/api/v1/questions/events")
        .header("host", "localhost")
        .header("authorization", format!("Bearer {PERSON}"));
    let stalled = host
        .plugin
        .router::<()>()
        .oneshot(request.body(Body::empty()).unwrap())
        .await
        .unwrap();
    let mut asks = stream::iter(0..CHANGES)
        .map(|_| host.tool("ask_user?wait=0", form("More?")))
        .buffer_unordered(16);
    while let Some(reply) = asks.next().await {
        reply.ok();
    }

    let second = stalled
        .into_body()
        .into_data_stream()
        .skip(1)
        .next()
        .await
        .unwrap()
        .unwrap();
    let second = String::from_utf8_lossy(&second);
    assert!(
        second.starts_with("event: snapshot") && second.contains(&format!("\"pending\":{CHANGES}")),
        "{second}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn bodies_in_flight_are_capped_for_each_credential() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    let greedy = api.as_team("ada").await;
    let nearly_all = vec![b' '; (8 << 20) - 1];
    let _stalled =
        join_all((0..16).map(|_| begin_post(&greedy, "tools/ask_user", 8 << 20, &nearly_all)))
            .await;
    let refused = async || {
        Some(greedy.tool("ask_user?wait=0", form("More?")).await)
            .filter(|reply| reply.status != 200)
    };
    until("it is refused", refused)
        .await
        .refused(429, "ASK_USER_RATE_LIMITED");
    assert_still_serves(&api, "other").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn input_over_each_limit_is_refused_without_using_much_memory() {
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    let before = megabytes(&server, "VmHWM");
    let (question, _) = api.ask_for_file("s", "").await;
    let upload = format!("/api/v1/questions/{}/files?name=a", id(&question));
    let ask = "/api/v1/tools/ask_user?wait=0";
    let review = "/api/v1/tools/feedback_getFileFeedback?wait=0";
    let commands = "/api/v1/questions/commands";
    let composer = "/api/v1/sessions/t/messages";
    let objects = format!("[{}0]", r#"{"a":0},"#.repeat(600_000));
    let deep = "[".repeat(50_000);
    let fields =
        |count| json!({"title": "T", "fields": vec![json!({"label": "L"}); count]}).to_string();
    let cases = [
        (ask, AGENT, " ".repeat((8 << 20) + 1), 413, "8 MB"),
        (ask, AGENT, " ".repeat(64 << 20), 413, "8 MB"),
        (ask, AGENT, objects.clone(), 413, "100000 JSON values"),
        ("/mcp", AGENT, objects.clone(), 413, "100000 JSON values"),
        (commands, PERSON, objects.clone(), 413, "100000 JSON values"),
        (
            ask,
            AGENT,
            json!({"title": "T", "schema": objects}).to_string(),
            400,
            "schema",
        ),
        (ask, AGENT, deep.clone(), 400, "recursion limit"),
        (commands, PERSON, deep.clone(), 400, "recursion limit"),
        (
            ask,
            AGENT,
            json!({"title": "T", "schema": deep}).to_string(),
            400,
            "schema",
        ),
        (ask, AGENT, fields(33), 400, "32"),
        (ask, AGENT, fields(45_000), 400, "32"),
        (
            ask,
            AGENT,
            json!({"title": "T", "fields": [{"label": "L", "options": vec!["o"; 90_000]}]})
                .to_string(),
            400,
            "200",
        ),
        (
            ask,
            AGENT,
            json!({"title": "T", "fields": [{"label": "L", "pattern": "(".repeat(1 << 20)}]})
                .to_string(),
            400,
            "512",
        ),
        (
            ask,
            AGENT,
            json!({"title": "T", "context": "c".repeat(7 << 20), "fields": [{"label": "L"}]})
                .to_string(),
            400,
            "40000",
        ),
        (
            review,
            AGENT,
            json!({"filePath": "a", "content": "c".repeat((2 << 20) + 1)}).to_string(),
            413,
            "2 MB",
        ),
        (&upload, PERSON, " ".repeat((10 << 20) + 1), 413, "10 MB"),
        (
            composer,
            PERSON,
            json!({"text": "m".repeat(40_001)}).to_string(),
            413,
            "40000",
        ),
        ("/api/v1/sign-in", "", " ".repeat(1 << 20), 413, "16 KB"),
    ];
    for (path, token, body, status, cause) in cases {
        let case = format!("{path} {}", &body[..40]);
        let reply = send(
            api.request(Method::POST, path)
                .bearer_auth(token)
                .body(body),
        )
        .await;
        let text = reply.body.to_string();
        assert!(
            reply.status == status && text.contains(cause) && text.len() < 20_000,
            "{case}: {} {text:.500}",
            reply.status
        );
    }
    assert_still_serves(&api, "afterwards").await;
    let growth = megabytes(&server, "VmHWM") - before;
    assert!(growth < 200, "its peak memory grew by {growth} MB");
}
