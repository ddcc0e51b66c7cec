//! Stands in for a collector or a chat service, on loopback.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, Uri};

use super::host::serve;
use super::until;

/// In place of a status: take the request and never reply.
pub const HANG: u16 = 0;

#[derive(Clone)]
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub struct Receiver {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Receiver {
    /// Replies with `statuses` in turn, and with 200 after that.
    pub async fn start(statuses: &'static [u16]) -> Self {
        let received = Arc::new(Mutex::new(Vec::new()));
        let sink = received.clone();
        let receive = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let status = {
                let mut all = sink.lock().unwrap();
                all.push(Received { path: uri.to_string(), headers, body });
                statuses.get(all.len() - 1).copied().unwrap_or(200)
            };
            if status == HANG {
                std::future::pending::<()>().await;
            }
            StatusCode::from_u16(status).unwrap()
        };
        Self { url: serve(Router::new().fallback(receive)).await.url, received }
    }

    pub fn so_far(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub async fn at_least(&self, count: usize) -> Vec<Received> {
        until("that many arrive", async || Some(self.so_far()).filter(|all| all.len() >= count)).await
    }
}
