//! How long a cycle takes, and how many fit in a second.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::client::Client;
use crate::floor::three_synced_appends;
use crate::report::{RUNS, median, range, ratios, row, time};
use crate::server::{Program, Server};

pub const SESSIONS: usize = 64;
/// The two sides of a comparison alternate for this many rounds, so that a change in the machine's
/// speed affects both.
pub const ROUNDS: usize = 30;
const CYCLES_PER_ROUND: usize = 100;
const LOAD_DURATION: Duration = Duration::from_secs(4);

/// Each list has one figure for each run.
#[derive(Default)]
struct Figures {
    cycle: Vec<f64>,
    floor_cycle: Vec<f64>,
    floor_syncs: Vec<f64>,
    rate: Vec<f64>,
    cores: Vec<f64>,
    floor_rate: Vec<f64>,
}

pub async fn run(program: &Program) -> Result<()> {
    let mut figures = Figures::default();
    for _ in 0..RUNS {
        run_once(&program.with_new_folder()?, &mut figures).await?;
    }
    row(
        "A cycle, one session, ms",
        range(&figures.cycle, 2),
        format!(
            "{}, of which syncs {:.2}",
            range(&figures.floor_cycle, 2),
            median(&figures.floor_syncs)
        ),
    );
    row(
        "  times the floor",
        range(&ratios(&figures.cycle, &figures.floor_cycle), 2),
        "1",
    );
    row(
        "Cycles a second, 64 sessions",
        format!(
            "{}, on {:.2} cores",
            range(&figures.rate, 0),
            median(&figures.cores)
        ),
        range(&figures.floor_rate, 0),
    );
    row(
        "  share of the floor's",
        range(&ratios(&figures.rate, &figures.floor_rate), 2),
        "1",
    );
    Ok(())
}

async fn run_once(program: &Program, figures: &mut Figures) -> Result<()> {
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
    figures.cycle.push(median(&real));
    figures.floor_cycle.push(median(&requests) + median(&syncs));
    figures.floor_syncs.push(median(&syncs));

    let (rate, cores) = throughput_and_cores(&[server]).await?;
    figures.rate.push(rate);
    figures.cores.push(cores);
    let floor_rate = throughput(&floor.client, &floor.client).await?;
    figures.floor_rate.push(floor_rate);
    Ok(())
}

pub async fn latencies(agent: &Client, person: &Client) -> Result<Vec<f64>> {
    let mut times = Vec::new();
    for _ in 0..CYCLES_PER_ROUND {
        times.push(time(agent.cycle(person, Some(0))).await?);
    }
    Ok(times)
}

/// Cycles a second with the agents on the first node and the people on the last, and how many cores
/// the nodes use for that.
pub async fn throughput_and_cores(nodes: &[Server]) -> Result<(f64, f64)> {
    let used = || -> Result<f64> { nodes.iter().map(Server::processor_time).sum() };
    let used_before = used()?;
    let started_at = Instant::now();
    let rate = throughput(&nodes[0].client, &nodes[nodes.len() - 1].client).await?;
    let cores = (used()? - used_before) / started_at.elapsed().as_secs_f64();
    Ok((rate, cores))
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
