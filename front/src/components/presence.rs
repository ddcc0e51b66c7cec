//! What an agent is doing now, and how to resume one that has exited.

use ask_user_shared::{Asker, Presence, QuestionId, SessionSummary};

use crate::markup::prelude::*;
use crate::words::{self, printable};

/// The name that the command line asks under, unless it is given another.
const COMMAND_LINE: &str = "Command line";

pub(super) fn badge(presence: Signal<Option<Presence>>) -> AnyView {
    let word = move || match presence.get() {
        Some(Presence::Waiting) => "waiting",
        Some(Presence::Working) => "working",
        Some(Presence::Idle | Presence::Ready) => "idle",
        Some(Presence::Gone) => "gone",
        _ => "",
    };
    view! { <span class="presence" data-presence=word>{word}</span> }
}

/// Whether a message reaches an agent that has stopped. Empty while that is no concern.
pub(super) fn waking(session: &SessionSummary) -> String {
    let agent = words::agent(&session.asker);
    let has_stopped = session
        .notice
        .as_ref()
        .is_some_and(|notice| notice.ends_turn);
    match session.presence {
        Some(Presence::Ready) => "It has stopped. Your message wakes it.".into(),
        Some(Presence::Idle) if has_stopped => {
            format!("{agent} cannot be woken from here. Reply in its own window.")
        }
        Some(Presence::Working) if has_stopped => "Your message waits until its turn ends.".into(),
        _ => String::new(),
    }
}

/// For the page of a session whose agent has exited. A command always ends once it has its answer,
/// so that is no warning.
pub(super) fn gone_from_session(asker: &Asker) -> AnyView {
    if !is_command_line(asker) {
        return gone_notice(asker, "What you write is kept for the next one.", None);
    }
    let folder = folder(asker);
    let text =
        format!("The command has ended. What you write is kept for the next agent in {folder}.");
    view! { <p class="session__none">{text}</p> }
}

/// Says that the agent has exited. `question` is the result that waits for it, if that is one.
pub(super) fn gone_notice(
    asker: &Asker,
    lead: &'static str,
    question: Option<&QuestionId>,
) -> AnyView {
    let folder = folder(asker);
    // An imported id can be any text, and this is meant to be pasted into a shell.
    let is_plain = |id: &&QuestionId| {
        id.as_str()
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let command = question.filter(is_plain).filter(|_| is_command_line(asker));
    let (heading, step, text) = match command {
        Some(id) => (
            "The command that asked has exited.".into(),
            format!("To collect the result, run this in {folder}:"),
            format!("echo '{{\"questionId\": \"{id}\"}}' | ask-user call wait_for_answer -"),
        ),
        None => (
            format!("{} has exited.", words::agent(asker)),
            format!("To resume, start an agent in {folder} and tell it:"),
            "Check ask-user for answers and messages.".into(),
        ),
    };
    view! {
        <div class="warning gone">
            <p><span class="lead">{heading}</span> " " {lead} " " {step}</p>
            <pre>{text}</pre>
        </div>
    }
}

fn is_command_line(asker: &Asker) -> bool {
    asker.agent.as_deref() == Some(COMMAND_LINE)
}

fn folder(asker: &Asker) -> String {
    printable(asker.workspace.as_deref().unwrap_or("its project"))
}
