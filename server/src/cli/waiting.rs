//! Calls a tool and waits for its result, across restarts of the server or until Ctrl-C.

use std::io::{self, IsTerminal};
use std::time::Duration;

use ask_user_shared::QuestionId;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::args::GateArgs;
use super::exit::Exit;
use super::{interrupts, output};
use crate::agent::AgentCall;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::remote::Remote;
use crate::remote::client::Client;
use crate::remote::invite;
use crate::remote::options::ClientOptions;
use crate::tools::{Awaited, CallOptions, ToolOutcome, ToolResult, new_session_id};

/// Enough for a server that is just restarting. A wrong `--url` should fail soon.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

/// Time for a server that crashed just before a deadline to be started again.
const DEADLINE_GRACE: Duration = Duration::from_secs(5);

const WAITING: &str = "Waiting for an answer. Ctrl-C withdraws the question.";

/// Prints the final result, and returns it with the exit status that it stands for.
pub(super) async fn run_tool(
    name: &str,
    input: &Value,
    gate: &GateArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<(Exit, ToolResult), Failure> {
    // Until there is a server, a Ctrl-C has nothing to withdraw and may simply end the process.
    Client::connect(options, folders).await?;
    let interrupted = interrupts::listen(gate.lapse.is_some())?;
    let remote = Remote::new(options, folders);
    let mut call = CallOptions::default()
        .with_call_id()
        .session_id(options.session.clone().unwrap_or_else(new_session_id))
        .agent(options.agent.as_deref().unwrap_or("Command line"));
    // A session that was named may be used again by a later command.
    call.asker.reports_presence = options.session.is_none();
    call.asker.lapse_seconds = gate.lapse;
    let result = tokio::select! {
        biased;
        // Collecting a result that nobody will read would use it up.
        () = output::reader_gone() => {
            return Err(Failure::new("nothing reads the result any more. The question stays open"));
        }
        result = call_and_wait(&remote, name, input, call, &interrupted) => result?,
    };
    let to_json = if io::stdout().is_terminal() {
        serde_json::to_string_pretty
    } else {
        serde_json::to_string
    };
    let json = to_json(&result).context("cannot write the result")?;
    remote
        .print_then_confirm(std::slice::from_ref(&result), async {
            output::print_result(json)
        })
        .await?;
    if result.duplicate {
        output::print_notice(
            "An earlier run, or another caller, already got this decision. Do not act on it again.",
        );
    }
    let review = result.outcome.review();
    if review.is_some_and(|review| review.is_change_set() && !review.covers_all_changes()) {
        output::print_notice(
            "The verdict does not cover every file: some were not shown, or changed during the \
             review. The result's `text` names them.",
        );
    }
    if result.has_later_messages {
        output::print_notice(
            "The person wrote more afterwards, which may take this back. The result's `text` \
             quotes it.",
        );
    }
    let mut exit = exit_status(&result, gate);
    if exit == Exit::Success && gate.lapse.is_some() && interrupted.is_cancelled() {
        output::print_notice(
            "This command was told to stop, so the decision is not to be acted on.",
        );
        exit = Exit::Failed;
    }
    Ok((exit, result))
}

fn exit_status(result: &ToolResult, gate: &GateArgs) -> Exit {
    if result.duplicate {
        return Exit::Failed;
    }
    match &result.outcome {
        // A script cannot tell whether a later message takes the approval back.
        ToolOutcome::Approved(_) if result.has_later_messages => Exit::Failed,
        ToolOutcome::Answered { .. }
        | ToolOutcome::Approved(_)
        | ToolOutcome::Messages { .. }
        | ToolOutcome::Sent { .. } => Exit::Success,
        // A script may commit everything next, so the acceptance must cover everything.
        ToolOutcome::Accepted(review) if review.is_change_set() => {
            if review.covers_all_changes() && !result.has_later_messages {
                Exit::Success
            } else {
                Exit::Failed
            }
        }
        ToolOutcome::Accepted(review) | ToolOutcome::Accept(review) => {
            if review.written {
                Exit::Success
            } else {
                Exit::Failed
            }
        }
        ToolOutcome::Cancelled { .. } if gate.detailed_exit => Exit::Undecided,
        ToolOutcome::Rejected(_)
        | ToolOutcome::Reject(_)
        | ToolOutcome::Denied(_)
        | ToolOutcome::Cancelled { .. } => Exit::Declined,
        ToolOutcome::Pending { .. }
        | ToolOutcome::NothingOpen { .. }
        | ToolOutcome::Conflict(_)
        | ToolOutcome::Failed(_) => Exit::Failed,
    }
}

async fn call_and_wait(
    remote: &Remote,
    name: &str,
    input: &Value,
    call: CallOptions,
    interrupted: &CancellationToken,
) -> Result<ToolResult, Failure> {
    let mut first_call = call.clone().wait(Duration::ZERO);
    first_call.connect_timeout = CONNECT_TIMEOUT;
    let first = AgentCall::new(remote, first_call)
        .run(name, input.clone())
        .await?;
    let mut last = None;
    if let Some((id, url)) = first.pending()
        && matches!(first.awaited(), Some(Awaited::Answer(_)))
    {
        let session = first.session_id.as_str().escape_debug();
        output::print_notice(format_args!("Question: {url}\nSession:  {session}"));
        last = wait_for_answer(remote, id, &first, call, interrupted).await?;
    } else if first.awaited().is_some() {
        last = tokio::select! {
            last = AgentCall::new(remote, call).resume(&first) => last?,
            () = interrupted.cancelled() => None,
            () = past_deadline(&first) => {
                return Err(Failure::new("the wait is over and the server does not answer"));
            }
        };
    }
    Ok(first.followed_by(last))
}

/// Invites the person to answer, and waits with a spinner. Ctrl-C withdraws the question.
async fn wait_for_answer(
    remote: &Remote,
    id: &QuestionId,
    first: &ToolResult,
    call: CallOptions,
    interrupted: &CancellationToken,
) -> Result<Option<ToolResult>, Failure> {
    let spinner = spinner();
    let remote = remote.with_notify(move |notice| spinner.suspend(|| output::print_notice(notice)));
    let invitation = async {
        if let Ok(client) = remote.client()
            && let Some(advice) = invite::advice(&client, id).await
        {
            (remote.notify)(&advice);
        }
        std::future::pending().await
    };
    tokio::select! {
        last = AgentCall::new(&remote, call.clone()).resume(first) => Ok(last?),
        () = interrupted.cancelled() => withdraw(&remote, id, call).await.map(Some),
        () = past_deadline(first) => Err(Failure::new(format!(
            "the deadline has passed and the server does not answer, so no decision is known. \
             Once it is back, wait_for_answer with questionId \"{id}\" tells how the question ended"
        ))),
        never = invitation => never,
    }
}

/// Returns once a server that works would have ended the wait. Without a deadline, never.
async fn past_deadline(first: &ToolResult) {
    let time_left = match first.outcome {
        ToolOutcome::Pending { expires_in_ms, .. } => expires_in_ms.map(Duration::from_millis),
        ToolOutcome::Messages { wait_left, .. } => {
            wait_left.and_then(|left| Duration::try_from_secs_f64(left).ok())
        }
        _ => None,
    };
    match time_left {
        Some(time_left) => tokio::time::sleep(time_left.saturating_add(DEADLINE_GRACE)).await,
        None => std::future::pending().await,
    }
}

fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed_precise}  {wide_msg}");
    let spinner = ProgressBar::new_spinner()
        .with_message(WAITING)
        .with_finish(ProgressFinish::AndClear);
    spinner.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

async fn withdraw(
    remote: &Remote,
    id: &QuestionId,
    options: CallOptions,
) -> Result<ToolResult, Failure> {
    let call = AgentCall::new(remote, options.wait(Duration::ZERO));
    let result = match remote.withdraw(id, &call.options).await {
        Ok(result) => call.finish(result).await,
        Err(error) => Err(error),
    };
    result.map_err(|error| {
        Failure::new(format!(
            "the question could not be withdrawn and stays open: {}",
            Failure::from(error).message
        ))
    })
}
