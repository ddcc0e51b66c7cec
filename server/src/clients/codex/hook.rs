//! Follows every thread of Codex's daemon, as a second client beside its terminal.
//!
//! Codex starts one `ask-user mcp` for each thread. One of them does this work, and another takes
//! over when that one ends.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::daemon;
use super::thread::Thread;
use crate::clients::hooks::{Hooks, Relayed};
use crate::clients::relay::peer::Peer;
use crate::clients::relay::{self, HookExit, Relay, RelayResult};

pub(super) const HOOKS: Hooks = Hooks {
    runs_in_mcp: true,
    ..Hooks::new(
        Relayed::PromptsAndWaking,
        |relay| Box::pin(run(relay)),
        |_| Ok(Vec::new()),
    )
};

const RETRY_INTERVAL: Duration = Duration::from_secs(2);

async fn run(relay: &Relay) -> RelayResult<HookExit> {
    loop {
        if let Some(_lock) = daemon::try_lock()? {
            follow_daemon(relay).await?;
        }
        let pause = tokio::time::sleep(RETRY_INTERVAL);
        if relay.stop.run_until_cancelled(pause).await.is_none() {
            return Ok(HookExit::Quietly);
        }
    }
}

/// Returns when there is no daemon, or no longer one.
async fn follow_daemon(relay: &Relay) -> RelayResult<()> {
    let Some((peer, mut events)) = daemon::connect(relay).await? else {
        return Ok(());
    };
    let loaded = peer.call("thread/loaded/list", json!({})).await?;
    let mut threads = Threads {
        relay,
        peer,
        by_id: HashMap::new(),
    };
    for id in loaded["data"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
    {
        if let Err(error) = threads.add(id).await {
            relay::log(&error);
        }
    }
    while let Some(event) = events.recv().await {
        if let Err(error) = threads.handle(event).await {
            relay::log(&error);
        }
    }
    Ok(())
}

struct Threads<'a> {
    relay: &'a Relay,
    peer: Peer,
    by_id: HashMap<String, Thread>,
}

impl Threads<'_> {
    async fn add(&mut self, id: &str) -> RelayResult<()> {
        if let Some(thread) = Thread::open(id, &self.peer, self.relay).await? {
            self.by_id.insert(id.into(), thread);
        }
        Ok(())
    }

    async fn handle(&mut self, event: Value) -> RelayResult<()> {
        let params = &event["params"];
        let (Some(method), Some(id)) = (event["method"].as_str(), params["threadId"].as_str())
        else {
            return Ok(());
        };
        if method == "thread/closed" || params["status"]["type"] == "notLoaded" {
            self.by_id.remove(id);
            return Ok(());
        }
        if method == "thread/status/changed" && !self.by_id.contains_key(id) {
            self.add(id).await?;
        }
        match self.by_id.get_mut(id) {
            Some(thread) => thread.handle(method, &event).await,
            None => Ok(()),
        }
    }
}
