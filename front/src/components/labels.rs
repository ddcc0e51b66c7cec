//! The icon and the word by which lists show a question's kind, or how it ended.

use ask_user_shared::{Ending, QuestionSummary, RequestKind};

use super::icon::Icon;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Label {
    pub icon: Icon,
    /// The `data-tone` that the stylesheet colours it by.
    pub tone: &'static str,
    pub word: &'static str,
}

impl Label {
    pub const fn new(icon: Icon, tone: &'static str, word: &'static str) -> Self {
        Self { icon, tone, word }
    }

    /// Its kind while it waits, and then its ending.
    pub fn of(question: &QuestionSummary) -> Self {
        match &question.decision {
            Some(decision) => Self::of_ending(decision.ending, question.kind),
            None => Self::of_kind(question.kind),
        }
    }

    pub fn of_kind(kind: RequestKind) -> Self {
        match kind {
            RequestKind::Approval => Self::new(Icon::Shield, "waiting", "Approval"),
            RequestKind::Confirmation => Self::new(Icon::Shield, "waiting", "Yes or no"),
            RequestKind::Review => Self::new(Icon::File, "waiting", "Review"),
            _ => Self::new(Icon::Ask, "waiting", "Question"),
        }
    }

    fn of_ending(ending: Ending, kind: RequestKind) -> Self {
        let is_confirmation = kind == RequestKind::Confirmation;
        match ending {
            Ending::Answered => Self::new(Icon::Check, "good", "Answered"),
            Ending::Approved if is_confirmation => Self::new(Icon::Check, "good", "Yes"),
            Ending::Denied if is_confirmation => Self::new(Icon::Stop, "bad", "No"),
            Ending::Approved => Self::new(Icon::Check, "good", "Approved"),
            Ending::Denied => Self::new(Icon::Stop, "bad", "Denied"),
            Ending::Accepted => Self::new(Icon::Check, "good", "Accepted"),
            Ending::Rejected => Self::new(Icon::Stop, "bad", "Rejected"),
            Ending::AskedBack => Self::new(Icon::Reply, "plain", "Asked back"),
            Ending::Cancelled => Self::new(Icon::Stop, "plain", "Cancelled"),
            Ending::TimedOut => Self::new(Icon::Clock, "warning", "Timed out"),
            Ending::Withdrawn => Self::new(Icon::Stop, "plain", "Withdrawn"),
            Ending::InTerminal => Self::new(Icon::Slash, "plain", "Ended in the terminal"),
            Ending::LeftToTerminal => Self::new(Icon::Stop, "plain", "Left to the terminal"),
            _ => Self::new(Icon::Stop, "plain", "Ended"),
        }
    }
}

pub(super) fn notice_word(ends_turn: bool) -> &'static str {
    if ends_turn { "Turn ended" } else { "Notice" }
}
