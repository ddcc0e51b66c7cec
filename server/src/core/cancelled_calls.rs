//! Passes the cancellation of an MCP call from one node to another.
//!
//! A client cancels a call in a request of its own, which a load balancer may send to any node.
//! The node that serves the call must learn of it, or it would mark as delivered a result that
//! nobody reads.

use std::time::Duration;

use super::Caller;
use super::records::{self, Kind, Lifetime};
use crate::store::{StoreResult, Timestamp};
use crate::util::clock;

const KEPT_FOR: Duration = Duration::from_secs(3_600);

/// When the call was cancelled.
pub(super) const CANCELLED_CALL: Kind<Timestamp> =
    Kind::new("cancelled-call", Lifetime::Until(|at| at.plus(KEPT_FOR)));

/// Names one MCP call on every node.
#[derive(Debug, Clone)]
pub(crate) struct CallKey(String);

impl CallKey {
    /// `None` if there can be no other node.
    pub fn new(caller: &Caller, call: &str) -> Option<Self> {
        caller.is_store_shared().then(|| Self(records::key(call)))
    }
}

pub(crate) async fn cancel(caller: &Caller, call: &CallKey) -> StoreResult<()> {
    let records = caller.records();
    records.put(&CANCELLED_CALL, &call.0, clock::now()).await
}

/// Whether another node has cancelled the call. It returns true only once.
pub(crate) async fn take_cancellation(caller: &Caller, call: Option<&CallKey>) -> bool {
    let Some(call) = call else {
        return false;
    };
    let removed = caller.records().remove(&CANCELLED_CALL, &call.0).await;
    removed.unwrap_or(false)
}
