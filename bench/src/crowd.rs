//! Measures the cost of 10,000 blocked agents and 100 open streams.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::client::Client;
use crate::report::{RUNS, median, range, row, time};
use crate::server::{Program, Server};

const AGENTS: usize = 10_000;
const STREAMS: usize = 100;
const BATCH_SIZE: usize = 100;
const IDLE_DURATION: Duration = Duration::from_secs(60);

/// The tasks of the blocked agents and of the open streams.
struct Crowd {
    agents: JoinSet<Result<()>>,
    _streams: JoinSet<()>,
}

pub async fn run(program: &Program) -> Result<()> {
    let mut floor_kb = Vec::new();
    let mut agent_kb = Vec::new();
    let mut submit = Vec::new();
    let mut reads = Vec::new();
    for _ in 0..RUNS {
        floor_kb.push(floor_kb_an_agent().await?);

        let program = program.with_new_folder()?;
        let server = program.start().await?;
        let client = &server.client;
        let before = server.memory()?;
        let mut crowd = Crowd::start(&server).await?;
        agent_kb.push(kb_an_agent(server.memory()? - before));

        let reads_before = client.metric("store_read_seconds_count").await?;
        let times = crowd.answer_a_page(client).await?;
        let reads_after = client.metric("store_read_seconds_count").await?;
        submit.push(median(&times));
        reads.push((reads_after - reads_before) / times.len() as f64);
    }
    row(
        "10,000 blocked agents, 100 streams: KB an agent",
        range(&agent_kb, 1),
        range(&floor_kb, 1),
    );
    row(
        "  from a submit to its agent, ms",
        format!("{}, {:.1} store reads", range(&submit, 2), median(&reads)),
        "none",
    );
    Ok(())
}

/// Each run takes a whole minute, since some of the server's own work comes only that often.
pub async fn run_idle(program: &Program) -> Result<()> {
    let server = program.start().await?;
    let _crowd = Crowd::start(&server).await?;
    let mut busy = Vec::new();
    for _ in 0..RUNS {
        let before = server.processor_time()?;
        sleep(IDLE_DURATION).await;
        busy.push((server.processor_time()? - before) / IDLE_DURATION.as_secs_f64() * 100.0);
    }
    row(
        "10,000 blocked agents, idle: % of a core",
        range(&busy, 2),
        "none",
    );
    Ok(())
}

fn kb_an_agent(bytes: f64) -> f64 {
    bytes / AGENTS as f64 / 1e3
}

async fn floor_kb_an_agent() -> Result<f64> {
    let program = Program::floor()?;
    let floor = program.start().await?;
    let before = floor.memory()?;
    let are_blocked = async |count| Ok(floor.open_files()? >= count);
    let _agents = start_blocked_agents(&floor, are_blocked).await?;
    Ok(kb_an_agent(floor.memory()? - before))
}

impl Crowd {
    async fn start(server: &Server) -> Result<Self> {
        let client = &server.client;
        let are_blocked = async |count| Ok(client.metric("waiters").await? >= count as f64);
        let agents = start_blocked_agents(server, are_blocked).await?;
        let mut streams = JoinSet::new();
        for _ in 0..STREAMS {
            let mut events = client.open("/api/v1/questions/events").await?;
            streams.spawn(async move { while let Ok(Some(_)) = events.chunk().await {} });
        }
        Ok(Self {
            agents,
            _streams: streams,
        })
    }

    /// Returns the time from each submit until its agent has the result.
    async fn answer_a_page(&mut self, client: &Client) -> Result<Vec<f64>> {
        let page = client.get("/api/v1/questions?status=ready").await?;
        let page: Value = serde_json::from_str(&page)?;
        let mut times = Vec::new();
        for question in page["questions"].as_array().context("no questions")? {
            let question = serde_json::from_value(question.clone())?;
            let answer = async {
                client.submit(&question).await?;
                self.agents.join_next().await.context("nobody waits")??
            };
            times.push(time(answer).await?);
        }
        Ok(times)
    }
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
