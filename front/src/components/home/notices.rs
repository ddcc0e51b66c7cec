//! The agents' unseen notices on the home page.

use ask_user_shared::{EntryKind, NoticeSummary, Route, SessionSummary};
use leptos::task::spawn_local;

use crate::components::icon::Icon;
use crate::components::labels::notice_word;
use crate::components::link::Link;
use crate::components::who::{task, who};
use crate::inbox::projects::path_of;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::{inbox, words};

const MAX_CARDS: usize = 12;

pub(super) fn view(pane: Pane) -> AnyView {
    let updates = move || {
        let inbox = pane.inbox.read();
        let project = pane.project.read();
        let mut updates = inbox::updates(&inbox);
        updates.retain(|(session, _)| {
            project
                .as_deref()
                .is_none_or(|path| path == path_of(&session.asker))
        });
        let updates = updates.into_iter().take(MAX_CARDS);
        updates
            .map(|(session, notice)| (session.clone(), notice.clone()))
            .collect::<Vec<_>>()
    };
    view! {
        <For
            each=updates
            key=|(session, notice)| (session.session_id.clone(), notice.seq)
            children=move |(session, notice)| card(pane, session, notice)
        />
    }
}

fn card(pane: Pane, session: SessionSummary, notice: NoticeSummary) -> AnyView {
    let NoticeSummary {
        seq,
        at,
        excerpt,
        ends_turn,
        ..
    } = notice;
    let id = StoredValue::new(session.session_id.clone());
    // The start of the notice stands in until all of it has been read.
    let html = RwSignal::new(words::escape_html(&words::printable(&excerpt)));
    effect(move || {
        let id = id.get_value();
        spawn_local(async move {
            let timeline = pane.api.timeline(&id, Some(seq + 1)).await;
            let entry = timeline
                .ok()
                .and_then(|mut timeline| timeline.entries.pop());
            if let Some(EntryKind::Notice { html: whole, .. }) = entry.map(|entry| entry.kind) {
                html.try_set(whole);
            }
        });
    });
    let dismiss = move |_| {
        let id = id.get_value();
        spawn_local(async move {
            // A failure shows as the pane being offline, and leaves the card.
            let _ = pane.connection.observe(pane.api.mark_seen(&id, seq).await);
        });
    };
    view! {
        <article class="card">
            <header>
                <p class="meta">
                    <span class="card__kind">{Icon::Bell.view()} {notice_word(ends_turn)}</span>
                    {who(&session.asker, pane.credential(&session.credential), true)}
                    <time datetime=at.to_string()>{move || words::ago(at, pane.now.get())}</time>
                </p>
                {task(&session.asker)}
            </header>
            <div class="markdown card__notice" dir="auto" tabindex="0" inner_html=html></div>
            <div class="actions">
                <Link pane to=Route::Session(session.session_id) class="button" focus="#composer">"Reply"</Link>
                <button type="button" class="button" on:click=dismiss>"Dismiss"</button>
            </div>
        </article>
    }
}
