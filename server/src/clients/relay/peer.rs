//! Exchanges JSON messages with a product: its events come in, and our calls get replies.
//!
//! A call is `{id, method, params}`, and its reply is `{id, result}` or `{id, error}`.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use super::{Relay, RelayResult, failed};

/// Far more than the inbox could show. A payload can hold a tool's whole output.
pub(super) const MAX_MESSAGE_BYTES: usize = 64 * 1024 * 1024;

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

/// The product's messages that are not replies. It ends when the product has gone.
pub(crate) type Events = mpsc::UnboundedReceiver<Value>;

#[derive(Clone)]
pub(crate) struct Peer {
    outgoing: mpsc::UnboundedSender<String>,
    calls: Arc<Calls>,
}

#[derive(Default)]
struct Calls {
    last_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Value>>>,
}

impl Peer {
    /// Talks to a product's plugin, one message a line.
    pub fn over_stdio(relay: &Relay) -> (Self, Events) {
        let codec = LinesCodec::new_with_max_length(MAX_MESSAGE_BYTES);
        let incoming = FramedRead::new(tokio::io::stdin(), codec);
        let outgoing = FramedWrite::new(tokio::io::stdout(), LinesCodec::new());
        Self::start(incoming, outgoing, relay)
    }

    pub fn start<E>(
        incoming: impl Stream<Item = Result<String, E>> + Send + 'static,
        outgoing: impl Sink<String, Error: Send> + Send + 'static,
        relay: &Relay,
    ) -> (Self, Events)
    where
        E: Send,
    {
        let (sender, mut queue) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut outgoing = Box::pin(outgoing);
            while let Some(text) = queue.recv().await
                && outgoing.send(text).await.is_ok()
            {}
        });
        let calls = Arc::new(Calls::default());
        let (events, receiver) = mpsc::unbounded_channel();
        let peer = Self {
            outgoing: sender,
            calls: calls.clone(),
        };
        // The connection is let go once nobody takes its events.
        let stop = relay.stop.clone();
        let unheard = events.clone();
        let end = async move { stop.run_until_cancelled(unheard.closed()).await };
        let mut incoming = Box::pin(incoming.take_until(end));
        tokio::spawn(async move {
            while let Some(Ok(text)) = incoming.next().await {
                // A plugin's pipe can hold a stray line, which decides nothing.
                if let Ok(message) = serde_json::from_str(&text)
                    && let Some(event) = calls.take_reply(message)
                {
                    let _ = events.send(event);
                }
            }
            calls.waiting.lock().clear();
        });
        (peer, receiver)
    }

    /// Sends a message that gets no reply.
    pub fn send(&self, message: &Value) -> RelayResult<()> {
        self.outgoing
            .send(message.to_string())
            .map_err(|_| failed("the agent has gone"))
    }

    /// Returns the reply's `result`.
    pub async fn call(&self, method: &str, params: Value) -> RelayResult<Value> {
        let id = self.calls.last_id.fetch_add(1, Ordering::Relaxed);
        let (sender, reply) = oneshot::channel();
        self.calls.waiting.lock().insert(id, sender);
        self.send(&json!({"id": id, "method": method, "params": params}))?;
        let reply = tokio::time::timeout(REPLY_TIMEOUT, reply).await;
        self.calls.waiting.lock().remove(&id);
        let Ok(Ok(mut reply)) = reply else {
            return Err(failed(format!("the agent did not reply to {method}")));
        };
        match reply.get("error") {
            Some(error) => Err(failed(format!("the agent refused {method}: {error}"))),
            None => Ok(reply["result"].take()),
        }
    }
}

impl Calls {
    /// Hands a reply to its call, and returns any other message.
    fn take_reply(&self, message: Value) -> Option<Value> {
        let Some(id) = message["id"]
            .as_u64()
            .filter(|_| message.get("method").is_none())
        else {
            return Some(message);
        };
        if let Some(call) = self.waiting.lock().remove(&id) {
            let _ = call.send(message);
        }
        None
    }
}
