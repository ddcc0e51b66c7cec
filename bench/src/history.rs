//! Measures the cost of 100,000 past questions.

use std::fs;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::cycles::{ROUNDS, SESSIONS, latencies};
use crate::report::{median, row, spread, time};
use crate::server::Program;

const QUESTIONS: usize = 100_000;
/// This many questions share one session. Each of the rest has its own, which costs the most
/// memory.
const IN_LONG_SESSION: usize = 2_000;

pub async fn run(program: &Program) -> Result<()> {
    let floor_program = Program::floor()?;
    let floor_start = measure_start(&floor_program).await?;
    row("Start, empty", measure_start(program).await?, &floor_start);

    let server = program.start().await?;
    let client = &server.client;
    for _ in 0..IN_LONG_SESSION {
        client.cycle(client, Some(1)).await?;
    }
    let cycles = stream::iter(IN_LONG_SESSION..QUESTIONS).map(|_| client.cycle(client, None));
    cycles
        .buffer_unordered(SESSIONS)
        .try_collect::<()>()
        .await?;
    for _ in 0..100 {
        client.ask(None).await?;
    }
    drop(server);

    let data = program.folder.path().join(".boring/ask-user");
    let size = fs::metadata(data.join("journal.jsonl"))?.len() / 1_000_000;
    row(
        &format!("Start, 100,000 past questions ({size} MB)"),
        measure_start(program).await?,
        &floor_start,
    );

    let empty_program = program.with_new_folder()?;
    let full = program.start().await?;
    let empty = empty_program.start().await?;
    let floor = floor_program.start().await?;
    let mut with = Vec::new();
    let mut without = Vec::new();
    for _ in 0..ROUNDS {
        with.extend(latencies(&full.client, &full.client).await?);
        without.extend(latencies(&empty.client, &empty.client).await?);
    }
    let ratio = median(&with) / median(&without);
    row(
        "Cycle, at that history",
        format!("{}, {ratio:.2} times empty", spread(&with)),
        format!("{}, empty", spread(&without)),
    );

    for (figure, path) in [
        (
            "A page of 100 waiting questions",
            "/api/v1/questions?status=ready&view=summary",
        ),
        (
            "A page of recent sessions",
            "/api/v1/sessions?waiting=false",
        ),
        (
            "A page of 100 answered questions",
            "/api/v1/questions?status=answered&order=newest&view=summary",
        ),
        (
            "A page of a timeline of 2,000 questions",
            "/api/v1/sessions/s1",
        ),
        (
            "A search of 20,000 questions",
            "/api/v1/questions?search=nowhere",
        ),
    ] {
        let mut real = Vec::new();
        let mut floor_times = Vec::new();
        for _ in 0..ROUNDS {
            real.push(time(async { full.client.get(path).await.map(drop) }).await?);
            floor_times.push(time(async { floor.client.get(path).await.map(drop) }).await?);
        }
        row(figure, spread(&real), spread(&floor_times));
    }

    row(
        "Deleting one session",
        format!("{:.0} ms", time(full.client.delete_session(1)).await?),
        "none",
    );
    drop(full);
    drop(fs::remove_file(data.join("journal.index")));
    row(
        "Start, with the checkpoint deleted",
        format!("{} ms", program.start().await?.ready_after.as_millis()),
        &floor_start,
    );
    Ok(())
}

async fn measure_start(program: &Program) -> Result<String> {
    let mut times = Vec::new();
    let mut sizes = Vec::new();
    for _ in 0..9 {
        let server = program.start().await?;
        times.push(server.ready_after.as_secs_f64() * 1e3);
        sizes.push(server.memory()? / 1e6);
    }
    Ok(format!(
        "{:.0} ms, {:.1} MB",
        median(&times),
        median(&sizes)
    ))
}
