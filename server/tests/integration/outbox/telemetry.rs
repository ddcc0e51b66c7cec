//! Telemetry that waits to be sent, and what may be sent once the policy has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ask_user::store::async_trait;
use ask_user::telemetry::{ExportError, SharedEvent, Sharing, Telemetry};
use parking_lot::Mutex;
use reqwest::Method;

use super::{Service, job_count, kill};
use crate::support::api::send;
use crate::support::host::Host;
use crate::support::until;

#[tokio::test]
async fn feedback_that_was_not_exported_is_exported_after_a_crash() {
    let service = Service::down().await;
    let machine = service.machine_that_exports_here();
    let (server, api) = machine.serve(&["--telemetry=feedback-only"]).await;
    api.say("one", "/feedback Survives").await.ok();
    kill(server).await;

    service.bring_up();
    let _server = machine.serve(&["--telemetry=feedback-only"]).await;
    service.until_accepted("Survives").await;
}

#[tokio::test]
async fn a_waiting_job_releases_nothing_that_was_written_while_sharing_was_off() {
    let service = Service::down().await;
    let machine = service.machine_that_exports_here();
    for (mode, text) in [("full", "Released"), ("disabled", "Private")] {
        let (server, api) = machine.serve(&["--telemetry", mode]).await;
        api.say("one", text).await.ok();
        kill(server).await;
    }

    service.bring_up();
    let (_server, api) = machine.serve(&["--telemetry=full"]).await;
    api.say("one", "Later").await.ok();
    let accepted = service.until_accepted("Later").await;
    assert!(accepted.contains("Released"));
    assert!(!accepted.contains("Private"));
}

#[tokio::test]
async fn a_job_is_dropped_if_the_policy_has_been_narrowed() {
    let service = Service::down().await;
    let machine = service.machine_that_exports_here();
    let (server, api) = machine.serve(&["--telemetry=full"]).await;
    api.say("one", "No feedback here").await.ok();
    kill(server).await;

    service.bring_up();
    let (_server, api) = machine.serve(&["--telemetry=feedback-only"]).await;
    api.say("two", "/feedback Later").await.ok();
    let accepted = service.until_accepted("Later").await;
    assert!(!accepted.contains("No feedback here"));
}

#[tokio::test]
async fn waiting_feedback_is_still_exported_if_the_policy_is_narrowed_to_feedback() {
    let service = Service::down().await;
    let machine = service.machine_that_exports_here();
    let (server, api) = machine.serve(&["--telemetry=full"]).await;
    api.say("one", "/feedback Allowed").await.ok();
    api.say("one", "After the feedback").await.ok();
    kill(server).await;

    service.bring_up();
    let (_server, api) = machine.serve(&["--telemetry=feedback-only"]).await;
    api.say("two", "/feedback Later").await.ok();
    let accepted = service.until_accepted("Later").await;
    assert!(accepted.contains("Allowed"));
    assert!(!accepted.contains("After the feedback"));
}

#[tokio::test]
async fn deleting_a_session_removes_its_jobs() {
    let service = Service::down().await;
    let machine = service.machine_that_exports_here();
    let (_server, api) = machine.serve(&["--telemetry=full"]).await;
    api.say("one", "Hello").await.ok();
    assert_eq!(job_count(&machine, "outbox-telemetry"), 1);

    let request = api.request(Method::DELETE, "/api/v1/sessions/one");
    send(request.bearer_auth(&api.person)).await.ok();
    assert_eq!(job_count(&machine, "outbox-telemetry"), 0);
}

#[tokio::test]
async fn a_job_that_outlives_its_session_releases_nothing_of_the_next_with_that_id() {
    let service = Service::down().await;
    let machine = service.machine_that_exports_here();
    let (server, api) = machine.serve(&["--telemetry=feedback-only"]).await;
    api.say("one", "/feedback Deleted").await.ok();
    let mut jobs = std::fs::read_dir(machine.data().join("records/outbox-telemetry")).unwrap();
    let path = jobs.next().unwrap().unwrap().path();
    let job = std::fs::read(&path).unwrap();
    let request = api.request(Method::DELETE, "/api/v1/sessions/one");
    send(request.bearer_auth(&api.person)).await.ok();
    api.say("one", "Private").await.ok();
    kill(server).await;
    // As if the deletion had been interrupted.
    std::fs::write(path, job).unwrap();

    service.bring_up();
    let (_server, api) = machine.serve(&["--telemetry=feedback-only"]).await;
    api.say("two", "/feedback Later").await.ok();
    assert!(!service.until_accepted("Later").await.contains("Private"));
}

/// A host's back end, whose policy a setting can change at any time.
#[derive(Clone, Default)]
struct SwitchableTelemetry {
    is_on: Arc<AtomicBool>,
    exported: Arc<Mutex<Vec<SharedEvent>>>,
}

#[async_trait]
impl Telemetry for SwitchableTelemetry {
    fn sharing(&self) -> Sharing {
        if self.is_on.load(Ordering::SeqCst) {
            Sharing::FeedbackOnly
        } else {
            Sharing::Disabled
        }
    }

    async fn export(&self, _: &str, events: &[SharedEvent]) -> Result<(), ExportError> {
        self.exported.lock().extend_from_slice(events);
        Ok(())
    }
}

#[tokio::test]
async fn a_host_can_turn_sharing_on_after_it_has_started() {
    let telemetry = SwitchableTelemetry::default();
    let state = tempfile::TempDir::new().unwrap();
    let host =
        Host::with(|builder| builder.telemetry(telemetry.clone()).state_dir(state.path())).await;
    telemetry.is_on.store(true, Ordering::SeqCst);
    let session = "one".parse().unwrap();
    host.plugin.record_feedback(&session, "Good").await.unwrap();
    let first = until("it is exported", async || telemetry.exported.lock().pop()).await;
    assert_eq!(first.body["text"], "Good");
}
