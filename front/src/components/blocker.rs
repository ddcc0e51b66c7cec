//! Stands above a session's composer while its question is pending.

use ask_user_shared::{Question, QuestionId, Route};
use leptos::html::Section;

use super::cancel::{CancelButton, CancelPanel, CancelState};
use super::link::Link;
use super::sender::Sender;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::plain_text::inline_html;

/// Changes when the blocker must be drawn anew.
pub(super) fn key(pane: Pane, question: &Question) -> (QuestionId, bool) {
    (question.id().clone(), has_approved(pane, question))
}

fn has_approved(pane: Pane, question: &Question) -> bool {
    question.approved_by().contains(&pane.viewer.name())
}

#[component]
pub(super) fn Blocker(
    pane: Pane,
    question: Question,
    #[prop(optional_no_strip)] on_open: Option<Callback<QuestionId>>,
) -> AnyView {
    let to = Route::Question(question.id().clone());
    let title = inline_html(&question.asked.form.title);
    let id = StoredValue::new(question.id().clone());
    let notify_host = move || {
        if let Some(on_open) = on_open {
            on_open.run(id.get_value());
        }
    };
    let heading = if has_approved(pane, &question) {
        "Waiting for the other approvers"
    } else {
        "Answer the question to continue"
    };
    let sender = Sender::new(pane, question);
    // The reason to cancel is part of the question's draft, here as in its form.
    let section = NodeRef::<Section>::new();
    sender.draft.bind(move || section.get().map(Into::into));
    let on_input = move |_| {
        if let Some(section) = section.get_untracked() {
            sender.draft.read_controls(&section);
        }
    };
    let cancelling = CancelState::new(sender);
    view! {
        <section
            class="blocker"
            aria-labelledby="blocker-heading"
            node_ref=section
            on:input=on_input
        >
            <div class="blocker__row">
                <div class="blocker__words">
                    <h2 id="blocker-heading">{heading}</h2>
                    <p dir="auto" inner_html=title></p>
                </div>
                <div class="actions">
                    <Link pane to class="button button--primary" on_click=Box::new(notify_host)>"Open"</Link>
                    <CancelButton cancelling />
                </div>
            </div>
            {sender.failure()}
            <CancelPanel cancelling />
        </section>
    }
}
