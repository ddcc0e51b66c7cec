//! What `/metrics` reports.

use std::sync::Arc;

use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use super::Core;
use crate::store::AskUserStore;
use crate::store::timed::Timed;

pub(crate) struct Metrics {
    registry: Registry,
    pending: Gauge,
    waiters: Gauge,
    streams: Gauge,
    store_reads: Histogram,
    store_writes: Histogram,
    pub time_to_answer: Histogram,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("ask_user");
        let mut gauge = |name, help| {
            let gauge = Gauge::default();
            registry.register(name, help, gauge.clone());
            gauge
        };
        let pending = gauge(
            "pending_questions",
            "Questions that wait for a person, on all nodes",
        );
        let waiters = gauge("waiters", "Calls that are blocked on this node");
        let streams = gauge("streams", "Event streams that are open on this node");

        let mut histogram = |name, help, smallest_bucket| {
            let histogram = Histogram::new(exponential_buckets(smallest_bucket, 3.0, 12));
            registry.register_with_unit(name, help, Unit::Seconds, histogram.clone());
            histogram
        };
        let time_to_answer = histogram("time_to_answer", "From a question to its answer", 1.0);
        let store_reads = histogram(
            "store_read",
            "The time that a read of the store takes",
            0.0001,
        );
        let store_writes = histogram(
            "store_write",
            "The time that a write to the store takes, with its sync",
            0.0001,
        );
        Self {
            registry,
            pending,
            waiters,
            streams,
            store_reads,
            store_writes,
            time_to_answer,
        }
    }

    /// Wraps `store` so that its reads and writes are measured.
    pub(super) fn timed(&self, store: Arc<dyn AskUserStore>) -> Arc<dyn AskUserStore> {
        Arc::new(Timed {
            store,
            reads: self.store_reads.clone(),
            writes: self.store_writes.clone(),
        })
    }
}

impl Core {
    /// The current values, in the OpenMetrics text format.
    pub async fn metrics_text(&self) -> String {
        let metrics = &self.metrics;
        // While the store is down the last count stands, so that the other metrics can be read.
        if let Ok(pending) = self.pending_count().await {
            metrics.pending.set(pending.cast_signed());
        }
        metrics.waiters.set(self.hub.waiting_agents() as i64);
        metrics.streams.set(self.hub.presence().panes as i64);
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &metrics.registry);
        text
    }
}
