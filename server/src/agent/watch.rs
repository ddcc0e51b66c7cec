//! Compares a review's files with how they were when it was asked for: from time to time while the
//! person reads, and once more when a change set gets its verdict.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ask_user_shared::QuestionId;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::Transport;
use super::workspace::Workspace;
use crate::reviews::stale::{Baseline, StaleReport};
use crate::tools::CallOptions;
use crate::util::blocking;

/// The time between two checks grows from the first of these to the second while nothing changes.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
const MAX_INTERVAL: Duration = Duration::from_secs(30);

/// The pause after a check is at least this many times as long as the check took.
const REST_FACTOR: u32 = 10;

/// The questions that this process watches, so that a repeated call starts no second watch.
static WATCHED: LazyLock<Mutex<HashSet<QuestionId>>> = LazyLock::new(Mutex::default);

struct Watching(QuestionId);

impl Drop for Watching {
    fn drop(&mut self) {
        WATCHED.lock().remove(&self.0);
    }
}

/// Reports each change until the review ends. Returns soon if the question is no review of these
/// files. This is only a courtesy to the person: the write, and the verdict's own check, rely on
/// nothing here.
pub(crate) async fn watch<T: Transport>(transport: T, id: QuestionId, options: CallOptions) {
    let Some(workspace) = transport.workspace() else {
        return;
    };
    if !WATCHED.lock().insert(id.clone()) {
        return;
    }
    let _watching = Watching(id.clone());
    sleep(MIN_INTERVAL).await;
    let baseline = match transport.baseline(&id, &options).await {
        Ok(Baseline::None) | Err(_) => return,
        Ok(baseline) => baseline,
    };
    let mut reported = None;
    let mut changed_at = Instant::now();
    let mut reported_at = Instant::now();
    loop {
        let started_at = Instant::now();
        let paths = match stale_paths(&workspace, baseline.clone()).await {
            Ok(paths) => paths,
            Err(_) => reported.clone().unwrap_or_default(),
        };
        let rest = started_at.elapsed() * REST_FACTOR;
        let has_changed = reported.as_ref() != Some(&paths);
        if has_changed {
            changed_at = Instant::now();
        }
        // An unchanged report is sent now and then, to learn whether the review has ended.
        if has_changed || reported_at.elapsed() >= MAX_INTERVAL {
            let report = StaleReport {
                paths: paths.clone(),
            };
            match transport.report_stale(&id, report, &options).await {
                Ok(receipt) if receipt.is_pending => reported = Some(paths),
                Err(error) if T::is_outage(&error) => {}
                _ => return,
            }
            reported_at = Instant::now();
        }
        let interval = (changed_at.elapsed() / 10).clamp(MIN_INTERVAL, MAX_INTERVAL);
        sleep(interval.max(rest)).await;
    }
}

/// The paths that differ from `baseline` now. The error says why that is not known.
pub(super) async fn stale_paths(
    workspace: &Arc<Workspace>,
    baseline: Baseline,
) -> Result<Vec<String>, String> {
    let workspace = workspace.clone();
    let compared = blocking::run(move || compare(&workspace, baseline)).await;
    compared.map_err(|error| error.message)?
}

fn compare(workspace: &Workspace, baseline: Baseline) -> Result<Vec<String>, String> {
    match baseline {
        Baseline::None => Err("The review was asked for in another workspace.".into()),
        Baseline::File {
            path,
            hash,
            proposed_hash,
        } => {
            // The path comes from the server, so it gets the same checks as one from the agent.
            let file = workspace.existing(&workspace.resolve(&path)?);
            let now = file
                .map_err(|error| error.to_string())?
                .map(|file| file.hash);
            let is_stale = now != hash && now != Some(proposed_hash);
            Ok(Vec::from_iter(is_stale.then_some(path)))
        }
        Baseline::Changes {
            base_commit,
            is_staged,
            fingerprints: before,
        } => {
            let now = workspace.fingerprint_changes(&base_commit, is_staged);
            let now = now.map_err(|error| error.to_string())?;
            let mut paths: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
            paths.retain(|path| before.get(*path) != now.get(*path));
            Ok(paths.into_iter().cloned().collect())
        }
    }
}
