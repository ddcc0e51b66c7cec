//! Sends a person's decision once, and says if that failed.

use ask_user_shared::{
    ApiError, CancelReason, Command, ErrorCode, Issue, Outcome, Question, QuestionSummary, Reply,
    Status, check_comment,
};
use leptos::html::Div;
use leptos::task::spawn_local;

use super::draft_notices::changes;
use crate::browser::dom;
use crate::draft::open::OpenDraft;
use crate::draft::{Names, REASON, typed_part};
use crate::keys;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::response::Failure;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Progress {
    Idle,
    Sending,
    /// Nothing was sent, because these controls had changed elsewhere.
    Outdated(Names),
    /// The question has ended, by this command or another. Its outcome is about to be shown.
    Done,
    /// The answer breaks the agent's JSON Schema. The form shows each fault beside its field.
    Invalid(Vec<Issue>),
    Failed(String),
}

impl Progress {
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Sending | Self::Done)
    }

    pub fn after(failure: Failure) -> Self {
        match failure {
            Failure::Refused(error) => match error.code {
                ErrorCode::AlreadyAnswered | ErrorCode::AlreadyCancelled => Self::Done,
                ErrorCode::Edited => Self::Failed(
                    "Not approved: somebody has just edited this. Read the new version first."
                        .into(),
                ),
                _ => Self::Failed(error.to_string()),
            },
            Failure::SignedOut(_) => {
                Self::Failed("Not sent: you are signed out. Sign in, then try again.".into())
            }
            Failure::Unreadable => Self::Failed(
                "This page is out of date, and cannot tell whether this was saved. Reload it. \
                 Nothing you typed is lost."
                    .into(),
            ),
            Failure::Unreachable => Self::Failed(
                "The server did not reply, so this may not be saved. \
                 Nothing you typed is lost: try again."
                    .into(),
            ),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sender {
    pub pane: Pane,
    pub question: StoredValue<Question>,
    pub draft: OpenDraft,
    pub progress: RwSignal<Progress>,
}

impl Sender {
    pub fn new(pane: Pane, question: Question) -> Self {
        let progress = RwSignal::new(Progress::Idle);
        let draft = OpenDraft::new(
            pane.drafts,
            &question,
            Signal::derive(move || progress.read().is_busy()),
        );
        Self {
            pane,
            question: StoredValue::new(question),
            draft,
            progress,
        }
    }

    pub fn is_busy(self) -> bool {
        self.progress.read().is_busy()
    }

    /// `content` is the person's version of what is reviewed, if they made one.
    pub fn submit(self, reply: Reply, content: Option<String>) {
        let outcome = Outcome::Answered(typed_part(&reply));
        self.send(
            Command::review(&self.question.read_value(), reply, content),
            outcome,
        );
    }

    pub fn cancel(self, reason: String, asks_back: bool) {
        let question = self.question.get_value();
        match check_comment(Some(reason)) {
            Ok(Some(comment)) if asks_back => self.send(
                Command::ask_back(&question, comment.clone()),
                Outcome::asked_back(comment),
            ),
            Ok(None) if asks_back => self.progress.set(Progress::Failed(
                "Write what you want to ask the agent.".into(),
            )),
            Ok(comment) => self.send(
                Command::cancel(&question, comment.clone()),
                Outcome::cancelled(CancelReason::UserCancelled, comment),
            ),
            Err(issue) => self.progress.set(Progress::Failed(issue.message)),
        }
    }

    fn send(self, command: Command, outcome: Outcome) {
        if untrack(|| self.is_busy()) {
            return;
        }
        let Self { pane, progress, .. } = self;
        if let Err(why) = keys::check_not_interrupted() {
            progress.set(Progress::Failed(why.into()));
            return;
        }
        let summary = QuestionSummary::from(&*self.question.read_value());
        // A cancellation sends nothing of the draft but its reason.
        let unseen = self
            .draft
            .take_unseen(matches!(command, Command::Cancel(_)).then_some(REASON));
        let has_json_schema = has_json_schema(&self.question.read_value());
        let draft_key = self.draft.key.get_value();
        let typed = self.draft.values.get_untracked();
        let asks_back = outcome.question_asked_back().is_some();
        let sent_key = draft_key.clone();
        let unseen = async move {
            // The next question takes over the server's copy of the draft.
            if asks_back {
                pane.drafts.exchange(&draft_key).await?;
            }
            unseen.await
        };
        progress.set(Progress::Sending);
        spawn_local(async move {
            let next = match pane.connection.observe(unseen.await) {
                Ok(unseen) if unseen.is_empty() => {
                    pane.attempts
                        .write_value()
                        .push((summary.question_id.clone(), outcome));
                    let sent = pane.connection.observe(pane.api.send(&command).await);
                    pane.after_sending(&summary, &sent);
                    match sent {
                        Ok(Status::Ready) => {
                            pane.drafts.clear_sent(&sent_key, &typed);
                            Progress::Idle
                        }
                        Ok(_) => Progress::Done,
                        Err(Failure::Refused(error))
                            if has_json_schema && is_about_fields(&error) =>
                        {
                            Progress::Invalid(error.issues)
                        }
                        Err(failure) => Progress::after(failure),
                    }
                }
                Ok(unseen) => Progress::Outdated(unseen),
                Err(failure) => Progress::after(failure),
            };
            if next == Progress::Done {
                pane.reread_question(&summary);
            }
            // `try_set` gives the value back if the person has left, and this view is gone.
            if let Some(Progress::Failed(_) | Progress::Invalid(_) | Progress::Outdated(_)) =
                progress.try_set(next)
            {
                pane.unconfirmed.set(Some(summary));
            }
        });
    }

    /// Why the last attempt failed.
    pub fn failure(self) -> AnyView {
        let alert = NodeRef::<Div>::new();
        let message = move || match self.progress.get() {
            Progress::Failed(message) => Some(view! { <p class="failure">{message}</p> }),
            Progress::Outdated(names) => {
                let heading =
                    "Not sent yet: this was changed somewhere else. Check it, then send again.";
                Some(changes(
                    heading,
                    &self.question.read_value().asked,
                    self.draft,
                    names,
                ))
            }
            Progress::Idle | Progress::Sending | Progress::Done | Progress::Invalid(_) => None,
        };
        // Ctrl+Enter sends from anywhere in a long form.
        effect(move || {
            if matches!(
                *self.progress.read(),
                Progress::Failed(_) | Progress::Outdated(_)
            ) && let Some(alert) = alert.get_untracked()
            {
                request_animation_frame(move || dom::bring_into_view(&alert));
            }
        });
        view! { <div class="send-failure" role="alert" node_ref=alert>{message}</div> }
    }
}

fn has_json_schema(question: &Question) -> bool {
    let approval = question.asked.approval.as_ref();
    // After an approver's edit, the arguments have plain boxes in place of fields.
    let has_argument_fields = question.revision() == 0
        && approval.is_some_and(|approval| approval.arguments_form.is_some());
    question.asked.form.schema.source.is_some() || has_argument_fields
}

fn is_about_fields(error: &ApiError) -> bool {
    let is_about_field =
        |issue: &Issue| issue.path.starts_with("values") || issue.path.starts_with("arguments");
    !error.issues.is_empty() && error.issues.iter().all(is_about_field)
}
