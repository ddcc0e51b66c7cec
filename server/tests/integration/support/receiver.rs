//! An HTTP server on loopback that records requests, in place of a collector or a chat service.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use super::host::serve;
use super::until;

/// In place of a status: take the request and never reply.
pub const HANG: u16 = 0;

#[derive(Clone)]
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub at: SystemTime,
}

pub struct Receiver {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Receiver {
    /// Replies with `statuses` in turn, and with 200 after that.
    pub async fn start(statuses: &'static [u16]) -> Self {
        Self::with(move |index, _| {
            let status = statuses.get(index).copied().unwrap_or(200);
            (status != HANG).then(|| StatusCode::from_u16(status).unwrap().into_response())
        })
        .await
    }

    /// `respond` gets each request with its number, from 0. If it returns `None`, there is never a
    /// reply.
    pub async fn with(
        respond: impl Fn(usize, &Received) -> Option<Response> + Send + Sync + 'static,
    ) -> Self {
        let received = Arc::new(Mutex::new(Vec::new()));
        let sink = received.clone();
        let respond = Arc::new(respond);
        let receive = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let request = Received {
                path: uri.to_string(),
                headers,
                body,
                at: SystemTime::now(),
            };
            let response = {
                let mut all = sink.lock().unwrap();
                let response = respond(all.len(), &request);
                all.push(request);
                response
            };
            match response {
                Some(response) => response,
                None => std::future::pending().await,
            }
        };
        Self {
            url: serve(Router::new().fallback(receive)).await.url,
            received,
        }
    }

    pub fn so_far(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub async fn at_least(&self, count: usize) -> Vec<Received> {
        until("that many arrive", async || {
            Some(self.so_far()).filter(|all| all.len() >= count)
        })
        .await
    }
}
