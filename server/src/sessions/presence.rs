//! Says whether a session's agent is waiting, working, idle or gone, and tells panes of changes.
//!
//! Nodes that share a store each keep a report in it of the agents that they see.

use std::time::Duration;

use ask_user_shared::{Asker, Presence};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use uuid::Uuid;

use crate::core::agents::{Signs, SignsBySession};
use crate::core::quotas::Resource;
use crate::core::records::{self, Json, Kind, Lifetime, Transfer};
use crate::core::{ApiResult, Caller, Core};
use crate::store::{SessionId, StoreResult, Timestamp};
use crate::util::clock;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// A node writes its report again after this long, even if nothing has changed.
const REPORT_INTERVAL: Duration = Duration::from_secs(10);

/// The report of a node that has stopped counts for this long.
const REPORT_LIFETIME: Duration = Duration::from_secs(30);

pub(super) const NODE_REPORT: Kind<NodeReport> = Kind::new(
    "presence",
    Lifetime::Until(|report: NodeReport| report.until),
)
.with_transfer(Transfer::Never);

#[derive(Serialize, Deserialize)]
pub(super) struct NodeReport {
    until: Timestamp,
    sessions: SignsBySession,
}

impl Json for NodeReport {}

/// `id` is a session that the caller has read, and `asker` its agent.
pub(crate) fn of(caller: &Caller, id: &SessionId, asker: &Asker) -> Presence {
    from_signs(caller.agents().signs(id), asker)
}

fn from_signs(signs: Signs, asker: &Asker) -> Presence {
    if asker.reports_presence && !signs.is_alive {
        Presence::Gone
    } else if signs.is_waiting {
        Presence::Waiting
    } else if signs.is_listening {
        Presence::Ready
    } else if signs.is_working {
        Presence::Working
    } else {
        Presence::Idle
    }
}

/// Counts the sessions' agent as running for `duration`, or until this future is dropped. Sessions
/// that do not exist, or are another agent's, are skipped.
pub(crate) async fn hold(
    caller: &Caller,
    ids: Vec<SessionId>,
    duration: Duration,
) -> ApiResult<()> {
    let _permit = caller.acquire_permit(Resource::Streams)?;
    let mut connections = Vec::new();
    for id in ids {
        if caller.find_session(&id).await?.is_some() {
            connections.push(caller.agents().connect(id));
        }
    }
    caller.sleep_or_shutdown(Some(duration)).await;
    for connection in connections {
        connection.end();
    }
    Ok(())
}

/// Starts the task that notices changes. Time alone causes some, so it looks every second.
pub(crate) fn start(core: &Core) {
    core.tasks.spawn("presence", watch(core.clone()));
}

async fn watch(core: Core) {
    let mut node = Node {
        key: records::key(&Uuid::new_v4().to_string()),
        reported: SignsBySession::new(),
        reported_at: Instant::now(),
    };
    let mut before = SignsBySession::new();
    let mut others = SignsBySession::new();
    loop {
        tokio::time::sleep(CHECK_INTERVAL).await;
        let mut now = core.agents.local_signs();
        // While the store is down, what was last read of the other nodes stays.
        if core.store.is_shared()
            && let Ok(latest) = node.exchange(&core, &now).await
        {
            core.agents.set_signs_on_other_nodes(latest.clone());
            others = latest;
        }
        merge(&mut now, &others);
        let ended = before.keys().filter(|id| !now.contains_key(*id));
        let changed = now.keys().filter(|id| before.get(*id) != now.get(*id));
        for id in ended.chain(changed) {
            // This fails only if no pane listens.
            let _ = core.agents.changes.send(id.clone());
        }
        before = now;
    }
}

fn merge(all: &mut SignsBySession, more: &SignsBySession) {
    for (id, signs) in more {
        let known = all.entry(id.clone()).or_default();
        *known = known.or(*signs);
    }
}

/// This process, as one of several that share a store.
struct Node {
    key: String,
    reported: SignsBySession,
    reported_at: Instant,
}

impl Node {
    /// Stores this node's report if it is due, and returns what the other nodes report.
    async fn exchange(&mut self, core: &Core, own: &SignsBySession) -> StoreResult<SignsBySession> {
        let is_ageing = !own.is_empty() && self.reported_at.elapsed() > REPORT_INTERVAL;
        if *own != self.reported || is_ageing {
            let report = NodeReport {
                until: clock::now().plus(REPORT_LIFETIME),
                sessions: own.clone(),
            };
            core.records.put(&NODE_REPORT, &self.key, report).await?;
            self.reported = own.clone();
            self.reported_at = Instant::now();
        }
        let mut others = SignsBySession::new();
        for key in core.records.keys(&NODE_REPORT).await? {
            if key != self.key
                && let Some(report) = core.records.get(&NODE_REPORT, &key).await?
                && report.until > clock::now()
            {
                merge(&mut others, &report.sessions);
            }
        }
        Ok(others)
    }
}
