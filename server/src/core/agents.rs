//! Tracks the signs of life of each session's agent: its calls, its waits and its connection.
//!
//! This is kept in memory. After a restart the agents that still run connect again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;
use tokio::time::Instant;

use crate::store::SessionId;

/// A process that has just had a reply sends its next request within this time, if it has one.
const NEXT_REQUEST_WITHIN: Duration = Duration::from_secs(5);

/// A model that was told "pending" calls again within this time.
const NEXT_WAIT_WITHIN: Duration = Duration::from_secs(30);

/// An agent counts as working for this long after a call.
const WORKING_FOR: Duration = Duration::from_secs(300);

/// An agent whose turn has started counts as working for this long, unless the turn ends sooner.
const TURN_LASTS: Duration = Duration::from_secs(3_600);

/// Beyond this many sessions, a call that does not wait is not tracked.
const MAX_SESSIONS: usize = 10_000;

/// A pane that falls further behind than this reads everything again.
const MAX_QUEUED_CHANGES: usize = 256;

/// What is known of one agent at one moment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Signs {
    pub is_alive: bool,
    pub is_waiting: bool,
    pub is_working: bool,
    /// Whether a process waits to wake it.
    #[serde(default)]
    pub is_listening: bool,
}

impl Signs {
    /// What two nodes know of one agent, taken together.
    pub fn or(self, other: Self) -> Self {
        Self {
            is_alive: self.is_alive || other.is_alive,
            is_waiting: self.is_waiting || other.is_waiting,
            is_working: self.is_working || other.is_working,
            is_listening: self.is_listening || other.is_listening,
        }
    }
}

pub(crate) type SignsBySession = HashMap<SessionId, Signs>;

#[derive(Default)]
struct Activity {
    waits: usize,
    connections: usize,
    listeners: usize,
    turn_until: Option<Instant>,
    waking_until: Option<Instant>,
    alive_until: Option<Instant>,
    waiting_until: Option<Instant>,
    working_until: Option<Instant>,
    /// What this agent has been told that others left behind.
    told: HashSet<String>,
}

impl Activity {
    fn signs(&self, now: Instant) -> Signs {
        let holds = |until: Option<Instant>| until.is_some_and(|until| until > now);
        let is_in_turn = holds(self.turn_until);
        Signs {
            is_alive: self.waits + self.connections + self.listeners > 0
                || holds(self.alive_until)
                || is_in_turn
                || holds(self.waking_until),
            is_waiting: self.waits > 0 || holds(self.waiting_until),
            is_working: is_in_turn || holds(self.working_until),
            is_listening: (self.listeners > 0 || holds(self.waking_until)) && !is_in_turn,
        }
    }
}

pub(crate) struct Agents {
    local: Mutex<HashMap<SessionId, Activity>>,
    on_other_nodes: Mutex<SignsBySession>,
    /// Gets each session whose signs have changed.
    pub changes: broadcast::Sender<SessionId>,
}

impl Default for Agents {
    fn default() -> Self {
        Self {
            local: Mutex::default(),
            on_other_nodes: Mutex::default(),
            changes: broadcast::Sender::new(MAX_QUEUED_CHANGES),
        }
    }
}

impl Agents {
    pub fn signs(&self, id: &SessionId) -> Signs {
        let local = self
            .local
            .lock()
            .get(id)
            .map(|activity| activity.signs(Instant::now()));
        let remote = self.on_other_nodes.lock().get(id).copied();
        local.unwrap_or_default().or(remote.unwrap_or_default())
    }

    /// The signs that this node sees. Sessions that show none are forgotten.
    pub fn local_signs(&self) -> SignsBySession {
        let now = Instant::now();
        let mut signs = SignsBySession::new();
        self.local.lock().retain(|id, activity| {
            let current = activity.signs(now);
            let shows_any = current != Signs::default();
            if shows_any {
                signs.insert(id.clone(), current);
            }
            shows_any
        });
        signs
    }

    pub fn set_signs_on_other_nodes(&self, signs: SignsBySession) {
        *self.on_other_nodes.lock() = signs;
    }

    /// Records that a call has returned. `will_wait` is whether its result says to call again.
    pub fn note_call(&self, id: &SessionId, will_wait: bool) {
        let mut local = self.local.lock();
        if local.len() >= MAX_SESSIONS && !local.contains_key(id) {
            return;
        }
        let now = Instant::now();
        let activity = local.entry(id.clone()).or_default();
        activity.alive_until = Some(now + NEXT_REQUEST_WITHIN);
        activity.waiting_until = will_wait.then_some(now + NEXT_WAIT_WITHIN);
        activity.working_until = Some(now + WORKING_FOR);
    }

    /// Records that the agent's program has started a turn.
    pub fn note_turn_start(&self, id: &SessionId) {
        let mut local = self.local.lock();
        if local.len() < MAX_SESSIONS || local.contains_key(id) {
            local.entry(id.clone()).or_default().turn_until = Some(Instant::now() + TURN_LASTS);
        }
    }

    /// Records that the agent has stopped. `will_listen` is whether its program is about to wait
    /// for something to wake it with.
    pub fn note_turn_end(&self, id: &SessionId, will_listen: bool) {
        let mut local = self.local.lock();
        let activity = local.entry(id.clone()).or_default();
        activity.turn_until = None;
        activity.waking_until = None;
        activity.working_until = None;
        activity.waiting_until = None;
        activity.alive_until = will_listen.then(|| Instant::now() + NEXT_REQUEST_WITHIN);
    }

    /// Records that the agent's program has been given a wake. It may hold that back for long, such
    /// as while one of its menus is open.
    pub fn note_wake(&self, id: &SessionId) {
        self.local
            .lock()
            .entry(id.clone())
            .or_default()
            .waking_until = Some(Instant::now() + TURN_LASTS);
    }

    /// Counts the agent as one that can be woken, until the guard is dropped.
    pub fn listen(self: &Arc<Self>, id: &SessionId) -> ListenGuard {
        self.local.lock().entry(id.clone()).or_default().listeners += 1;
        ListenGuard {
            agents: self.clone(),
            id: id.clone(),
        }
    }

    /// Returns true only the first time that the session's agent is told of `subject`.
    pub fn tell_once(&self, id: &SessionId, subject: String) -> bool {
        self.local
            .lock()
            .entry(id.clone())
            .or_default()
            .told
            .insert(subject)
    }

    /// Counts the agent as waiting until the guard is dropped.
    pub fn start_wait(self: &Arc<Self>, id: &SessionId) -> WaitGuard {
        self.local.lock().entry(id.clone()).or_default().waits += 1;
        WaitGuard {
            agents: self.clone(),
            id: id.clone(),
        }
    }

    /// Counts the agent's process as running until the connection is dropped.
    pub fn connect(self: &Arc<Self>, id: SessionId) -> Connection {
        self.local.lock().entry(id.clone()).or_default().connections += 1;
        Connection {
            agents: self.clone(),
            id,
            will_return: false,
        }
    }
}

pub(crate) struct WaitGuard {
    agents: Arc<Agents>,
    id: SessionId,
}

impl Drop for WaitGuard {
    fn drop(&mut self) {
        if let Some(activity) = self.agents.local.lock().get_mut(&self.id) {
            activity.waits -= 1;
        }
    }
}

pub(crate) struct ListenGuard {
    agents: Arc<Agents>,
    id: SessionId,
}

impl Drop for ListenGuard {
    fn drop(&mut self) {
        if let Some(activity) = self.agents.local.lock().get_mut(&self.id) {
            activity.listeners -= 1;
            activity.alive_until = Some(Instant::now() + NEXT_REQUEST_WITHIN);
        }
    }
}

pub(crate) struct Connection {
    agents: Arc<Agents>,
    id: SessionId,
    will_return: bool,
}

impl Connection {
    /// Ends it from the server's side, so the process is expected to connect again. A connection
    /// that is only dropped was closed by the process.
    pub fn end(mut self) {
        self.will_return = true;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(activity) = self.agents.local.lock().get_mut(&self.id) {
            activity.connections -= 1;
            activity.alive_until = self
                .will_return
                .then(|| Instant::now() + NEXT_REQUEST_WITHIN);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session() -> SessionId {
        "one".parse().unwrap()
    }

    fn signs_after(agents: &Agents, time: Duration) -> Signs {
        agents.local.lock()[&session()].signs(Instant::now() + time)
    }

    #[test]
    fn a_closed_connection_ends_life_at_once() {
        let agents = Arc::new(Agents::default());
        let connection = agents.connect(session());
        agents.note_call(&session(), true);
        drop(connection);
        assert!(!agents.signs(&session()).is_alive);
    }

    #[test]
    fn a_connection_that_the_server_ends_leaves_time_for_the_next() {
        let agents = Arc::new(Agents::default());
        agents.connect(session()).end();
        assert!(agents.signs(&session()).is_alive);
        assert!(!signs_after(&agents, NEXT_REQUEST_WITHIN).is_alive);
    }

    #[test]
    fn an_agent_that_stops_calling_waits_then_works_then_idles() {
        let agents = Arc::new(Agents::default());
        let _connection = agents.connect(session());
        agents.note_call(&session(), true);
        assert!(agents.signs(&session()).is_waiting);
        let later = signs_after(&agents, NEXT_WAIT_WITHIN);
        assert!(later.is_working && !later.is_waiting);
        let last = signs_after(&agents, WORKING_FOR);
        assert!(last.is_alive && !last.is_working);
    }
}
