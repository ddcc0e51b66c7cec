//! Where a question stands, in the words and colours that the pane uses for it.

use ask_user_shared::{CancelReason, Outcome, Question};

use super::icon::Icon;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Verdict {
    pub icon: Icon,
    pub tone: &'static str,
    pub heading: &'static str,
    pub detail: &'static str,
}

pub(super) fn verdict(question: &Question, was_elsewhere: bool) -> Verdict {
    let is_delivered = question.phase().is_delivered();
    let cancelled =
        if let Some(Outcome::Cancelled { reason, .. }) = question.outcome() { Some(*reason) } else { None };
    let (icon, tone, heading, detail) = match (cancelled, was_elsewhere, is_delivered) {
        _ if question.settlement.is_none() => (Icon::Ask, "waiting", "Waiting for you", ""),
        (None, false, false) => {
            (Icon::Check, "good", "Answer saved", "The agent gets it when it next checks.")
        }
        (None, false, true) => (
            Icon::Check,
            "good",
            "Answer sent to the agent",
            "You can close this tab, or leave it open for the next question.",
        ),
        (None, true, false) => (
            Icon::Check,
            "plain",
            "Answered elsewhere",
            "This answer came from another tab or device, and is saved.",
        ),
        (None, true, true) => (
            Icon::Check,
            "plain",
            "Answered elsewhere",
            "This answer came from another tab or device, and was sent to the agent.",
        ),
        (Some(CancelReason::Timeout), ..) => {
            (Icon::Clock, "warning", "Timed out", "The agent’s deadline passed. Nothing was decided.")
        }
        (Some(CancelReason::Aborted), ..) => (
            Icon::Stop,
            "plain",
            "Withdrawn by the agent",
            "It no longer needs an answer. Nothing was decided.",
        ),
        (Some(_), false, _) => {
            (Icon::Stop, "plain", "Cancelled", "The agent is told that nothing was decided.")
        }
        (Some(_), true, _) => (
            Icon::Stop,
            "plain",
            "Cancelled elsewhere",
            "It was cancelled in another tab or on another device.",
        ),
    };
    Verdict { icon, tone, heading, detail }
}
