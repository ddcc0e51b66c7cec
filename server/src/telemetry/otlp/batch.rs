//! Gets one batch to the collector, in as many requests as that takes.
//!
//! An event that the collector has accepted or refused for good is never sent again, and holds no
//! other event up.

use std::collections::{BTreeMap, HashSet};

use super::collector::Collector;
use super::reply::Reply;
use crate::store::SessionId;
use crate::telemetry::{ExportError, SharedEvent};

/// How much of a collector's own message is logged, in characters.
const MAX_MESSAGE_LENGTH: usize = 500;

/// An event's session, number and time. The time tells a deleted session from a new one with the
/// same id.
type EventKey = (SessionId, u64, i64);

/// After a failure the plugin offers the whole batch again, so this remembers how far it got.
#[derive(Debug)]
pub(super) struct BatchSender {
    collector: Collector,
    /// The events of an unfinished batch that were accepted or dropped.
    finished: HashSet<EventKey>,
    /// How many events the next request may hold.
    max_events: usize,
}

impl BatchSender {
    pub fn new(collector: Collector) -> Self {
        Self {
            collector,
            finished: HashSet::new(),
            max_events: usize::MAX,
        }
    }

    /// Fails only if trying again later may help.
    pub async fn send(&mut self, user_id: &str, batch: &[SharedEvent]) -> Result<(), ExportError> {
        let mut unsent: Vec<_> = batch
            .iter()
            .filter(|event| !self.finished.contains(&key(event)))
            .collect();
        while !unsent.is_empty() {
            let count = unsent.len().min(self.max_events);
            let events = &unsent[..count];
            match self.collector.send(user_id, events).await {
                Reply::Accepted => {}
                Reply::PartlyAccepted { rejected, message } => {
                    log_partial_success(events, rejected, &message)
                }
                Reply::TooLarge if count > 1 => {
                    self.max_events = count / 2;
                    continue;
                }
                Reply::TooLarge => {
                    tracing::warn!(
                        "dropped {}: it is too large for the collector",
                        describe(events)
                    );
                }
                Reply::Refused(status) => {
                    tracing::warn!(
                        "dropped {}: the collector replied {status}",
                        describe(events)
                    );
                }
                Reply::Failed(error) => return Err(error),
            }
            self.finished.extend(unsent.drain(..count).map(key));
            // Otherwise one large event would make all those after it go one by one.
            self.max_events = self.max_events.saturating_mul(2);
        }
        self.finished.clear();
        self.max_events = usize::MAX;
        Ok(())
    }
}

fn key(event: &SharedEvent) -> EventKey {
    (event.session_id.clone(), event.seq, event.at.millis())
}

fn log_partial_success(events: &[&SharedEvent], rejected: i64, message: &str) {
    let message: String = message.chars().take(MAX_MESSAGE_LENGTH).collect();
    if rejected > 0 {
        tracing::warn!(
            "the collector rejected {rejected} of {}, and said {message:?}",
            describe(events)
        );
    } else {
        tracing::warn!("the collector accepted the events, but said {message:?}");
    }
}

/// Names events without their contents, as in `events 1 to 3 of session "a", event 7 of session
/// "b"`.
fn describe(events: &[&SharedEvent]) -> String {
    let mut ranges = BTreeMap::new();
    for event in events {
        let (_first, last) = ranges
            .entry(event.session_id.as_str())
            .or_insert((event.seq, event.seq));
        *last = event.seq;
    }
    let mut parts = Vec::new();
    for (session, (first, last)) in ranges {
        if first == last {
            parts.push(format!("event {first} of session {session:?}"));
        } else {
            parts.push(format!("events {first} to {last} of session {session:?}"));
        }
    }
    parts.join(", ")
}
