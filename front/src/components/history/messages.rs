//! The messages and notices that a search of the history finds.

use ask_user_shared::wire::MessagePage;
use ask_user_shared::{Route, Search};

use super::row;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::single_flight::SingleFlight;

pub(super) fn view(pane: Pane) -> AnyView {
    // A message has no status, so a search for one finds none.
    let search = Memo::new(move |_| match pane.route.get() {
        Route::History(search) if !search.words.trim().is_empty() && search.status.is_none() => {
            Some(Search {
                after: None,
                ..search
            })
        }
        _ => None,
    });
    let found = RwSignal::new(MessagePage::default());
    let pages = RwSignal::new(1);
    effect(move || {
        search.track();
        pages.set(1);
    });
    let loader = SingleFlight::default();
    let load = async move || {
        let mut all = MessagePage::default();
        let mut search = search.try_get_untracked().flatten();
        for _ in 0..pages.try_get_untracked().unwrap_or(0) {
            let Some(current) = search else { break };
            let Ok(page) = pane.connection.observe(pane.api.messages(&current).await) else {
                return;
            };
            all.messages.extend(page.messages);
            all.next = page.next;
            search = all.next.clone().map(|after| Search {
                after: Some(after),
                ..current
            });
        }
        found.try_set(all);
    };
    effect(move || {
        pages.track();
        // The history is read again whenever anything changes.
        pane.content.track();
        loader.run(load);
    });
    view! {
        <section
            class="history__messages"
            aria-label="Messages"
            hidden=move || *found.read() == MessagePage::default()
        >
            <h2>"Messages"</h2>
            <ul class="history__list">
                <For
                    each=move || found.get().messages
                    key=|message| (message.session_id.clone(), message.seq, message.excerpt.clone())
                    children=move |message| row::message(pane, message)
                />
            </ul>
            <button
                type="button"
                class="button"
                hidden=move || found.read().next.is_none()
                on:click=move |_| *pages.write() += 1
            >
                "Search older messages"
            </button>
        </section>
    }
}
