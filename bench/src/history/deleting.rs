//! Measures how long writes wait while history is deleted.

use std::cell::Cell;
use std::fs::{self, File};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};

use super::journal::History;
use crate::client::Client;
use crate::report::{RUNS, median, percentile, row, time};

/// Each prune deletes this fraction of the history that there was at first.
const PRUNED_DIVISOR: usize = 20;

pub async fn run(client: &Client, history: &History) -> Result<()> {
    let mut copies = Vec::new();
    for _ in 0..RUNS {
        copies.push(time(async { copy_journal(history) }).await?);
    }
    let copy = format!("{:.0} ms, a synced copy of the journal", median(&copies));

    let delete = async |run| {
        let session = history.session_id(history.questions / 2 + run);
        client.delete_session(&session).await
    };
    measure(client, "Deleting one session", &copy, delete).await?;

    let count = history.questions / PRUNED_DIVISOR;
    let prune = async |run| {
        let age = SystemTime::now().duration_since(history.asked_at((run + 1) * count))?;
        let deleted = client.prune(age).await?;
        ensure!(deleted.abs_diff(count as u64) <= 1, "{deleted} were pruned");
        Ok(())
    };
    measure(client, &format!("Pruning {count} sessions"), &copy, prune).await
}

/// A cycle has three writes, so no write waited for longer than the longest cycle.
async fn measure(
    client: &Client,
    figure: &str,
    floor: &str,
    work: impl AsyncFn(usize) -> Result<()>,
) -> Result<()> {
    let mut durations = Vec::new();
    let mut longest = Vec::new();
    let mut longest_when_idle = Vec::new();
    for run in 0..RUNS {
        let started_at = Instant::now();
        longest.push(longest_cycle_during(client, work(run)).await?);
        let duration = started_at.elapsed();
        durations.push(duration.as_secs_f64() * 1e3);
        longest_when_idle.push(longest_cycle_during(client, sleep(duration)).await?);
    }
    let describe = |times: &[f64]| {
        let worst = percentile(0.99, times);
        format!("{:.1} ms (worst run {worst:.1})", median(times))
    };
    row(figure, format!("{:.0} ms", median(&durations)), floor);
    row(
        "  The longest cycle meanwhile",
        describe(&longest),
        format!(
            "{}, in as long with no deletion",
            describe(&longest_when_idle)
        ),
    );
    Ok(())
}

/// Runs one cycle after another until `work` has ended.
async fn longest_cycle_during(
    client: &Client,
    work: impl Future<Output = Result<()>>,
) -> Result<f64> {
    let is_done = Cell::new(false);
    let work = async {
        let result = work.await;
        is_done.set(true);
        result
    };
    let cycles = async {
        let mut longest: f64 = 0.0;
        while !is_done.get() {
            longest = longest.max(time(client.cycle(client, Some(1))).await?);
        }
        Ok(longest)
    };
    let ((), longest) = tokio::try_join!(work, cycles)?;
    Ok(longest)
}

async fn sleep(duration: Duration) -> Result<()> {
    tokio::time::sleep(duration).await;
    Ok(())
}

fn copy_journal(history: &History) -> Result<()> {
    let copy = history.data_folder.with_file_name("copy");
    fs::copy(history.journal(), &copy)?;
    File::open(&copy)?.sync_all()?;
    Ok(fs::remove_file(copy)?)
}
