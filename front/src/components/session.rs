//! One session: its timeline, and below it the composer, under the blocker while a question is
//! pending.

use ask_user_shared::{Presence, Route, SessionId, Timeline};
use leptos::task::spawn_local;

use super::blocker::{self, Blocker};
use super::composer::Composer;
use super::link::Link;
use super::who::{task, who};
use super::{delete, entry, presence};
use crate::boot::Content;
use crate::browser::dom;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::single_flight::SingleFlight;
use crate::{inbox, words};

/// A new entry scrolls the page only if it is this close to its end already.
const AUTO_SCROLL_MARGIN_PX: f64 = 240.0;

#[component]
pub(super) fn SessionView(pane: Pane, first: Timeline) -> AnyView {
    let id = first.session.session_id.clone();
    let name = words::printable(id.as_str());
    let timeline = RwSignal::new(first);
    let refresher = SingleFlight::default();
    mark_notices_seen(pane, timeline);
    effect(move || {
        if let Content::Session(latest) = &*pane.content.read() {
            timeline.maybe_update(|shown| {
                if latest.session.session_id != shown.session.session_id {
                    return false;
                }
                let merged = crate::timeline::merge_timeline(shown, latest);
                let has_changed = merged != *shown;
                *shown = merged;
                has_changed
            });
            let first_seq = latest.entries.first().map_or(0, |entry| entry.seq);
            refresher.run(async move || refresh_earlier(pane, timeline, first_seq).await);
        }
    });
    let last_seq = Memo::new(move |_| timeline.read().entries.last().map(|entry| entry.seq));
    let presence = Memo::new(move |_| timeline.read().session.presence);
    let has_gone = Memo::new(move |_| presence.get() == Some(Presence::Gone));
    Effect::new(move |has_run: Option<()>| {
        last_seq.track();
        // The note that says so is added at the end of the page.
        has_gone.track();
        let is_returning = has_run.is_none() && pane.scroll_next.read_value().is_some();
        if !is_returning {
            scroll_to_end(has_run.is_none());
        }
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
            timeline.try_update(|shown| crate::timeline::prepend_page(shown, before, page));
        });
    };
    let waits_for_others = move || timeline.read().session.waits_for_others;
    let why_empty = move || {
        if timeline.read().session.asked_only_others {
            "This session has held only questions for other people, which you cannot see."
        } else {
            "Nothing has happened in this session yet."
        }
    };
    let is_blocked =
        Signal::derive(move || timeline.read().pending.is_some() || waits_for_others());
    let queued = queued_questions(pane, id.clone());
    let can_be_deleted =
        Signal::derive(move || !is_blocked.get() && !timeline.read().entries.is_empty());
    let deletion = delete::view(pane, id.clone(), can_be_deleted);
    let asker = Memo::new(move |_| timeline.read().session.asker.clone());
    let credential = Memo::new(move |_| timeline.read().session.credential.clone());
    let gone = move || {
        has_gone
            .get()
            .then(|| presence::gone_from_session(&asker.read()))
    };
    view! {
        <article class="page session">
            <header class="session__head">
                <p class="meta"><span>"Session " <span dir="auto">{name}</span></span></p>
                <h1 tabindex="-1">{move || who(&asker.read(), pane.credential(&credential.read()), true)}</h1>
                <div class="session__about">
                    {presence::badge(presence.into())}
                    {move || task(&asker.read())}
                </div>
                <div class="session__delete">{deletion}</div>
            </header>
            <p class="session__none" hidden=move || !timeline.read().entries.is_empty() || waits_for_others()>
                {why_empty}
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
            {gone}
            <div class="session__dock">
                {queued}
                <p class="warning" hidden=move || !waits_for_others()>
                    "The agent is waiting for other people to answer a question. You can write to \
                     it once they have."
                </p>
                <For
                    each=move || timeline.read().pending.clone()
                    key=move |question| blocker::key(pane, question)
                    children=move |question| view! { <Blocker pane question /> }
                />
                <p class="field__help session__waking">{move || presence::waking(&timeline.read().session)}</p>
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

/// A link to the oldest of the questions that wait without blocking, which may be far up the page.
fn queued_questions(pane: Pane, id: SessionId) -> AnyView {
    let queued = Memo::new(move |_| {
        let inbox = pane.inbox.read();
        let mut waiting = inbox::waiting(&inbox);
        waiting.retain(|question| question.parent_session_id.as_ref() == Some(&id));
        Some((waiting.first()?.question_id.clone(), waiting.len() as u64))
    });
    let link = move || {
        let (oldest, count) = queued.get()?;
        let text = words::pluralize(count, "question waits", "questions wait") + " for you";
        Some(view! { <Link pane to=Route::Question(oldest) class="session__queued">{text}</Link> })
    };
    link.erase()
}

/// Rereads the entries above the latest page that can still change, such as an undelivered answer.
async fn refresh_earlier(pane: Pane, timeline: RwSignal<Timeline>, mut before: u64) {
    while let Some(Some((id, seq))) = timeline.try_with_untracked(|shown| {
        Some((
            shown.session.session_id.clone(),
            crate::timeline::latest_unfinished(shown, before)?,
        ))
    }) {
        let Ok(page) = pane.api.timeline(&id, Some(seq + 1)).await else {
            return;
        };
        before = page.entries.first().map_or(0, |entry| entry.seq).min(seq);
        timeline.try_update(|shown| crate::timeline::refresh_entries(shown, page));
    }
}

/// A notice counts as seen once it is on a page that is in view.
fn mark_notices_seen(pane: Pane, timeline: RwSignal<Timeline>) {
    let unseen = Memo::new(move |_| {
        let session = &timeline.read().session;
        let notice = session.notice.as_ref().filter(|notice| !notice.seen)?;
        Some((session.session_id.clone(), notice.seq))
    });
    effect(move || {
        // This fires when the window gets the focus.
        pane.drafts.reread.track();
        if let Some((id, seq)) = unseen.get()
            && dom::is_in_use()
        {
            spawn_local(async move {
                // After a failure the notice only stays in the inbox.
                let _ = pane.api.mark_seen(&id, seq).await;
            });
        }
    });
}
