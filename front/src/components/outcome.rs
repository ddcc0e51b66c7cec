//! How a question ended, with any draft that was left unsent.

use ask_user_shared::{Identity, Outcome, Question, Route};
use leptos::prelude::*;

use super::answers::{answers, reason};
use super::icon::Icon;
use super::link::Link;
use super::status::{StatusText, status_text, write_detail};
use crate::browser::dom;
use crate::draft::local::{self, Slot};
use crate::draft::{CONTENT, Draft};
use crate::pane::Pane;
use crate::{list_order, loading, words};

/// `was_open` is whether this view showed the form before the question ended.
#[component]
pub(super) fn OutcomeView(
    pane: Pane,
    question: Memo<Question>,
    draft: RwSignal<Draft>,
    was_open: bool,
) -> impl IntoView {
    let ended = question.get_untracked();
    let is_own = loading::is_own_outcome(&ended, &pane.attempts.read_value());
    let left_over = Memo::new(move |_| {
        let question = question.read_untracked();
        draft
            .read()
            .unsent(&question.asked.form.schema, question.outcome())
    });
    let has_unsent = move || *left_over.read() != (None, None);
    let status = Memo::new(move |_| {
        let status = status_text(&question.read(), was_open && !is_own);
        // After a reload it is not known who answered, but it is plain that it was not this draft.
        if !was_open
            && !is_own
            && left_over.read().0.is_some()
            && question.read().answer().is_some()
        {
            let detail = "This is the answer that counts. The draft is below it.";
            return StatusText {
                tone: "plain",
                heading: "Already answered",
                detail,
                ..status
            };
        }
        status
    });
    Effect::new(move || {
        let question = question.read_untracked();
        let draft = draft.read();
        if has_unsent() {
            Slot::Unsent.write(question.id(), &draft);
        } else if was_open {
            local::discard(question.id(), &draft);
        }
    });
    // The form took the focus away with it. Focus that is anywhere else stays there.
    Effect::new(move || {
        if was_open
            && document()
                .active_element()
                .is_none_or(|element| element.tag_name() == "BODY")
        {
            dom::focus("#outcome");
        }
    });
    // Everyone who may answer a question types into one draft.
    let is_shared = pane.is_on_team() && ended.asked.party().owner.is_none();
    let draft_heading = if is_shared {
        "The team’s draft, which was not sent"
    } else {
        "Your draft, which was not sent"
    };
    let unsent = move || {
        if !has_unsent() {
            return None;
        }
        let (reply, why) = left_over.get();
        let reply = reply.map(|reply| answers(pane, &question.read_untracked().asked, &reply, &[]));
        let edited = draft.read().all(CONTENT).first().map(|edited| {
            view! {
                <details class="remark">
                    <summary>"Your edited version"</summary>
                    <pre>{words::printable(edited)}</pre>
                </details>
            }
        });
        Some(view! {
            <section class="outcome__draft">
                <h2>{draft_heading}</h2>
                {reply}
                {why.as_deref().map(reason)}
                {edited}
            </section>
        })
    };
    view! {
        <div
            id="outcome"
            class="outcome"
            data-tone=move || status.get().tone
            role="status"
            tabindex="-1"
        >
            <span class="outcome__icon">{move || status.get().icon.view()}</span>
            <h2>{move || status.get().heading}</h2>
            <p>
                {
                    move || {
                        write_detail(&question.read()).unwrap_or_else(|| status.get().detail.into())
                    }
                }
            </p>
        </div>
        {outcome_details(pane, &ended)}
        {unsent}
        <NextQuestion pane after=ended />
    }
}

/// What the person said, if anything.
pub(super) fn outcome_details(pane: Pane, question: &Question) -> AnyView {
    let content = match question.outcome() {
        Some(Outcome::Answered(reply)) => {
            let defaults = question
                .answer()
                .map(|answer| answer.defaults)
                .unwrap_or_default();
            answers(pane, &question.asked, reply, &defaults).into_any()
        }
        Some(Outcome::Cancelled {
            comment: Some(comment),
            ..
        }) => reason(comment).into_any(),
        _ => ().into_any(),
    };
    let verb = if question.reply().is_some() {
        "Answered"
    } else {
        "Cancelled"
    };
    let person = question
        .settlement
        .as_ref()
        .and_then(|settlement| settlement.by.as_deref())
        .filter(|by| *by != Identity::OPERATOR || !pane.is_me(by));
    let author = person.map(|person| {
        let text = format!("{verb} by {}", words::person(person));
        view! { <p class="field__help">{text}</p> }
    });
    (content, author).into_any()
}

/// Offered, never opened, so that a click meant for the last question cannot land on the next.
#[component]
fn NextQuestion(pane: Pane, after: Question) -> impl IntoView {
    let next =
        Memo::new(move |_| list_order::next_question(&pane.inbox.read(), after.id()).cloned());
    move || {
        next.get().map(|row| {
            view! {
                <Link pane to=Route::Question(row.question_id) class="outcome__next">
                    <span class="outcome__next-label">"Next question"</span>
                    <span dir="auto">{words::printable(&row.title)}</span>
                    {Icon::Next.view()}
                </Link>
            }
        })
    }
}
