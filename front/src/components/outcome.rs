//! How a question ended, with any draft that was left unsent.

use ask_user_shared::{CancelReason, Outcome, Question};
use leptos::prelude::*;

use super::answers::{answers, reason};
use super::icon::Icon;
use super::link::Link;
use super::sender::Sender;
use crate::browser::{dom, storage};
use crate::draft::{Draft, REASON};
use crate::pane::Pane;
use crate::{Route, words};

/// `was_open` is whether this view showed the form before the question ended.
#[component]
pub(super) fn OutcomeView(
    pane: Pane,
    question: Memo<Question>,
    draft: RwSignal<Draft>,
    sender: Sender,
    was_open: bool,
) -> impl IntoView {
    let ended = question.get_untracked();
    let is_own = ended.outcome().is_some_and(|outcome| sender.attempts.read_value().contains(outcome));
    let verdict = Memo::new(move |_| verdict(&question.read(), was_open && !is_own));
    let has_unsent = Memo::new(move |_| !is_own && is_unsent(&draft.read(), &question.read()));
    Effect::new(move || {
        let (question, draft) = (question.read_untracked(), draft.read());
        if has_unsent.get() {
            storage::save_draft(question.id(), &draft);
        } else if was_open {
            storage::discard_draft(question.id(), &draft);
        }
    });
    // The form took the focus away with it. Focus that is anywhere else stays there.
    Effect::new(move || {
        if was_open && document().active_element().is_none_or(|element| element.tag_name() == "BODY") {
            dom::focus("#outcome");
        }
    });
    let unsent = move || {
        has_unsent.get().then(|| {
            let (schema, draft) = (&question.read_untracked().asked.form.schema, draft.read());
            let why = Some(draft.text(REASON)).filter(|text| !text.is_empty()).map(reason);
            view! {
                <section class="outcome__draft">
                    <h2>"Your draft, which was not sent"</h2>
                    {answers(schema, &draft.as_typed(schema).0)}
                    {why}
                </section>
            }
        })
    };
    let Verdict { icon, tone, .. } = verdict.get_untracked();
    view! {
        <div id="outcome" class="outcome" data-tone=tone role="status" tabindex="-1">
            <span class="outcome__icon">{icon.view()}</span>
            <h2>{move || verdict.get().heading}</h2>
            <p>{move || verdict.get().detail}</p>
        </div>
        {particulars(&ended)}
        {unsent}
        <NextQuestion pane after=ended />
    }
}

/// What the person said, if anything.
pub(super) fn particulars(question: &Question) -> AnyView {
    match question.outcome() {
        Some(Outcome::Answered(reply)) => answers(&question.asked.form.schema, reply).into_any(),
        Some(Outcome::Cancelled { comment: Some(comment), .. }) => reason(comment).into_any(),
        _ => ().into_any(),
    }
}

fn is_unsent(draft: &Draft, question: &Question) -> bool {
    let schema = &question.asked.form.schema;
    let is_the_answer =
        draft.check(schema).is_ok_and(|reply| question.outcome() == Some(&Outcome::Answered(reply)));
    *draft != Draft::suggested(schema) && !is_the_answer
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Verdict {
    pub icon: Icon,
    pub tone: &'static str,
    pub heading: &'static str,
    detail: &'static str,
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

/// Offered, never opened, so that a click meant for the last question cannot land on the next.
#[component]
fn NextQuestion(pane: Pane, after: Question) -> impl IntoView {
    let next = Memo::new(move |_| {
        pane.inbox.read().questions.iter().find(|row| row.question_id != *after.id()).cloned()
    });
    move || {
        next.get().map(|row| {
            view! {
                <Link pane to=Route::Question(row.question_id) class="outcome__next">
                    <span class="outcome__next-label">"Next question"</span>
                    <span dir="auto">{words::shown(&row.title)}</span>
                    {Icon::Next.view()}
                </Link>
            }
        })
    }
}
