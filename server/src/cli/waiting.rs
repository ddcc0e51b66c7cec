//! Calls a tool and sees its question through: across restarts of the server, or until Ctrl-C.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::args::Options;
use super::client::{Client, ClientError};
use super::discovery::{self, Found};
use super::failure::{CliResult, Exit, Failure};
use super::place::Place;
use super::{background, invite, output};
use crate::tools::new_session_id;
use crate::{ErrorCode, QuestionId, SessionId};

/// Shorter than the idle timeout of common proxies.
const SLICE: Duration = Duration::from_secs(50);
const RETRY_EVERY: Duration = Duration::from_millis(200);
const FIRST_CALL_ATTEMPTS: u32 = 5;

/// Leaves whoever killed a background server time to start their own in its place.
const RESTART_AFTER: Duration = Duration::from_secs(3);

const WAITING: &str = "Waiting for an answer. Ctrl-C withdraws the question.";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pending {
    question_id: QuestionId,
    session_id: SessionId,
    url: String,
}

fn as_pending(result: &Value) -> Option<Pending> {
    Pending::deserialize(result).ok().filter(|_| result["status"] == "pending")
}

/// Prints the final result, and returns it with the exit status that it stands for.
pub(super) async fn run_tool(
    name: &str,
    input: &Value,
    options: &Options,
    place: &Place,
) -> CliResult<(Exit, Value)> {
    let client = Client::connect(options, place).await?;
    let interrupted = on_interrupt();
    let session = options.session.clone().unwrap_or_else(new_session_id);
    let (client, mut result) = first_call(client, name, input, &session).await?;
    if let Some(pending) = as_pending(&result) {
        output::tell(format_args!("Question: {}\nSession:  {}", pending.url, pending.session_id));
        let spinner = spinner();
        let invitation = async {
            let advice = invite::advice(&client, &pending.question_id).await;
            spinner.suspend(|| advice.into_iter().for_each(output::tell));
            std::future::pending().await
        };
        result = tokio::select! {
            result = wait(&pending, options, place, &spinner) => result?,
            () = interrupted.cancelled() => withdraw(&pending, options, place).await?,
            // Collecting a result that nobody will read would use it up.
            () = output::reader_gone() => {
                return Err(Failure::new("nothing reads the result any more. The question stays open"));
            }
            never = invitation => never,
        };
    }
    output::print(if io::stdout().is_terminal() { format!("{result:#}") } else { result.to_string() })?;
    let exit = match result["status"].as_str() {
        Some("answered") => Exit::Success,
        Some("cancelled") => Exit::Declined,
        _ => Exit::Failed,
    };
    Ok((exit, result))
}

/// Listens from now on, so that a Ctrl-C during the first call still withdraws its question.
fn on_interrupt() -> CancellationToken {
    let interrupted = CancellationToken::new();
    let trigger = interrupted.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            trigger.cancel();
            // A second one is from somebody who will not wait for a server that hangs.
            if tokio::signal::ctrl_c().await.is_ok() {
                std::process::exit(Exit::Failed as i32);
            }
        }
    });
    interrupted
}

/// Repeating is safe, since the same input in the same session joins its question.
async fn first_call<'a>(
    mut client: Client<'a>,
    name: &str,
    input: &Value,
    session: &SessionId,
) -> CliResult<(Client<'a>, Value)> {
    let mut attempts = 1;
    loop {
        match client.call_tool(name, input, session, Duration::ZERO).await {
            Err(ClientError::Unreachable(_)) if attempts < FIRST_CALL_ATTEMPTS => attempts += 1,
            result => return Ok((client, result?)),
        }
        sleep(RETRY_EVERY).await;
        client = Client::connect(client.options, client.place).await?;
    }
}

fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed_precise}  {wide_msg}");
    let spinner = ProgressBar::new_spinner().with_message(WAITING).with_finish(ProgressFinish::AndClear);
    spinner.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

async fn wait(
    pending: &Pending,
    options: &Options,
    place: &Place,
    spinner: &ProgressBar,
) -> CliResult<Value> {
    let mut lost_at: Option<Instant> = None;
    loop {
        // After a loss, a call that returns at once shows that the server is back.
        let patience = if lost_at.is_some() { Duration::ZERO } else { SLICE };
        match call_about(pending, "wait_for_answer", patience, options, place).await {
            Ok(result) if as_pending(&result).is_none() => return Ok(result),
            Ok(_) if lost_at.take().is_some() => spinner.suspend(|| output::tell("The server is back.")),
            Ok(_) => {}
            Err(_) if options.url.is_none() && !place.data.exists() => {
                return Err(Failure::new(format!(
                    "{} was deleted, and the question with it",
                    place.data.display()
                )));
            }
            Err(ClientError::Unreachable(_)) => match lost_at {
                None => {
                    lost_at = Some(Instant::now());
                    let news = "The server has gone. The question is saved, and this command keeps waiting.";
                    let remedy = if options.url.is_none() { " `ask-user open` starts it again." } else { "" };
                    spinner.suspend(|| output::tell(format_args!("{news}{remedy}")));
                }
                Some(since) if since.elapsed() > RESTART_AFTER && options.url.is_none() => {
                    restart_if_crashed(options, place).await;
                    lost_at = Some(Instant::now());
                }
                Some(_) => {}
            },
            Err(error) => return Err(error.into()),
        }
        sleep(RETRY_EVERY).await;
    }
}

/// A server that was stopped, or that somebody runs by hand, is not this client's to bring back.
async fn restart_if_crashed(options: &Options, place: &Place) {
    if matches!(discovery::look(&place.data), Ok(Found::Crashed(server)) if server.background)
        && let Err(failure) = background::find_or_start(options, place).await
    {
        output::tell(failure.message);
    }
}

async fn withdraw(pending: &Pending, options: &Options, place: &Place) -> CliResult<Value> {
    let call = |tool| call_about(pending, tool, Duration::ZERO, options, place);
    let result = match call("cancel_question").await {
        // The person was quicker, and an answer always arrives.
        Err(ClientError::Refused(error)) if error.code == ErrorCode::AlreadyAnswered => {
            call("wait_for_answer").await
        }
        result => result,
    };
    result.map_err(|error| {
        Failure::new(format!(
            "the question could not be withdrawn and stays open: {}",
            Failure::from(error).message
        ))
    })
}

/// Looks the server up each time, since it may have come back on another port.
async fn call_about(
    pending: &Pending,
    tool: &str,
    patience: Duration,
    options: &Options,
    place: &Place,
) -> Result<Value, ClientError> {
    let client = Client::existing(options, place)?;
    let client = client.ok_or_else(|| ClientError::Unreachable("the server is not running".into()))?;
    client.call_tool(tool, &json!({"questionId": pending.question_id}), &pending.session_id, patience).await
}
