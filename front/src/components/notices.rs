//! What the pane has to say beside any page.

use ask_user_shared::Route;
use leptos::prelude::*;

use super::link::Link;
use crate::pane::{Connection, Pane};
use crate::words;

#[component]
pub(super) fn Notices(pane: Pane) -> impl IntoView {
    let connection = Memo::new(move |_| pane.connection.get());
    let sign_in = move || {
        let question = if let Route::Question(id) = pane.route.get() {
            Some(id)
        } else {
            None
        };
        pane.href(&Route::SignIn(question))
    };
    let about_connection = move || {
        match connection.get() {
        Connection::Live => None,
        Connection::Offline => Some(view! { <p>"Offline. Reconnecting…"</p> }.into_any()),
        Connection::SignedOut => Some(
            view! { <p>"You are signed out. Your draft is kept. " <a href=sign_in target=pane.embedded.map(|_| "_blank")>"Sign in"</a></p> }
                .into_any(),
        ),
    }
    };
    Effect::new(move || {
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
            {about_connection}
            <For each=move || pane.unconfirmed.get() key=|question| question.question_id.clone() let:question>
                <p>
                    "This may not be saved: "
                    <Link pane to=Route::Question(question.question_id)>{words::shown(&question.title)}</Link>
                </p>
            </For>
        </div>
        // Keyed, so that a second question with the same title is announced too.
        <div class="visually-hidden" aria-live="polite">
            <For each=move || pane.arrival.get() key=|question| question.question_id.clone() let:question>
                <p>{format!("New question: {}", words::shown(&question.title))}</p>
            </For>
        </div>
    }
}
