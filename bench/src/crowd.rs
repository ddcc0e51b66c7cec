//! Measures the cost of 10,000 blocked agents and 100 open streams.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::report::{row, spread, time};
use crate::server::{Program, Server};

const AGENTS: usize = 10_000;
const STREAMS: usize = 100;
const BATCH_SIZE: usize = 100;
const IDLE_DURATION: Duration = Duration::from_secs(60);

pub async fn run(program: &Program) -> Result<()> {
    let floor_program = Program::floor()?;
    let server = program.start().await?;
    let floor = floor_program.start().await?;
    let client = &server.client;
    let before = server.memory()?;
    let floor_before = floor.memory()?;

    let crowd =
        start_blocked_agents(&floor, async |count| Ok(floor.open_files()? >= count)).await?;
    let floor_kb = (floor.memory()? - floor_before) / AGENTS as f64 / 1e3;
    drop((crowd, floor));

    let mut crowd = start_blocked_agents(&server, async |count| {
        Ok(client.metric("waiters").await? >= count as f64)
    })
    .await?;
    let mut streams = JoinSet::new();
    for _ in 0..STREAMS {
        let mut events = client.open("/api/v1/questions/events").await?;
        streams.spawn(async move { while let Ok(Some(_)) = events.chunk().await {} });
    }
    let agent_kb = (server.memory()? - before) / AGENTS as f64 / 1e3;
    row(
        "10,000 blocked agents and 100 streams",
        format!("{agent_kb:.1} KB an agent"),
        format!("{floor_kb:.1} KB"),
    );

    let busy_before = server.processor_time()?;
    sleep(IDLE_DURATION).await;
    let busy = (server.processor_time()? - busy_before) / IDLE_DURATION.as_secs_f64() * 100.0;
    row(
        "  idle for a minute",
        format!("{busy:.2} % of a core"),
        "none",
    );

    let page: Value = serde_json::from_str(&client.get("/api/v1/questions?status=ready").await?)?;
    let reads_before = client.metric("store_read_seconds_count").await?;
    let mut times = Vec::new();
    for question in page["questions"].as_array().context("no questions")? {
        let question = serde_json::from_value(question.clone())?;
        times.push(
            time(async {
                client.submit(&question).await?;
                crowd.join_next().await.context("nobody waits")??
            })
            .await?,
        );
    }
    let reads =
        (client.metric("store_read_seconds_count").await? - reads_before) / times.len() as f64;
    row(
        "  from a submit to its agent",
        format!("{}, {reads:.1} store reads", spread(&times)),
        "none",
    );
    Ok(())
}

/// Starts the agents in batches. `are_blocked` says whether the server holds that many calls yet.
async fn start_blocked_agents(
    server: &Server,
    are_blocked: impl AsyncFn(usize) -> Result<bool>,
) -> Result<JoinSet<Result<()>>> {
    let mut crowd = JoinSet::new();
    while crowd.len() < AGENTS {
        for client in std::iter::repeat_n(server.client.clone(), BATCH_SIZE) {
            crowd.spawn(async move { client.ask_and_block().await.map(drop) });
        }
        while !are_blocked(crowd.len()).await? {
            if let Some(ended) = crowd.try_join_next() {
                bail!("an agent did not block: {ended:?}");
            }
            sleep(Duration::from_millis(1)).await;
        }
    }
    Ok(crowd)
}
