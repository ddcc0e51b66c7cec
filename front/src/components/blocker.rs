//! Stands where a session's composer is while its question is pending.

use ask_user_shared::Question;
use leptos::prelude::*;

use super::cancel::{CancelButton, CancelPanel};
use super::link::Link;
use super::sender::Sender;
use crate::pane::Pane;
use crate::{Route, words};

#[component]
pub(super) fn Blocker(pane: Pane, question: Question) -> impl IntoView {
    let (to, title) = (Route::Question(question.id().clone()), words::shown(&question.asked.form.title));
    let (sender, is_open) = (Sender::new(pane, question), RwSignal::new(false));
    view! {
        <section class="blocker" aria-labelledby="blocker-heading">
            <div class="blocker__row">
                <div class="blocker__words">
                    <h2 id="blocker-heading">"Answer the question to continue"</h2>
                    <p dir="auto">{title}</p>
                </div>
                <div class="actions">
                    <Link pane to class="button button--primary">"Open"</Link>
                    <CancelButton is_open />
                </div>
            </div>
            {sender.failure()}
            <CancelPanel sender is_open />
        </section>
    }
}
