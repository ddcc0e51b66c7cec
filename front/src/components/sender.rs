//! Sends a person's decision once, and says if that failed.

use ask_user_shared::{
    CancelReason, Command, ErrorCode, Outcome, Question, QuestionSummary, Reply, check_comment,
};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::browser::api::Failure;
use crate::draft::typed_part;
use crate::pane::Pane;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Progress {
    Idle,
    Sending,
    /// The server has it, one way or another. The outcome is about to be shown.
    Over,
    Failed(String),
}

#[derive(Clone, Copy)]
pub(super) struct Sender {
    pane: Pane,
    question: StoredValue<Question>,
    pub progress: RwSignal<Progress>,
}

impl Sender {
    pub fn new(pane: Pane, question: Question) -> Self {
        let (question, progress) = (StoredValue::new(question), RwSignal::new(Progress::Idle));
        Self { pane, question, progress }
    }

    pub fn is_busy(self) -> bool {
        matches!(*self.progress.read(), Progress::Sending | Progress::Over)
    }

    /// `content` is the person's version of what is reviewed, if they made one.
    pub fn submit(self, reply: Reply, content: Option<String>) {
        let outcome = Outcome::Answered(typed_part(&reply));
        self.send(Command::review(&self.question.read_value(), reply, content), outcome);
    }

    pub fn cancel(self, reason: String) {
        match check_comment(Some(reason)) {
            Ok(comment) => {
                let command = Command::cancel(&self.question.read_value(), comment.clone());
                self.send(command, Outcome::cancelled(CancelReason::UserCancelled, comment));
            }
            Err(issue) => self.progress.set(Progress::Failed(issue.message)),
        }
    }

    fn send(self, command: Command, outcome: Outcome) {
        if untrack(|| self.is_busy()) {
            return;
        }
        self.progress.set(Progress::Sending);
        let (Self { pane, progress, .. }, summary) =
            (self, QuestionSummary::from(&*self.question.read_value()));
        pane.attempts.update_value(|attempts| attempts.push((summary.question_id.clone(), outcome)));
        spawn_local(async move {
            let now = match pane.noting_connection(pane.api().send(&command).await) {
                Ok(()) => Progress::Over,
                Err(Failure::Refused(error)) => match error.code {
                    ErrorCode::AlreadyAnswered | ErrorCode::AlreadyCancelled => Progress::Over,
                    _ => Progress::Failed(error.to_string()),
                },
                Err(Failure::SignedOut(_)) => Progress::Failed("Not sent: you are signed out. Sign in, then try again.".into()),
                Err(Failure::Unreachable) => Progress::Failed(
                    "The server did not reply, so this may not be saved. Nothing you typed is lost: try again.".into(),
                ),
            };
            if now == Progress::Over {
                pane.reread();
            }
            // The person may have moved on, and this view with them.
            if let Some(Progress::Failed(_)) = progress.try_set(now) {
                pane.unconfirmed.set(Some(summary));
            }
        });
    }

    /// Why the last attempt failed.
    pub fn failure(self) -> impl IntoView {
        let message = move || match self.progress.get() {
            Progress::Failed(message) => Some(view! { <p class="failure">{message}</p> }),
            _ => None,
        };
        view! { <div role="alert">{message}</div> }
    }
}
