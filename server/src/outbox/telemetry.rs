//! The telemetry channel: exports the events that the sharing policy releases.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::retry::SendError;
use super::worker::Worker;
use super::{Channel, Job, NewKeys, Order, Queue, jobs};
use crate::core::records::{self, Kind, Lifetime};
use crate::core::{AppendObserver, Core};
use crate::store::{SessionId, StoreResult, Timestamp, async_trait};
use crate::telemetry::{ExportError, SharedEvent, Sharing, SharingPolicy, Throttled};

/// A batch is exported once it has this many events.
const EXPORT_SIZE: usize = 200;

pub(super) const JOBS: Kind<Job<Release>> = jobs("outbox-telemetry");

/// The number of a session's last event that was exported or passed over.
pub(super) const LAST_EXPORTED: Kind<u64> = Kind::new("shared", Lifetime::WithOwnerInKey);

/// The events of a session that one write released. The bounds are fixed at that write, so nothing
/// that happens later, such as a time with sharing off, can add to them.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Release {
    since: Timestamp,
    /// A later event belongs to a new session that has taken a deleted one's id.
    until: Timestamp,
    last_seq: u64,
}

/// Returns the observer to give to [`Core::new`], and the channel to start once there is a core.
pub(crate) fn new(policy: Arc<SharingPolicy>) -> (Box<dyn AppendObserver>, Unstarted) {
    let (queue, new_keys) = Queue::new();
    let observer = JobWriter {
        policy: policy.clone(),
        queue,
    };
    let channel = TelemetryExporter { policy };
    (Box::new(observer), Unstarted { channel, new_keys })
}

pub(crate) struct Unstarted {
    channel: TelemetryExporter,
    new_keys: NewKeys,
}

impl Unstarted {
    /// While the policy shares nothing, any stored jobs are left as they are.
    pub fn start(mut self, core: &Core) {
        if let Sharing::Full | Sharing::FeedbackOnly = self.channel.policy.sharing() {
            Worker::spawn(core, self.channel, self.new_keys);
            return;
        }
        // A host can turn sharing on later, which shows in a first job. The worker finds that job
        // in the store.
        let worker_core = core.clone();
        core.tasks.spawn("telemetry start", async move {
            if self.new_keys.recv().await.is_some() {
                Worker::spawn(&worker_core, self.channel, self.new_keys);
            }
        });
    }
}

/// Adds a job after each write that the policy releases.
struct JobWriter {
    policy: Arc<SharingPolicy>,
    queue: Queue<TelemetryExporter>,
}

#[async_trait]
impl AppendObserver for JobWriter {
    async fn appended(&self, core: &Core, session_id: &SessionId, has_feedback: bool) {
        let sharing = self.policy.sharing();
        if sharing == Sharing::Disabled && has_feedback {
            tracing::info!("sharing is disabled, so the feedback stayed local");
        }
        let is_released =
            sharing == Sharing::Full || (sharing == Sharing::FeedbackOnly && has_feedback);
        if is_released && let Err(error) = self.add_job(core, session_id, sharing).await {
            // The write itself is stored, so its request must still succeed.
            tracing::warn!("cannot queue events for sharing: {error}");
        }
    }
}

impl JobWriter {
    async fn add_job(&self, core: &Core, id: &SessionId, sharing: Sharing) -> StoreResult<()> {
        let Some(session) = core.store.session(id).await? else {
            return Ok(());
        };
        let payload = if sharing == Sharing::Full {
            // Sharing may have been off before this server started.
            Release {
                since: core.started_at,
                until: session.updated_at,
                last_seq: session.last_seq,
            }
        } else {
            Release {
                since: Timestamp::EPOCH,
                until: session.updated_at,
                last_seq: session.last_feedback.unwrap_or(0),
            }
        };
        let job = Job {
            session_id: session.session_id,
            payload,
        };
        // Version 7 ids rise, so jobs are sent in the order in which they were added.
        self.queue.add(core, Uuid::now_v7().to_string(), job).await
    }
}

struct TelemetryExporter {
    policy: Arc<SharingPolicy>,
}

/// Events that have been read but not exported.
#[derive(Default)]
struct Batch {
    events: Vec<SharedEvent>,
    /// The number of the last event that was read from each session.
    last_read: HashMap<SessionId, u64>,
}

#[async_trait]
impl Channel for TelemetryExporter {
    type Payload = Release;

    const JOBS: Kind<Job<Release>> = JOBS;
    const ORDER: Order = Order::Sequential {
        max_batch_size: 200,
    };
    const ACTION: &'static str = "share events";

    fn receiver(&self) -> String {
        self.policy.endpoint().unwrap_or_default()
    }

    async fn send(&self, core: &Core, jobs: Vec<Job<Release>>) -> Result<(), SendError> {
        let mut batch = Batch::default();
        for job in jobs {
            self.read_job(core, job, &mut batch).await?;
        }
        self.export(core, &mut batch).await
    }
}

impl TelemetryExporter {
    /// Adds the job's events to `batch`, and exports the batch whenever it is full.
    async fn read_job(
        &self,
        core: &Core,
        job: Job<Release>,
        batch: &mut Batch,
    ) -> Result<(), SendError> {
        let id = job.session_id;
        let Some(session) = core.store.session(&id).await? else {
            return Ok(());
        };
        // The policy may have been narrowed since the job was added.
        let last_allowed = match self.policy.sharing() {
            Sharing::Full => session.last_seq,
            Sharing::FeedbackOnly => session.last_feedback.unwrap_or(0),
            Sharing::Disabled | Sharing::NotConfigured => return Ok(()),
        };
        let after = match batch.last_read.get(&id) {
            Some(seq) => *seq,
            None => {
                let key = records::key(id.as_str());
                core.records.get(&LAST_EXPORTED, &key).await?.unwrap_or(0)
            }
        };
        let last = job.payload.last_seq.min(last_allowed);
        let mut pages = core.events(&session, after).up_to(last);
        while let Some(page) = pages.next().await? {
            for event in page {
                if event.at > job.payload.until {
                    return Ok(());
                }
                batch.last_read.insert(id.clone(), event.seq);
                if event.at >= job.payload.since {
                    batch.events.push(SharedEvent::new(&id, event));
                }
            }
            if batch.events.len() >= EXPORT_SIZE {
                self.export(core, batch).await?;
            }
        }
        Ok(())
    }

    /// Exports and empties the batch, and stores how far each session has been exported.
    async fn export(&self, core: &Core, batch: &mut Batch) -> Result<(), SendError> {
        let Batch { events, last_read } = std::mem::take(batch);
        if !events.is_empty() {
            self.policy.export(&events).await.map_err(send_error)?;
        }
        for (id, seq) in last_read {
            let key = records::key(id.as_str());
            core.records.put(&LAST_EXPORTED, &key, seq).await?;
        }
        Ok(())
    }
}

fn send_error(error: ExportError) -> SendError {
    let throttled = error.downcast_ref::<Throttled>();
    SendError {
        reason: error.to_string(),
        retry_after: throttled.map(|throttled| throttled.delay),
    }
}
