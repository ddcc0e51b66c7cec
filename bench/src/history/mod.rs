//! Measures the cost of a long history.

mod deleting;
mod journal;

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use self::journal::{History, OLDEST_WORD};
use crate::client::Client;
use crate::cycles::{ROUNDS, latencies};
use crate::report::{RUNS, median, row, spread, time};
use crate::server::Program;

/// Of each thousand questions, this many come after the checkpoint. With a million, that is nearly
/// the most that a start can have to parse.
const AFTER_CHECKPOINT_PER_THOUSAND: usize = 15;
const CHECKPOINT_TIMEOUT: Duration = Duration::from_secs(120);

pub async fn run(program: &Program, questions: usize) -> Result<()> {
    let floor_program = Program::floor()?;
    let floor_start = measure_start(&floor_program).await?;
    row("Start, empty", measure_start(program).await?, &floor_start);

    let history = History::create(program.folder.path().join(".boring/ask-user"), questions)?;
    let checkpointed = questions - questions / 1_000 * AFTER_CHECKPOINT_PER_THOUSAND;
    history.append(0..checkpointed)?;
    let first_start = start_until_checkpoint(program, &history).await?;
    history.append(checkpointed..questions)?;

    let size = fs::metadata(history.journal())?.len() / 1_000_000;
    let read = format!(
        "{:.0} ms to read the journal",
        measure_read(&history).await?
    );
    row(
        &format!("Start, {questions} past questions ({size} MB)"),
        measure_start(program).await?,
        format!("{floor_start}, and {read}"),
    );
    row(
        "  With no checkpoint, once",
        format!("{} ms", first_start.as_millis()),
        &read,
    );

    let full = program.start().await?;
    let floor = floor_program.start().await?;
    for _ in 0..100 {
        full.client.ask(None).await?;
    }
    measure_pages(&full.client, &floor.client).await?;
    measure_searches(&full.client, &read).await?;
    measure_cycles(&full.client, program).await?;
    let memory = || full.memory().map(|bytes| format!("{:.1} MB", bytes / 1e6));
    row("Memory after all that, once", memory()?, &floor_start);
    deleting::run(&full.client, &history).await?;
    row("Memory after deleting, once", memory()?, &floor_start);
    Ok(())
}

/// Returns how long the start took. The server saves its checkpoint after that.
async fn start_until_checkpoint(program: &Program, history: &History) -> Result<Duration> {
    let server = program.start().await?;
    let deadline = Instant::now() + CHECKPOINT_TIMEOUT;
    while !history.data_folder.join("journal.index").exists() {
        ensure!(Instant::now() < deadline, "the server saved no checkpoint");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(server.ready_after)
}

async fn measure_start(program: &Program) -> Result<String> {
    let mut times = Vec::new();
    let mut sizes = Vec::new();
    for _ in 0..RUNS {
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

async fn measure_read(history: &History) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let mut file = BufReader::with_capacity(1 << 16, File::open(history.journal())?);
        let read = async {
            io::copy(&mut file, &mut io::sink())?;
            Ok(())
        };
        times.push(time(read).await?);
    }
    Ok(median(&times))
}

async fn measure_pages(client: &Client, floor: &Client) -> Result<()> {
    for (figure, path) in [
        (
            "A page of 100 waiting questions",
            "questions?status=ready&view=summary",
        ),
        ("A page of recent sessions", "sessions?waiting=false"),
        ("A page of waiting sessions", "sessions?waiting=true"),
        (
            "A page of 100 answered questions",
            "questions?status=answered&order=newest&view=summary",
        ),
        (
            "A page for a status that no question has",
            "questions?status=cancelled&order=newest&view=summary",
        ),
        ("A page of a timeline of 2,000 questions", "sessions/s0"),
    ] {
        let path = format!("/api/v1/{path}");
        let mut real = Vec::new();
        let mut floor_times = Vec::new();
        for _ in 0..ROUNDS {
            real.push(time(async { client.get(&path).await.map(drop) }).await?);
            floor_times.push(time(async { floor.get(&path).await.map(drop) }).await?);
        }
        row(figure, spread(&real), spread(&floor_times));
    }
    Ok(())
}

/// Each reply must have the text beside its path, so a search that stops early is an error.
async fn measure_searches(client: &Client, floor: &str) -> Result<()> {
    let search = |words| format!("questions?order=newest&view=summary&search={words}");
    let oldest = format!("release {OLDEST_WORD} go");
    for (figure, path, expected) in [
        (
            "Search: a word in every question",
            search("release"),
            "Where should",
        ),
        (
            "Search: a word in only the oldest",
            search(OLDEST_WORD),
            &oldest,
        ),
        (
            "Search: that word and three common ones",
            search(&format!("where+release+staging+{OLDEST_WORD}")),
            &oldest,
        ),
        ("Search: a word in none", search("nowhere"), ""),
        (
            "Search of messages: a word in none",
            "messages?search=nowhere".into(),
            "",
        ),
        (
            "The audit of the last day",
            "audit?since=1d".into(),
            "Where should",
        ),
    ] {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let request = async {
                let reply = client.get(&format!("/api/v1/{path}")).await?;
                let is_complete = match expected {
                    "" => !reply.contains("\"next\":\""),
                    _ => reply.contains(expected),
                };
                ensure!(is_complete, "{figure} did not cover all history");
                Ok(())
            };
            times.push(time(request).await?);
        }
        row(figure, format!("{:.1} ms", median(&times)), floor);
    }
    Ok(())
}

async fn measure_cycles(client: &Client, program: &Program) -> Result<()> {
    let empty_program = program.with_new_folder()?;
    let empty = empty_program.start().await?;
    let mut with = Vec::new();
    let mut without = Vec::new();
    for _ in 0..ROUNDS {
        with.extend(latencies(client, client).await?);
        without.extend(latencies(&empty.client, &empty.client).await?);
    }
    let ratio = median(&with) / median(&without);
    row(
        "Cycle, at that history",
        format!("{}, {ratio:.2} times empty", spread(&with)),
        format!("{}, empty", spread(&without)),
    );
    Ok(())
}
