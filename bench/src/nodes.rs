//! Two nodes on PostgreSQL, with the agent on one and the person on the other.

use anyhow::Result;

use crate::client::Client;
use crate::cycles::{latencies, throughput, throughput_and_cores};
use crate::report::{RUNS, median, range, ratios, row, time};
use crate::server::Program;

const SUBMITS: usize = 100;

/// One binary with a database of its own. Each list has one figure for each run.
pub struct Cluster {
    programs: [Program; 2],
    cycle: Vec<f64>,
    submit: Vec<f64>,
    rate: Vec<f64>,
    cores: Vec<f64>,
}

/// With a `release`, the two take turns, so that a change in the machine's speed affects both.
pub async fn run(mut current: Cluster, mut release: Option<Cluster>) -> Result<()> {
    let floor_program = Program::floor()?;
    let floor = floor_program.start().await?;
    let mut floor_cycle = Vec::new();
    let mut floor_rate = Vec::new();
    for _ in 0..RUNS {
        current.run_once().await?;
        if let Some(release) = &mut release {
            release.run_once().await?;
        }
        floor_cycle.push(median(&latencies(&floor.client, &floor.client).await?));
        floor_rate.push(throughput(&floor.client, &floor.client).await?);
    }
    current.print("PostgreSQL", &floor_cycle, &floor_rate);
    if let Some(release) = release {
        release.print("The release", &floor_cycle, &floor_rate);
        row(
            "PostgreSQL: times the release's rate",
            range(&ratios(&current.rate, &release.rate), 2),
            "1",
        );
    }
    Ok(())
}

impl Cluster {
    pub fn new(binary: &str, database: &str) -> Result<Self> {
        Ok(Self {
            programs: [
                Program::ask_user(binary)?.with_store(database),
                Program::ask_user(binary)?.with_store(database),
            ],
            cycle: Vec::new(),
            submit: Vec::new(),
            rate: Vec::new(),
            cores: Vec::new(),
        })
    }

    async fn run_once(&mut self) -> Result<()> {
        let nodes = [
            self.programs[0].start().await?,
            self.programs[1].start().await?,
        ];
        let agent = &nodes[0].client;
        let person = &nodes[1].client;
        self.cycle.push(median(&latencies(agent, person).await?));
        self.submit.push(median(&submits(agent, person).await?));
        let (rate, cores) = throughput_and_cores(&nodes).await?;
        self.rate.push(rate);
        self.cores.push(cores);
        Ok(())
    }

    fn print(&self, name: &str, floor_cycle: &[f64], floor_rate: &[f64]) {
        row(
            &format!("{name}: a cycle across two nodes, ms"),
            range(&self.cycle, 2),
            format!("{}, without syncs", range(floor_cycle, 2)),
        );
        row(
            &format!("{name}: from a submit to its agent, ms"),
            range(&self.submit, 2),
            "none",
        );
        row(
            &format!("{name}: cycles a second, 64 sessions"),
            format!(
                "{}, the nodes on {:.2} cores",
                range(&self.rate, 0),
                median(&self.cores)
            ),
            range(floor_rate, 0),
        );
    }
}

/// The times from a submit until the agent that waits for it has its result.
async fn submits(agent: &Client, person: &Client) -> Result<Vec<f64>> {
    let mut times = Vec::new();
    for _ in 0..SUBMITS {
        let question = person.read(&agent.ask(None).await?.question_id).await?;
        let client = agent.clone();
        let id = question.question_id.clone();
        let waiter = tokio::spawn(async move { client.result(&id).await });
        while agent.metric("waiters").await? == 0.0 && !waiter.is_finished() {}
        times.push(time(async { person.submit(&question).await.and(waiter.await?) }).await?);
    }
    Ok(times)
}
