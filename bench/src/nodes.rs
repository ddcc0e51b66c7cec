//! Two nodes on PostgreSQL, with the agent on one and the person on the other.

use anyhow::Result;

use crate::cycles::{latencies, throughput};
use crate::report::{row, spread, time};
use crate::server::Program;

pub async fn run(binary: &str, database: &str) -> Result<()> {
    let programs = [
        Program::ask_user(binary)?.with_store(database),
        Program::ask_user(binary)?.with_store(database),
        Program::floor()?,
    ];
    let first = programs[0].start().await?;
    let second = programs[1].start().await?;
    let floor = programs[2].start().await?;
    let agent = &first.client;
    let person = &second.client;
    let floor_client = &floor.client;

    let mut real = Vec::new();
    let mut floor_times = Vec::new();
    for _ in 0..5 {
        real.extend(latencies(agent, person).await?);
        floor_times.extend(latencies(floor_client, floor_client).await?);
    }
    row(
        "PostgreSQL: median cycle across two nodes",
        spread(&real),
        format!("{}, without syncs", spread(&floor_times)),
    );

    let mut submit_times = Vec::new();
    for _ in 0..500 {
        let question = person.read(&agent.ask(None).await?.question_id).await?;
        let client = agent.clone();
        let id = question.question_id.clone();
        let waiter = tokio::spawn(async move { client.result(&id).await });
        while agent.metric("waiters").await? == 0.0 {}
        submit_times.push(time(async { person.submit(&question).await.and(waiter.await?) }).await?);
    }
    row(
        "PostgreSQL: a submit to its agent, across nodes",
        spread(&submit_times),
        "none",
    );

    let used = || Ok::<_, anyhow::Error>(first.processor_time()? + second.processor_time()?);
    let before = used()?;
    let started_at = std::time::Instant::now();
    let rate = throughput(agent, person).await?;
    let busy = (used()? - before) / started_at.elapsed().as_secs_f64();
    row(
        "PostgreSQL: cycles a second, 64 sessions",
        format!("{rate:.0}, with the nodes on {busy:.2} cores"),
        format!("{:.0}", throughput(floor_client, floor_client).await?),
    );
    Ok(())
}
