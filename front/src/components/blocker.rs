//! Stands above a session's composer while its question is pending.

use ask_user_shared::{Question, QuestionId};
use leptos::html::Textarea;
use leptos::prelude::*;

use super::cancel::{CancelButton, CancelPanel};
use super::link::Link;
use super::sender::Sender;
use crate::browser::storage;
use crate::draft::{Draft, REASON};
use crate::pane::Pane;
use crate::{Route, words};

#[component]
pub(super) fn Blocker(
    pane: Pane,
    question: Question,
    #[prop(optional_no_strip)] on_open: Option<Callback<QuestionId>>,
) -> impl IntoView {
    let (to, title) = (Route::Question(question.id().clone()), words::shown(&question.asked.form.title));
    let (id, untouched) =
        (StoredValue::new(question.id().clone()), Draft::suggested(&question.asked.form.schema));
    // The reason is part of the question's draft, here as in its form.
    let reason = NodeRef::<Textarea>::new();
    Effect::new(move || {
        if let Some((reason, saved)) = reason.get().zip(storage::draft(&id.read_value())) {
            reason.set_value(saved.text(REASON));
        }
    });
    let keep_reason = move |event| {
        storage::edit_draft(&id.read_value(), &untouched, |draft| {
            draft.with(REASON, &[event_target_value(&event)])
        });
    };
    let tell_host = move |_| on_open.into_iter().for_each(|on_open| on_open.run(id.get_value()));
    let (sender, is_open) = (Sender::new(pane, question), RwSignal::new(false));
    view! {
        <section class="blocker" aria-labelledby="blocker-heading">
            <div class="blocker__row">
                <div class="blocker__words">
                    <h2 id="blocker-heading">"Answer the question to continue"</h2>
                    <p dir="auto">{title}</p>
                </div>
                <div class="actions">
                    <Link pane to class="button button--primary" on:click=tell_host>"Open"</Link>
                    <CancelButton sender is_open />
                </div>
            </div>
            {sender.failure()}
            <CancelPanel sender is_open reason on:input=keep_reason />
        </section>
    }
}
