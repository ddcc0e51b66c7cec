//! Webhooks across failures, restarts and nodes.

use std::time::Duration;

use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::IntoResponse;
use rustix::process::Signal;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Service, job_count, kill};
use crate::support::api::id;
use crate::support::binary::Machine;
use crate::support::postgres::{Postgres, sql};
use crate::support::receiver::{HANG, Received, Receiver};
use crate::support::until;

#[tokio::test]
async fn a_webhook_that_was_not_accepted_is_sent_after_a_crash() {
    let service = Service::down().await;
    let machine = Machine::new();
    let options = ["--webhook", &service.receiver.url];
    let (server, api) = machine.serve(&options).await;
    api.ask("one", "Survives").await;
    service.receiver.at_least(1).await;
    kill(server).await;

    service.bring_up();
    let _server = machine.serve(&options).await;
    service.until_accepted("Survives").await;
    let is_empty = async || (job_count(&machine, "outbox-webhook") == 0).then_some(());
    until("the job is removed", is_empty).await;
}

#[tokio::test]
async fn a_question_that_ended_with_no_job_stored_is_reported_at_the_next_start() {
    let receiver = Receiver::start(&[]).await;
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    api.answer(&api.ask("one", "Where?").await, "eu").await.ok();
    kill(server).await;

    machine
        .run(&["config", "set", "webhook-events", "asked,settled"])
        .await;
    let _server = machine.serve(&["--webhook", &receiver.url]).await;
    let first = receiver.at_least(1).await.remove(0);
    assert!(String::from_utf8_lossy(&first.body).contains("question.settled"));
}

#[tokio::test]
async fn only_the_json_format_can_report_the_end_of_a_question() {
    let options = [
        "serve",
        "--webhook=http://127.0.0.1:9",
        "--webhook-format=slack",
        "--webhook-events=asked,settled",
    ];
    let run = Machine::new().run(&options).await;
    run.failed(2, "--webhook-events");
}

#[tokio::test]
async fn webhooks_that_keep_failing_do_not_hold_up_a_new_one() {
    let receiver = Receiver::with(|_, request| {
        let is_old = String::from_utf8_lossy(&request.body).contains("Old");
        let status = if is_old { 503 } else { 200 };
        Some(StatusCode::from_u16(status).unwrap().into_response())
    })
    .await;
    let machine = Machine::new();
    let (_server, api) = machine.serve(&["--webhook", &receiver.url]).await;
    // More than can be in flight at once.
    for number in 0..40 {
        api.ask(&format!("old{number}"), "Old").await;
    }
    receiver.at_least(40).await;
    api.ask("new", "New").await;
    until("the new one is sent", async || {
        let mut requests = receiver.so_far().into_iter();
        requests.find(|request| String::from_utf8_lossy(&request.body).contains("New"))
    })
    .await;
}

#[tokio::test]
async fn retry_after_holds_back_every_webhook_even_across_a_restart() {
    let receiver = Receiver::with(|number, _| {
        Some(match number {
            0 => (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "5")]).into_response(),
            _ => StatusCode::OK.into_response(),
        })
    })
    .await;
    let machine = Machine::new();
    let options = ["--webhook", &receiver.url];
    let (server, api) = machine.serve(&options).await;
    api.ask("one", "First").await;
    server.stderr.until_has("cannot send a webhook").await;
    kill(server).await;

    let (_server, api) = machine.serve(&options).await;
    api.ask("two", "Second").await;
    let requests = receiver.at_least(3).await;
    assert!(requests[1].at >= requests[0].at + Duration::from_secs(5));
}

#[tokio::test]
async fn a_pause_does_not_hold_for_another_receiver() {
    let pause = |_, _: &Received| {
        Some((StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "3600")]).into_response())
    };
    let busy = Receiver::with(pause).await;
    let mut machine = Machine::new();
    machine
        .env
        .push(("OTEL_EXPORTER_OTLP_ENDPOINT", busy.url.clone()));
    let options = ["--telemetry=full", "--webhook", &busy.url];
    let (server, api) = machine.serve(&options).await;
    api.ask("one", "Paused").await;
    server.stderr.until_has("cannot send a webhook").await;
    server.stderr.until_has("cannot share events").await;
    kill(server).await;
    let (server, _) = machine.serve(&options).await;
    server.stderr.until_has("asked for a pause").await;
    kill(server).await;

    let collector = Receiver::start(&[]).await;
    let receiver = Receiver::start(&[]).await;
    machine
        .env
        .push(("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.clone()));
    let _server = machine
        .serve(&["--telemetry=full", "--webhook", &receiver.url])
        .await;
    collector.at_least(1).await;
    receiver.at_least(1).await;
}

#[tokio::test]
async fn a_question_that_the_first_release_claimed_is_still_announced() {
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    let question = api.ask("one", "Claimed").await;
    kill(server).await;
    let claims = machine.data().join("records/webhook");
    std::fs::create_dir_all(&claims).unwrap();
    let key = hex::encode(Sha256::digest(id(&question)));
    std::fs::write(claims.join(key), json!([id(&question), null]).to_string()).unwrap();

    let receiver = Receiver::start(&[]).await;
    let _server = machine.serve(&["--webhook", &receiver.url]).await;
    receiver.at_least(1).await;
}

#[tokio::test]
async fn a_collector_that_hangs_does_not_delay_a_webhook() {
    let collector = Receiver::start(&[HANG]).await;
    let receiver = Receiver::start(&[]).await;
    let mut machine = Machine::new();
    let endpoint = collector.url.clone();
    machine.env.push(("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint));
    // The export never times out.
    machine.env.push(("OTEL_EXPORTER_OTLP_TIMEOUT", "0".into()));
    let options = ["--telemetry=full", "--webhook", &receiver.url];
    let (_server, api) = machine.serve(&options).await;
    api.say("one", "Hello").await.ok();
    collector.at_least(1).await;
    api.ask("two", "Announced").await;
    receiver.at_least(1).await;
    assert_eq!(collector.so_far().len(), 1);
}

#[tokio::test]
async fn another_node_sends_the_webhook_of_a_node_that_died_while_sending() {
    let receiver = Receiver::start(&[HANG]).await;
    let postgres = Postgres::new().await;
    let url = postgres.database();
    let mut machines = [Machine::new(), Machine::new()];
    for machine in &mut machines {
        machine.env.push(("ASK_USER_STORE", url.clone()));
    }
    let options = ["--webhook", &receiver.url];
    let (first, api) = machines[0].serve(&options).await;
    api.ask("one", "Taken over").await;
    receiver.at_least(1).await;
    let _second = machines[1].serve(&options).await;
    kill(first).await;

    let requests = receiver.at_least(2).await;
    let ids = [0, 1].map(|number| &requests[number].headers["webhook-id"]);
    assert_eq!(ids[0], ids[1]);
}

#[tokio::test]
async fn a_node_that_is_stopped_while_sending_gives_up_its_lease() {
    let receiver = Receiver::start(&[HANG]).await;
    let postgres = Postgres::new().await;
    let url = postgres.database();
    let count_leases = "SELECT count(*) FROM ask_user_records WHERE kind = 'outbox-lease'";
    let machine = Machine::new();
    let options = ["--store", &url, "--webhook", &receiver.url];
    let (server, api) = machine.serve(&options).await;
    api.ask("one", "Interrupted").await;
    receiver.at_least(1).await;
    assert_eq!(sql(&url, count_leases), "1");

    server.signal(Signal::TERM);
    server.finish().await;
    assert_eq!(sql(&url, count_leases), "0");
}

#[tokio::test]
async fn an_export_holds_no_job() {
    let service = Service::down().await;
    let machine = service.machine_that_exports_here();
    let (_server, api) = machine.serve(&["--telemetry=full"]).await;
    api.say("one", "Hello").await.ok();
    let export = machine.run(&["export"]).await.stdout;
    assert_eq!(job_count(&machine, "outbox-telemetry"), 1);
    assert!(export.contains("Hello"));
    assert!(!export.contains("outbox-"));
}

#[tokio::test]
async fn an_imported_question_is_announced_even_if_its_old_server_announced_it() {
    let old_receiver = Receiver::start(&[]).await;
    let old = Machine::new();
    let (_old_server, api) = old.serve(&["--webhook", &old_receiver.url]).await;
    api.ask("one", "Moved").await;
    old_receiver.at_least(1).await;
    let is_sent = async || (job_count(&old, "outbox-webhook") == 0).then_some(());
    until("the job is removed", is_sent).await;
    let export = old.run(&["export"]).await.stdout;

    let new = Machine::new();
    std::fs::write(new.workspace.join("export.jsonl"), export).unwrap();
    assert_eq!(new.run(&["import", "export.jsonl"]).await.code, 0);
    let service = Service::down().await;
    service.bring_up();
    let _new_server = new.serve(&["--webhook", &service.receiver.url]).await;
    service.until_accepted("Moved").await;
}

#[tokio::test]
async fn a_webhook_is_not_repeated_when_its_mark_cannot_be_stored() {
    let service = Service::down().await;
    let machine = Machine::new();
    let (server, api) = machine.serve(&["--webhook", &service.receiver.url]).await;
    api.ask("one", "Announced once").await;
    service.receiver.at_least(1).await;
    // The marks' folder cannot be created through a link that leads nowhere.
    std::os::unix::fs::symlink(
        "missing/folder",
        machine.data().join("records/outbox-webhook-sent"),
    )
    .unwrap();

    service.bring_up();
    server.stderr.until_has("may send a webhook twice").await;
    let is_empty = async || (job_count(&machine, "outbox-webhook") == 0).then_some(());
    until("the job is removed", is_empty).await;
    assert_eq!(service.accepted.lock().matches("Announced once").count(), 1);
}
