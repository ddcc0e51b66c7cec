//! How long a hook that waits for nobody holds its agent up.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::report::{row, spread, time};
use crate::server::Program;

const RUNS: usize = 200;

/// Each of these takes the hook's whole time limit.
const RUNS_WHEN_BROKEN: usize = 5;

pub async fn run(binary: &str) -> Result<()> {
    let program = Program::user_inbox(binary)?;
    let server = program.start().await?;
    let events = [
        (
            "a turn's end",
            json!({"hook_event_name": "Stop", "last_assistant_message": "Done."}),
        ),
        (
            "a turn's start",
            json!({"hook_event_name": "UserPromptSubmit"}),
        ),
        (
            "a tool that has run",
            json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}),
        ),
    ];
    let mut floor = Vec::new();
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..RUNS {
        floor.push(time(async { finish(program.command(&["--version"]), "").map(drop) }).await?);
        for ((_, event), times) in events.iter().zip(&mut times) {
            times.push(time(async { hook(&program, event, true) }).await?);
        }
    }
    for ((name, _), times) in events.iter().zip(&times) {
        row(&format!("A hook for {name}"), spread(times), spread(&floor));
    }

    server.freeze()?;
    let mut slowest: f64 = 0.0;
    for _ in 0..RUNS_WHEN_BROKEN {
        for (_, event) in &events {
            slowest = slowest.max(time(async { hook(&program, event, false) }).await?);
        }
    }
    row(
        "The slowest of those, with a frozen server",
        format!("{slowest:.0} ms"),
        "none",
    );
    Ok(())
}

fn hook(program: &Program, event: &Value, should_work: bool) -> Result<()> {
    let mut payload = event.clone();
    payload["session_id"] = "benchmark".into();
    payload["cwd"] = json!(program.folder.path());
    let complaint = finish(
        program.command(&["hook", "claude-code"]),
        &payload.to_string(),
    )?;
    ensure!(
        complaint.is_empty() == should_work,
        "the hook said {complaint:?}"
    );
    Ok(())
}

/// Runs the command with this input, and returns its standard error.
fn finish(mut command: Command, input: &str) -> Result<String> {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn()?;
    child
        .stdin
        .take()
        .context("no input")?
        .write_all(input.as_bytes())?;
    Ok(String::from_utf8(child.wait_with_output()?.stderr)?)
}
