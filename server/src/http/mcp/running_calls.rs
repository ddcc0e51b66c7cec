//! The MCP tool calls that this node is running, so that they can be cancelled.
//!
//! A client cancels a call in a second request, and may leave the first one open. Unless that call
//! is stopped, it takes the answer, which nobody then reads.

use std::collections::HashMap;
use std::sync::Arc;

use ask_user_shared::SessionId;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RequestKey {
    pub session_id: SessionId,
    /// The JSON-RPC id, as JSON.
    pub request_id: String,
}

#[derive(Default)]
pub(super) struct RunningCalls(Mutex<HashMap<RequestKey, CancellationToken>>);

/// A call that can be cancelled until this is dropped.
pub(super) struct RunningCall {
    calls: Arc<RunningCalls>,
    key: RequestKey,
    pub cancelled: CancellationToken,
}

impl RunningCalls {
    pub fn start(self: &Arc<Self>, key: RequestKey) -> RunningCall {
        let cancelled = self.0.lock().entry(key.clone()).or_default().clone();
        RunningCall {
            calls: self.clone(),
            key,
            cancelled,
        }
    }

    /// Returns whether this node is running the call.
    pub fn cancel(&self, key: &RequestKey) -> bool {
        let calls = self.0.lock();
        let Some(token) = calls.get(key) else {
            return false;
        };
        token.cancel();
        true
    }
}

impl Drop for RunningCall {
    fn drop(&mut self) {
        self.calls.0.lock().remove(&self.key);
    }
}
