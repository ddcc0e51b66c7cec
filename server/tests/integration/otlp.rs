//! What the exporter does with each reply of an OpenTelemetry collector.

use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use opentelemetry_proto::tonic::collector::logs::v1::{
    ExportLogsPartialSuccess, ExportLogsServiceResponse,
};
use prost::Message;
use tempfile::TempDir;

use crate::support::api::Api;
use crate::support::binary::{Machine, Process};
use crate::support::postgres::{make_certificate, server_command, server_folder};
use crate::support::receiver::{HANG, Receiver};
use crate::support::until;

/// The most that [`limit_size`] accepts.
const MAX_REQUEST_BYTES: usize = 10_000;

struct Node {
    server: Process,
    api: Api,
    _machine: Machine,
}

impl Node {
    /// Starts a server in `feedback-only` mode, which exports a session's events up to its feedback
    /// as one batch.
    async fn start(endpoint: &str, variables: &[(&'static str, &str)]) -> Self {
        let mut machine = Machine::new();
        machine
            .env
            .push(("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint.into()));
        for (name, value) in variables {
            machine.env.push((name, value.to_string()));
        }
        let (server, api) = machine.serve(&["--telemetry=feedback-only"]).await;
        Self {
            server,
            api,
            _machine: machine,
        }
    }

    async fn share(&self, session: &str, feedback: &str) {
        self.api
            .say(session, &format!("/feedback {feedback}"))
            .await
            .ok();
    }
}

/// The indexes of the requests that contained `text`.
fn requests_with(collector: &Receiver, text: &str) -> Vec<usize> {
    let mut numbers = Vec::new();
    for (number, request) in collector.so_far().iter().enumerate() {
        if String::from_utf8_lossy(&request.body).contains(text) {
            numbers.push(number);
        }
    }
    numbers
}

async fn until_sent(collector: &Receiver, text: &str) {
    until(&format!("{text} is sent"), async || {
        requests_with(collector, text).pop()
    })
    .await;
}

/// Replies to the first request with `response`, and to the others with 200.
async fn replying_first(response: impl Fn() -> Response + Send + Sync + 'static) -> Receiver {
    Receiver::with(move |number, _| {
        Some(if number == 0 {
            response()
        } else {
            StatusCode::OK.into_response()
        })
    })
    .await
}

fn limit_size(body: &[u8]) -> Response {
    let status = if body.len() > MAX_REQUEST_BYTES {
        StatusCode::PAYLOAD_TOO_LARGE
    } else {
        StatusCode::OK
    };
    status.into_response()
}

/// How many requests that held `text` were small enough.
fn times_accepted(collector: &Receiver, text: &str) -> usize {
    let numbers = requests_with(collector, text);
    let requests = collector.so_far();
    numbers
        .iter()
        .filter(|number| requests[**number].body.len() <= MAX_REQUEST_BYTES)
        .count()
}

#[tokio::test]
async fn a_batch_is_sent_again_after_each_retryable_status() {
    for status in [&[429], &[502], &[503], &[504]] {
        let collector = Receiver::start(status).await;
        let node = Node::start(&collector.url, &[]).await;
        node.share("one", "First").await;
        collector.at_least(2).await;
        assert_eq!(requests_with(&collector, "First"), [0, 1], "{status:?}");
    }
}

#[tokio::test]
async fn a_batch_is_dropped_and_logged_after_any_other_status() {
    for status in [&[400], &[401], &[404], &[408], &[500]] {
        let collector = Receiver::start(status).await;
        let node = Node::start(&collector.url, &[]).await;
        node.share("one", "First").await;
        let dropped = format!(
            "dropped events 1 to 2 of session \"one\": the collector replied {}",
            status[0]
        );
        node.server.stderr.until_has(&dropped).await;

        node.share("one", "Second").await;
        until_sent(&collector, "Second").await;
        assert_eq!(requests_with(&collector, "First"), [0], "{status:?}");
    }
}

#[tokio::test]
async fn a_batch_is_sent_again_after_a_timeout() {
    let collector = Receiver::start(&[HANG]).await;
    let node = Node::start(&collector.url, &[("OTEL_EXPORTER_OTLP_TIMEOUT", "1000")]).await;
    node.share("one", "First").await;
    collector.at_least(2).await;
    assert!(requests_with(&collector, "First").starts_with(&[0, 1]));
}

#[tokio::test]
async fn retry_after_in_seconds_is_waited_for() {
    let collector =
        replying_first(|| (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "3")]).into_response())
            .await;
    let node = Node::start(&collector.url, &[]).await;
    node.share("one", "First").await;

    let requests = collector.at_least(2).await;
    assert!(requests[1].at >= requests[0].at + Duration::from_secs(3));
}

#[tokio::test]
async fn retry_after_as_a_date_is_waited_for() {
    let date = Arc::new(OnceLock::new());
    let sent_date = date.clone();
    let collector = replying_first(move || {
        let date = sent_date
            .get_or_init(|| httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(4)));
        (
            StatusCode::SERVICE_UNAVAILABLE,
            [(RETRY_AFTER, date.clone())],
        )
            .into_response()
    })
    .await;
    let node = Node::start(&collector.url, &[]).await;
    node.share("one", "First").await;

    let requests = collector.at_least(2).await;
    assert!(requests[1].at >= httpdate::parse_http_date(date.get().unwrap()).unwrap());
}

#[tokio::test]
async fn only_an_event_that_is_too_large_by_itself_is_dropped() {
    let collector = Receiver::with(|_, request| Some(limit_size(&request.body))).await;
    let node = Node::start(&collector.url, &[]).await;
    for text in ["Before", &"x".repeat(MAX_REQUEST_BYTES), "After"] {
        node.api.say("one", text).await.ok();
    }
    node.share("one", "Last").await;

    let log = node
        .server
        .stderr
        .until_has("dropped event 2 of session \"one\": it is too large")
        .await;
    until("the rest is accepted", async || {
        (times_accepted(&collector, "Last") > 0).then_some(())
    })
    .await;
    for text in ["Before", "After", "Last"] {
        assert_eq!(times_accepted(&collector, text), 1, "{text}");
    }
    assert!(!log.contains("xxx"), "{log}");
}

#[tokio::test]
async fn a_split_batch_resumes_from_the_part_that_failed() {
    // The whole batch is too large, its first half is accepted, and its second half has to wait.
    let collector = Receiver::start(&[413, 200, 429]).await;
    let node = Node::start(&collector.url, &[]).await;
    node.api.say("one", "First").await.ok();
    node.api.say("one", "Second").await.ok();
    node.share("one", "Last").await;

    collector.at_least(4).await;
    assert_eq!(requests_with(&collector, "First"), [0, 1]);
    assert_eq!(requests_with(&collector, "Last"), [0, 2, 3]);
}

#[tokio::test]
async fn a_partial_rejection_is_logged_and_not_sent_again() {
    let partial = ExportLogsPartialSuccess {
        rejected_log_records: 1,
        error_message: "too\nold".into(),
    };
    let cases = [
        (
            "http/protobuf",
            ExportLogsServiceResponse {
                partial_success: Some(partial),
            }
            .encode_to_vec(),
        ),
        (
            "http/json",
            br#"{"partialSuccess":{"rejectedLogRecords":"1","errorMessage":"too\nold"}}"#.to_vec(),
        ),
        (
            "http/json",
            br#"{"partialSuccess":{"rejectedLogRecords":1,"errorMessage":"too\nold"}}"#.to_vec(),
        ),
    ];
    for (protocol, body) in cases {
        let collector = replying_first(move || body.clone().into_response()).await;
        let node = Node::start(&collector.url, &[("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)]).await;
        node.share("one", "First").await;
        node.server
            .stderr
            .until_has(r#"rejected 1 of events 1 to 2 of session "one", and said "too\nold""#)
            .await;

        node.share("one", "Second").await;
        until_sent(&collector, "Second").await;
        assert_eq!(requests_with(&collector, "First"), [0], "{protocol}");
    }
}

#[tokio::test]
async fn a_timeout_of_zero_means_no_limit() {
    for variable in [
        "OTEL_EXPORTER_OTLP_TIMEOUT",
        "OTEL_EXPORTER_OTLP_LOGS_TIMEOUT",
    ] {
        // The exporter can log this status only if it has waited for the reply.
        let collector = replying_first(|| {
            std::thread::sleep(Duration::from_millis(100));
            StatusCode::IM_A_TEAPOT.into_response()
        })
        .await;
        let node = Node::start(
            &collector.url,
            &[("OTEL_EXPORTER_OTLP_TIMEOUT", "1"), (variable, "0")],
        )
        .await;
        node.share("one", "First").await;
        node.server
            .stderr
            .until_has("the collector replied 418")
            .await;
    }
}

/// Starts a TLS server that requires `client.crt` and prints each request. Returns the process, its
/// folder and its URL.
async fn tls_collector() -> (Process, TempDir, String) {
    let folder = server_folder();
    make_certificate(folder.path(), "server");
    make_certificate(folder.path(), "client");
    let options = "s_server -accept 127.0.0.1:0 -cert server.crt -key server.key -CAfile \
        client.crt -Verify 1";
    let mut command = server_command("openssl", folder.path());
    command
        .args(options.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let process = Process::start(command);
    let reported_address = async || {
        let output = process.stdout.so_far();
        let (address, _) = output.split_once("ACCEPT ")?.1.split_once('\n')?;
        Some(address.to_owned())
    };
    let address = until("it listens", reported_address).await;
    (process, folder, format!("https://{address}"))
}

#[tokio::test]
async fn the_certificates_that_the_variables_name_are_used() {
    let (collector, folder, url) = tls_collector().await;
    let folder = folder.path().display();
    let variables = [
        (
            "OTEL_EXPORTER_OTLP_CERTIFICATE",
            &*format!("{folder}/server.crt"),
        ),
        (
            "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE",
            &*format!("{folder}/client.crt"),
        ),
        (
            "OTEL_EXPORTER_OTLP_CLIENT_KEY",
            &*format!("{folder}/client.key"),
        ),
    ];
    let node = Node::start(&url, &variables).await;
    node.share("one", "First").await;
    collector.stdout.until_has("POST /v1/logs").await;
}

#[tokio::test]
async fn the_named_certificate_replaces_the_systems_roots() {
    let (_collector, folder, url) = tls_collector().await;
    let folder = folder.path().display();
    let variables = [
        ("SSL_CERT_FILE", &*format!("{folder}/server.crt")),
        (
            "OTEL_EXPORTER_OTLP_CERTIFICATE",
            &*format!("{folder}/client.crt"),
        ),
    ];
    let node = Node::start(&url, &variables).await;
    node.share("one", "First").await;
    node.server
        .stderr
        .until_has("no reply from the collector: invalid peer certificate")
        .await;
}
