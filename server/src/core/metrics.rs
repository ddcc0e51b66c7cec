//! What `/metrics` reports.

use std::sync::Arc;

use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use crate::store::AskUserStore;
use crate::store::timed::Timed;

pub(crate) struct Metrics {
    registry: Registry,
    pub pending: Gauge,
    pub waiters: Gauge,
    pub streams: Gauge,
    pub time_to_answer: Histogram,
}

impl Metrics {
    /// Also returns `store`, timed.
    pub fn new(store: Arc<dyn AskUserStore>) -> (Self, Arc<dyn AskUserStore>) {
        let mut registry = Registry::with_prefix("ask_user");
        let [pending, waiters, streams] = [
            (
                "pending_questions",
                "Questions that wait for a person, on all nodes",
            ),
            ("waiters", "Calls that are blocked on this node"),
            ("streams", "Event streams that are open on this node"),
        ]
        .map(|(name, help)| {
            let gauge = Gauge::default();
            registry.register(name, help, gauge.clone());
            gauge
        });
        let [time_to_answer, reads, writes] = [
            ("time_to_answer", "From a question to its answer", 1.0),
            (
                "store_read",
                "The time that a read of the store takes",
                0.0001,
            ),
            (
                "store_write",
                "The time that a write to the store takes, with its sync",
                0.0001,
            ),
        ]
        .map(|(name, help, shortest)| {
            let histogram = Histogram::new(exponential_buckets(shortest, 3.0, 12));
            registry.register_with_unit(name, help, Unit::Seconds, histogram.clone());
            histogram
        });
        (
            Self {
                registry,
                pending,
                waiters,
                streams,
                time_to_answer,
            },
            Arc::new(Timed {
                store,
                reads,
                writes,
            }),
        )
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
