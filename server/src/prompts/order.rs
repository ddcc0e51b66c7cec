//! Puts a conversation's reports in order.
//!
//! They come from separate processes, each of which tries again during an outage. So they can
//! arrive in any order.

use serde::{Deserialize, Serialize};

use super::wire::{Happening, Report};
use crate::core::Caller;
use crate::core::records::{self, Json, Kind, Lifetime, Transfer};
use crate::store::{SessionId, StoreResult};

/// Stored under a conversation's key.
pub(super) const LATEST: Kind<Latest> =
    Kind::new("latest-report", Lifetime::WithOwnerInKey).with_transfer(Transfer::Never);

/// The latest times that a conversation's relays have given, on their own clock.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Latest {
    /// Of any report or listener.
    pub any: u64,
    pub turn_start: u64,
    pub turn_end: u64,
}

impl Json for Latest {}

impl Latest {
    pub fn of_listener(since: u64) -> Self {
        Self {
            any: since,
            ..Self::default()
        }
    }

    pub fn of_report(report: &Report) -> Self {
        let mut times = Self::of_listener(report.at);
        match report.event {
            Happening::TurnStarted => times.turn_start = report.at,
            Happening::TurnEnded { .. } => times.turn_end = report.at,
            Happening::Ran { .. } | Happening::Closed => {}
        }
        times
    }
}

pub(super) async fn latest(caller: &Caller, id: &SessionId) -> StoreResult<Latest> {
    let key = records::key(id.as_str());
    let stored = caller.records().get(&LATEST, &key).await?;
    Ok(stored.unwrap_or_default())
}

/// Keeps the later of each time, and returns the result.
pub(super) async fn advance(caller: &Caller, id: &SessionId, new: Latest) -> StoreResult<Latest> {
    let _guard = caller.lock_records().await;
    let before = latest(caller, id).await?;
    let after = Latest {
        any: before.any.max(new.any),
        turn_start: before.turn_start.max(new.turn_start),
        turn_end: before.turn_end.max(new.turn_end),
    };
    if after != before {
        let key = records::key(id.as_str());
        caller.records().put(&LATEST, &key, after).await?;
        // This ends an earlier listener. It fails only if nothing listens.
        let _ = caller.agents().changes.send(id.clone());
    }
    Ok(after)
}
