//! The outbox: jobs that are sent at least once, whatever fails.

mod telemetry;
mod webhooks;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use parking_lot::Mutex;
use rustix::process::Signal;

use crate::support::binary::{Machine, Process};
use crate::support::receiver::{Received, Receiver};
use crate::support::until;

/// A receiver that replies 503 until it is brought up.
struct Service {
    receiver: Receiver,
    is_up: Arc<AtomicBool>,
    accepted: Arc<Mutex<String>>,
}

impl Service {
    async fn down() -> Self {
        let is_up = Arc::new(AtomicBool::new(false));
        let accepted = Arc::new(Mutex::new(String::new()));
        let respond = {
            let is_up = is_up.clone();
            let accepted = accepted.clone();
            move |_, request: &Received| {
                if !is_up.load(Ordering::SeqCst) {
                    return Some(StatusCode::SERVICE_UNAVAILABLE.into_response());
                }
                accepted
                    .lock()
                    .push_str(&String::from_utf8_lossy(&request.body));
                Some(StatusCode::OK.into_response())
            }
        };
        Self {
            receiver: Receiver::with(respond).await,
            is_up,
            accepted,
        }
    }

    fn bring_up(&self) {
        self.is_up.store(true, Ordering::SeqCst);
    }

    /// Waits until it has accepted `text`, and returns all that it has accepted.
    async fn until_accepted(&self, text: &str) -> String {
        let accepted = async || Some(self.accepted.lock().clone()).filter(|all| all.contains(text));
        until(&format!("{text} is accepted"), accepted).await
    }

    fn machine_that_exports_here(&self) -> Machine {
        let mut machine = Machine::new();
        let endpoint = self.receiver.url.clone();
        machine.env.push(("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint));
        machine
    }
}

async fn kill(server: Process) {
    server.signal(Signal::KILL);
    server.finish().await;
}

fn job_count(machine: &Machine, kind: &str) -> usize {
    let folder = machine.data().join("records").join(kind);
    std::fs::read_dir(folder).unwrap().count()
}
