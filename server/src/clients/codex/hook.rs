//! Follows every thread of Codex's daemon, as a second client beside its terminal.
//!
//! Codex starts one `ask-user mcp` for each thread. One of them does this work, and another takes
//! over when that one ends.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};

use tokio::time::sleep;

use super::thread::Thread;
use super::{PRODUCT, daemon, user_file};
use crate::clients::config_file::Entry;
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

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

async fn run(relay: &Relay) -> RelayResult<HookExit> {
    tokio::select! {
        failure = relay_when_free(relay) => failure?,
        () = entry_changed() => {}
        () = relay.stop.cancelled() => {}
    }
    Ok(HookExit::Quietly)
}

async fn relay_when_free(relay: &Relay) -> RelayResult<()> {
    loop {
        if let Some(_lock) = daemon::try_lock()? {
            follow_daemon(relay).await?;
        }
        sleep(CHECK_INTERVAL).await;
    }
}

/// The daemon keeps this process long after its terminal has closed. So without this, a choice made
/// with `init` would not hold even once the user has restarted Codex.
async fn entry_changed() {
    let options = || {
        let text = std::fs::read_to_string(user_file().ok()?).ok()?;
        Entry::of(&PRODUCT.setup)
            .options_in(&text, PRODUCT.setup.syntax)
            .ok()?
    };
    let at_start = options();
    // One odd reading may be of a file that is just being written.
    let mut differing_reads = 0;
    while differing_reads < 2 {
        sleep(CHECK_INTERVAL).await;
        differing_reads = if options() == at_start {
            0
        } else {
            differing_reads + 1
        };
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
