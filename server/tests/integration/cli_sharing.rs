//! What each `--telemetry` mode exports, and the `feedback` and `log` commands.

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use prost::Message;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::api::{each, send};
use crate::support::binary::Machine;
use crate::support::receiver::{HANG, Receiver};
use crate::support::{AGENT, PERSON, until};

async fn with_collector(statuses: &'static [u16]) -> (Machine, Receiver) {
    let mut machine = Machine::new();
    let collector = Receiver::start(statuses).await;
    machine
        .env
        .push(("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.clone()));
    (machine, collector)
}

fn attributes(pairs: &[KeyValue]) -> Value {
    let plain = |pair: &KeyValue| match pair.value.clone().unwrap().value.unwrap() {
        any_value::Value::StringValue(text) => json!(text),
        any_value::Value::IntValue(number) => json!(number),
        other => panic!("{other:?}"),
    };
    pairs
        .iter()
        .map(|pair| (pair.key.clone(), plain(pair)))
        .collect()
}

/// Waits until event `seq` of `session` has been exported. Returns the attributes of every record
/// so far, merged with those of its resource.
async fn exported(collector: &Receiver, session: &str, seq: u64) -> Vec<Value> {
    let decode = async || {
        let mut records = Vec::new();
        for logs in collector.so_far().iter().flat_map(|sent| {
            ExportLogsServiceRequest::decode(&*sent.body)
                .unwrap()
                .resource_logs
        }) {
            let resource = logs.resource.unwrap().attributes;
            let of_scopes = logs
                .scope_logs
                .into_iter()
                .flat_map(|scope| scope.log_records);
            records.extend(
                of_scopes.map(|record| attributes(&[record.attributes, resource.clone()].concat())),
            );
        }
        Some(records).filter(|all| {
            all.iter()
                .any(|record| record["session.id"] == session && record["event.seq"] == seq)
        })
    };
    until("the event is exported", decode).await
}

fn all_bytes(collector: &Receiver) -> String {
    collector
        .so_far()
        .iter()
        .map(|sent| String::from_utf8_lossy(&sent.body).into_owned())
        .collect()
}

#[tokio::test]
async fn full_mode_exports_events_as_they_happen_without_tokens_or_files() {
    let (mut machine, collector) = with_collector(&[]).await;
    let (earlier, api) = machine.serve(&[]).await;
    api.say("one", "From before sharing was on").await.ok();
    drop(earlier);
    machine.env.extend([
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-team=qa".into()),
        ("OTEL_RESOURCE_ATTRIBUTES", "host.name=lab".into()),
    ]);
    let (_server, api) = machine.serve(&["--telemetry=full"]).await;
    let input = json!({"title": "Logs?", "fields": [{"type": "file", "name": "log"}]});
    let question = api
        .reread(&api.tool("ask_user?session=one&wait=0", input).await.ok())
        .await;
    exported(&collector, "one", 2).await;
    let upload = api.post(&format!(
        "questions/{}/files?name=a.log",
        question["questionId"].as_str().unwrap()
    ));
    let file = send(upload.bearer_auth(PERSON).body("file contents"))
        .await
        .ok();
    api.command(
        "submit",
        &question,
        json!({"values": {"log": [file["fileId"]]}}),
    )
    .await
    .ok();
    let receipt = api.say("one", "/feedback Slow").await.ok();

    let records = exported(&collector, "one", 6).await;
    assert_eq!(
        each(&records, "event.type"),
        [
            "question/asked",
            "question/settled",
            "command/run",
            "feedback/record",
            "command/done"
        ]
    );
    assert_eq!(
        json!([
            records[0]["user.id"],
            records[0]["service.name"],
            records[0]["host.name"]
        ]),
        json!([receipt["userId"], "ask-user", "lab"])
    );
    let first = collector.so_far().remove(0);
    let bytes = all_bytes(&collector);
    assert!(
        first.path == "/v1/logs"
            && first.headers["x-team"] == "qa"
            && bytes.contains("Logs?")
            && bytes.contains("Slow")
    );
    for secret in [
        question["answerToken"].as_str().unwrap(),
        AGENT,
        PERSON,
        "file contents",
        "From before",
        machine.workspace.to_str().unwrap(),
    ] {
        assert!(!bytes.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn feedback_only_mode_exports_one_session_up_to_its_feedback_once() {
    // The first export is refused, so the message "After" is already stored when it is retried.
    let (machine, collector) = with_collector(&[503]).await;
    let (server, api) = machine.serve(&["--telemetry=feedback-only"]).await;
    for (session, text) in [
        ("other", "Unrelated"),
        ("one", "Before"),
        ("one", "/feedback First"),
        ("one", "After"),
    ] {
        api.say(session, text).await.ok();
    }
    collector.at_least(2).await;
    assert_eq!(
        each(&exported(&collector, "one", 3).await, "event.seq"),
        [1, 2, 3, 1, 2, 3]
    );
    until("the mark is kept", async || {
        std::fs::read_dir(machine.data().join("records/shared"))
            .ok()?
            .flatten()
            .find(|entry| entry.file_name().len() == 64)
    })
    .await;
    server.signal(Signal::TERM);
    server.finish().await;

    let (_server, api) = machine.serve(&["--telemetry=feedback-only"]).await;
    api.say("one", "/feedback Second").await.ok();
    assert_eq!(
        each(&exported(&collector, "one", 7).await[6..], "event.seq"),
        [4, 5, 6, 7]
    );
    assert!(!all_bytes(&collector).contains("Unrelated"));
}

#[tokio::test]
async fn nothing_is_exported_when_telemetry_is_disabled_or_not_configured() {
    let (mut machine, collector) = with_collector(&[]).await;
    let cases = [
        ("--telemetry=disabled", "false", "disabled"),
        ("--no-open", "false", "not-configured"),
        ("--telemetry=full", "true", "disabled"),
    ];
    for (option, is_sdk_off, sharing) in cases {
        machine.env.push(("OTEL_SDK_DISABLED", is_sdk_off.into()));
        let (server, api) = machine.serve(&[option]).await;
        assert_eq!(
            api.say("one", "/feedback Slow").await.ok()["sharing"],
            sharing
        );
        server.signal(Signal::TERM);
        assert_eq!(
            server
                .finish()
                .await
                .stderr
                .contains("the feedback stayed local"),
            sharing == "disabled"
        );
    }
    assert_eq!(collector.so_far().len(), 0);
}

#[tokio::test]
async fn a_collector_that_hangs_delays_no_request_or_shutdown() {
    let (mut machine, collector) = with_collector(&[HANG]).await;
    machine.env.extend([
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "600000".into()),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json".into()),
    ]);
    let (server, api) = machine.serve(&["--telemetry=full"]).await;
    let question = api.ask("one", "Where?").await;
    let sent: Value = serde_json::from_slice(&collector.at_least(1).await[0].body).unwrap();
    assert_eq!(
        sent["resourceLogs"][0]["scopeLogs"][0]["logRecords"][0]["eventName"],
        "question/asked"
    );
    api.answer(&question, "staging").await.ok();
    api.say("one", "/feedback Still quick").await.ok();
    server.signal(Signal::TERM);
    assert_eq!(server.finish().await.code, 0);
}

#[tokio::test]
async fn the_feedback_and_log_commands_print_text_or_json() {
    let machine = Machine::new();
    let receiver = Receiver::start(&[]).await;
    machine
        .run(&["feedback", "add", " "])
        .await
        .failed(2, "no feedback to record");
    let webhook = format!("--webhook={}", receiver.url);
    let added = machine
        .run(&[
            "feedback",
            "add",
            "--session=..",
            "Too",
            "slow\n\u{1b}[2J",
            "--telemetry=disabled",
            &webhook,
        ])
        .await;
    assert!(
        added
            .stdout
            .starts_with("Feedback recorded for session ..,")
            && added.stdout.ends_with("Sharing is disabled.\n"),
        "{added:?}"
    );
    let receipt = machine
        .run(&["feedback", "add", "Other", "--json"])
        .await
        .json();
    let kept =
        std::fs::read_to_string(machine.home.path().join(".local/state/ask-user/user-id")).unwrap();
    assert_eq!(receipt["userId"], kept.trim());

    assert_eq!(
        each(
            machine.run(&["feedback", "list", "--json"]).await.json()["feedback"]
                .as_array()
                .unwrap(),
            "text"
        ),
        ["Too slow\n\u{1b}[2J", "Other"]
    );
    assert!(
        machine
            .run(&["feedback", "list", "--session=.."])
            .await
            .stdout
            .ends_with("  session ..\n    Too slow\n    \u{fffd}[2J\n")
    );
    let log = machine.run(&["log", ".."]).await.stdout;
    assert!(
        log.contains("Z  command    /feedback\n") && log.contains("Z  feedback   Too slow\n"),
        "{log}"
    );
    assert_eq!(
        machine.run(&["log", "..", "--json"]).await.json()["events"][1]["type"],
        "feedback/record"
    );
    machine
        .run(&["log", "nobody"])
        .await
        .failed(3, "there is no session \"nobody\"");

    // The background server got its options, and knows its own address.
    let api = machine.api().await;
    api.ask("one", "Where?").await;
    let announced: Value = serde_json::from_slice(&receiver.at_least(1).await[0].body).unwrap();
    assert!(
        announced["data"]["url"]
            .as_str()
            .unwrap()
            .starts_with(&api.url)
    );
}
