//! Where a question stands, in the words and colours that the pane uses for it.

use ask_user_shared::{CancelReason, Outcome, Question, Written};

use super::icon::Icon;
use crate::words::shown;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Verdict {
    pub icon: Icon,
    pub tone: &'static str,
    pub heading: &'static str,
    pub detail: &'static str,
}

pub(super) fn verdict(question: &Question, was_elsewhere: bool) -> Verdict {
    let is_delivered = question.phase().is_delivered();
    let cancelled = if let Some(Outcome::Cancelled { reason, .. }) = question.outcome() {
        Some(*reason)
    } else {
        None
    };
    let (icon, tone, heading, detail) = match (cancelled, was_elsewhere, is_delivered) {
        _ if question.settlement.is_none() => (Icon::Ask, "waiting", "Waiting for you", ""),
        _ if question.outcome() == Some(&Outcome::Abandoned) => (
            Icon::Stop,
            "plain",
            "Abandoned",
            "Its agent went away. Nothing was decided.",
        ),
        _ if matches!(question.written(), Some(Written::Conflict { .. })) => (
            Icon::Note,
            "warning",
            "Accepted, but the file had changed",
            "",
        ),
        _ if matches!(question.written(), Some(Written::Failed { .. })) => {
            (Icon::Note, "warning", "Not written", "")
        }
        (None, false, _) if question.asked.review.is_some() => {
            match (
                question.reply().is_some_and(|reply| reply.accepts()),
                is_delivered,
            ) {
                (true, false) => (Icon::Check, "good", "Acceptance saved", ""),
                (true, true) => (Icon::Check, "good", "Acceptance sent to the agent", ""),
                (false, false) => (Icon::Stop, "plain", "Rejection saved", ""),
                (false, true) => (Icon::Stop, "plain", "Rejection sent to the agent", ""),
            }
        }
        (None, false, false) => (
            Icon::Check,
            "good",
            "Answer saved",
            "The agent gets it when it next checks.",
        ),
        (None, false, true) => (
            Icon::Check,
            "good",
            "Answer sent to the agent",
            "It has what it needs to go on.",
        ),
        (None, true, false) => (
            Icon::Check,
            "plain",
            "Answered elsewhere",
            "This answer came from another tab, device or person, and is saved.",
        ),
        (None, true, true) => (
            Icon::Check,
            "plain",
            "Answered elsewhere",
            "This answer came from another tab, device or person, and was sent to the agent.",
        ),
        (Some(CancelReason::Timeout), ..) => (
            Icon::Clock,
            "warning",
            "Timed out",
            "The agent’s deadline passed. Nothing was decided.",
        ),
        (Some(CancelReason::Aborted), ..) => (
            Icon::Stop,
            "plain",
            "Withdrawn by the agent",
            "It no longer needs an answer. Nothing was decided.",
        ),
        (Some(_), false, _) => (
            Icon::Stop,
            "plain",
            "Cancelled",
            "The agent is told that nothing was decided.",
        ),
        (Some(_), true, _) => (
            Icon::Stop,
            "plain",
            "Cancelled elsewhere",
            "The cancellation came from another tab, device or person.",
        ),
    };
    Verdict {
        icon,
        tone,
        heading,
        detail,
    }
}

/// What became of a review's content, once it has a verdict.
pub(super) fn write_detail(question: &Question) -> Option<String> {
    let is_accepted = question
        .asked
        .review
        .as_ref()
        .and(question.reply())?
        .accepts();
    let full = |path: &str| question.full_path(path);
    Some(shown(&match question.written() {
        Some(Written::Saved { path }) if is_accepted => format!("Written to {}.", full(path)),
        Some(Written::Saved { path }) => {
            format!("The file is unchanged. The rejected version is in {}.", full(path))
        }
        Some(Written::Conflict { path }) => {
            format!("It was left alone, and the accepted version is in {}.", full(path))
        }
        Some(Written::Failed { error }) => {
            format!("The verdict is saved and the content is kept, but writing failed: {error}")
        }
        _ => "Nothing is written yet. That happens when an agent in this workspace collects the verdict."
            .into(),
    }))
}
