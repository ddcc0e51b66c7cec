//! One session: its timeline, and below it the composer, under the blocker while a question is
//! pending.

use ask_user_shared::Timeline;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::blocker::Blocker;
use super::composer::Composer;
use super::{delete, entry};
use crate::boot::Content;
use crate::pane::Pane;
use crate::{list_order, words};

/// A new entry scrolls the page only if it is this close to its end already.
const AUTO_SCROLL_MARGIN_PX: f64 = 240.0;

#[component]
pub(super) fn SessionView(pane: Pane, first: Timeline) -> impl IntoView {
    let id = first.session.session_id.clone();
    let name = words::printable(id.as_str());
    let timeline = RwSignal::new(first);
    Effect::new(move || {
        if let Content::Session(latest) = &*pane.content.read() {
            timeline.maybe_update(|shown| {
                if latest.session.session_id != shown.session.session_id {
                    return false;
                }
                let merged = list_order::merge_timeline(shown, latest);
                let has_changed = merged != *shown;
                *shown = merged;
                has_changed
            });
        }
    });
    let last_seq = Memo::new(move |_| timeline.read().entries.last().map(|entry| entry.seq));
    Effect::new(move |has_run: Option<()>| {
        last_seq.track();
        scroll_to_end(has_run.is_none());
    });
    let show_earlier = move |_| {
        let (id, before) =
            timeline.with_untracked(|shown| (shown.session.session_id.clone(), shown.earlier));
        spawn_local(async move {
            let Ok(page) = pane
                .connection
                .observe(pane.api.timeline(&id, before).await)
            else {
                return;
            };
            timeline.try_update(|shown| list_order::prepend_page(shown, before, page));
        });
    };
    let deletion = delete::view(pane, id.clone());
    let is_blocked = Signal::derive(move || timeline.read().pending.is_some());
    view! {
        <article class="page session">
            <header class="session__head">
                <p class="meta"><span>"Session " <span dir="auto">{name}</span></span></p>
                <h1 tabindex="-1" dir="auto">
                    {move || words::asker(&timeline.read().session.asker)}
                </h1>
                <div hidden=move || is_blocked.get() || timeline.read().entries.is_empty()>
                    {deletion}
                </div>
            </header>
            <p class="session__none" hidden=move || !timeline.read().entries.is_empty()>
                "Nothing has happened in this session yet."
            </p>
            <button
                type="button"
                class="text-button"
                hidden=move || timeline.read().earlier.is_none()
                on:click=show_earlier
            >
                "Show earlier"
            </button>
            <ol class="session__list">
                <For
                    each=move || timeline.get().entries
                    key=entry::key
                    children=move |entry| entry::view(pane, entry)
                />
            </ol>
            <div class="session__dock">
                <For
                    each=move || timeline.read().pending.clone()
                    key=|question| question.id().clone()
                    children=move |question| view! { <Blocker pane question /> }
                />
                <Composer pane id is_blocked />
            </div>
        </article>
    }
}

/// Leaves alone someone who has scrolled back to read.
fn scroll_to_end(is_opening: bool) {
    let Some(page) = document().document_element() else {
        return;
    };
    let below = page.get_bounding_client_rect().bottom() - f64::from(page.client_height());
    if is_opening || below < AUTO_SCROLL_MARGIN_PX {
        request_animation_frame(move || {
            window().scroll_to_with_x_and_y(0.0, page.scroll_height().into())
        });
    }
}
