//! Deletes a session, after asking.

use ask_user_shared::{Route, SessionId};
use leptos::task::spawn_local;

use super::dialogs;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::response::Failure;
use crate::words::OUT_OF_DATE;

const DIALOG_ID: &str = "delete-session";

/// Only the button is ever hidden. A dialog that was hidden while open would leave the page dead.
pub(super) fn view(pane: Pane, id: SessionId, is_offered: Signal<bool>) -> AnyView {
    let failure = RwSignal::new(None::<String>);
    let delete = move |_| {
        let id = id.clone();
        spawn_local(async move {
            let why = match pane.connection.observe(pane.api.delete_session(&id).await) {
                Ok(()) => return pane.navigate(Route::Inbox),
                Err(Failure::Refused(error) | Failure::SignedOut(error)) => error.message,
                Err(Failure::Unreadable) => OUT_OF_DATE.into(),
                Err(Failure::Unreachable) => {
                    "The server did not reply, so it may not be deleted.".into()
                }
            };
            failure.try_set(Some(why));
        });
    };
    let open = move |_| {
        failure.set(None);
        dialogs::open(DIALOG_ID);
    };
    let body = view! {
        <p>
            "Its questions, answers, files, messages and feedback are erased for everyone, even \
             an answer that its agent has not collected. This cannot be undone."
        </p>
        <div role="alert">
            {move || failure.get().map(|why| view! { <p class="failure">{why}</p> })}
        </div>
        <div class="actions">
            <button type="button" class="button button--danger" on:click=delete>
                "Delete for good"
            </button>
        </div>
    };
    view! {
        <button type="button" class="text-button" hidden=move || !is_offered.get() on:click=open>
            "Delete session"
        </button>
        {dialogs::sheet(DIALOG_ID, "Delete this session?", body)}
    }
}
