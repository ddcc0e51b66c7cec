//! The notices that float over any page, and the announcement of a new question.

use ask_user_shared::{QuestionSummary, Route};

use super::labels::Label;
use super::link::Link;
use crate::connection::ConnectionState;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::{inbox, words};

#[component]
pub(super) fn Notices(pane: Pane) -> AnyView {
    let connection = Memo::new(move |_| pane.connection.state.get());
    let sign_in = move || {
        let question = if let Route::Question(id) = pane.route.get() {
            Some(id)
        } else {
            None
        };
        pane.href(&Route::SignIn(question))
    };
    let notice = |text: &'static str| view! { <p>{text}</p> };
    let connection_notice = move || match connection.get() {
        // Suggest a reload only while connected. Offline, it would fail and lose the page.
        ConnectionState::Live if pane.api.is_out_of_date.get() => Some(notice(words::OUT_OF_DATE)),
        ConnectionState::Live => None,
        ConnectionState::Offline => Some(notice("Offline. Reconnecting…")),
        ConnectionState::SignedOut => {
            let target = pane.embedded.map(|_| "_blank");
            let signed_out = view! {
                <p>
                    "You are signed out. Your draft is kept. "
                    <a href=sign_in target=target>"Sign in"</a>
                </p>
            };
            Some(signed_out)
        }
    };
    // Clear the "may not be saved" notice once the person opens that question.
    effect(move || {
        let question = pane
            .unconfirmed
            .get()
            .map(|question| Route::Question(question.question_id));
        if question == Some(pane.route.get()) {
            pane.unconfirmed.set(None);
        }
    });
    view! {
        <div class="notices" role="status">
            {connection_notice}
            {move || pane.moved_on_from.get().map(|question| receipt(pane, question))}
            {move || pane.handed.get().map(|text| view! { <p class="notices__receipt">{text}</p> })}
            // There is at most one. `For` keeps its link in place until the question changes.
            <For
                each=move || pane.unconfirmed.get()
                key=|question| question.question_id.clone()
                let:question
            >
                <p>
                    "This may not be saved: "
                    <Link pane to=Route::Question(question.question_id)>
                        {words::printable(&question.title)}
                    </Link>
                </p>
            </For>
        </div>
        // Keyed, so that a second question with the same title is announced too.
        <div class="visually-hidden" aria-live="polite">
            <For each=move || pane.announcement.get() key=|(number, _)| *number let:announcement>
                <p>{announcement.1}</p>
            </For>
        </div>
    }
}

/// Says what became of the question that the pane has just moved on from.
fn receipt(pane: Pane, question: QuestionSummary) -> AnyView {
    let id = question.question_id.clone();
    let was_delivered = question
        .decision
        .as_ref()
        .is_some_and(|decision| decision.delivered);
    let is_delivered = Memo::new(move |before: Option<&bool>| {
        let inbox = pane.inbox.read();
        let decision = inbox::question(&inbox, &id).and_then(|latest| latest.decision.as_ref());
        was_delivered
            || before == Some(&true)
            || decision.is_some_and(|decision| decision.delivered)
    });
    let state = move || {
        if is_delivered.get() {
            ", and sent to the agent"
        } else {
            ", and saved"
        }
    };
    let word = Label::of(&question).word;
    let title = words::printable(&question.title);
    view! {
        <p class="notices__receipt">
            <Link pane to=Route::Question(question.question_id)>
                <span class="lead">{word}</span>
                <span class="notices__state">{state}</span>
                {format!(": {title}")}
            </Link>
        </p>
    }
}
