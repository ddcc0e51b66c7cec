//! How long a cycle takes, and how many fit in a second.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::client::Client;
use crate::floor::three_synced_appends;
use crate::report::{median, row, spread, time};
use crate::server::Program;

pub const SESSIONS: usize = 64;
/// The two sides of a comparison alternate for this many rounds, so that a change in the machine's
/// speed affects both.
pub const ROUNDS: usize = 30;
const CYCLES_PER_ROUND: usize = 100;
const LOAD_DURATION: Duration = Duration::from_secs(10);

pub async fn run(program: &Program) -> Result<()> {
    let floor_program = Program::floor()?;
    let server = program.start().await?;
    let floor = floor_program.start().await?;
    let file = tempfile::tempfile_in(&floor_program.folder)?;
    let mut real = Vec::new();
    let mut requests = Vec::new();
    let mut syncs = Vec::new();
    for _ in 0..ROUNDS {
        real.extend(latencies(&server.client, &server.client).await?);
        requests.extend(latencies(&floor.client, &floor.client).await?);
        for _ in 0..CYCLES_PER_ROUND {
            syncs.push(time(async { three_synced_appends(&file) }).await?);
        }
    }
    let requests = median(&requests);
    let syncs = median(&syncs);
    row(
        "Median cycle, one session",
        format!(
            "{}, {:.2} times the floor",
            spread(&real),
            median(&real) / (requests + syncs)
        ),
        format!(
            "{:.2} ms ({requests:.2} requests, {syncs:.2} syncs)",
            requests + syncs
        ),
    );

    let busy_before = server.processor_time()?;
    let rate = throughput(&server.client, &server.client).await?;
    let floor_rate = throughput(&floor.client, &floor.client).await?;
    let busy = (server.processor_time()? - busy_before) / LOAD_DURATION.as_secs_f64();
    row(
        "Cycles a second, 64 sessions",
        format!(
            "{rate:.0}, {:.2} of the floor's, on {busy:.2} cores",
            rate / floor_rate
        ),
        format!("{floor_rate:.0}"),
    );
    Ok(())
}

pub async fn latencies(agent: &Client, person: &Client) -> Result<Vec<f64>> {
    let mut times = Vec::new();
    for _ in 0..CYCLES_PER_ROUND {
        times.push(time(agent.cycle(person, Some(0))).await?);
    }
    Ok(times)
}

pub async fn throughput(agent: &Client, person: &Client) -> Result<f64> {
    let started_at = Instant::now();
    let sessions = (0..SESSIONS).map(|session| {
        let agent = agent.clone();
        let person = person.clone();
        tokio::spawn(async move {
            let mut count = 0;
            while started_at.elapsed() < LOAD_DURATION {
                agent.cycle(&person, Some(session)).await?;
                count += 1;
            }
            Ok(count)
        })
    });
    let count: Result<u32> = try_join_all(sessions).await?.into_iter().sum();
    Ok(f64::from(count?) / started_at.elapsed().as_secs_f64())
}
