//! The frame of a signed-in pane: the inbox at the side, and the route's content in the centre.

use leptos::ev::{MouseEvent, keydown};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::dialogs::{self, Dialogs};
use super::empty::{Home, Missing, Unreachable};
use super::history::History;
use super::icon::Icon;
use super::inbox::InboxList;
use super::link::Link;
use super::notices::Notices;
use super::question::QuestionView;
use super::session::SessionView;
use super::shortcuts;
use crate::browser::api::Failure;
use crate::browser::{alerts, dom};
use crate::pane::Pane;
use crate::settings::Setting;
use crate::{Content, Route, words};

#[component]
pub(super) fn Shell(pane: Pane) -> impl IntoView {
    Effect::new(move || untrack(|| pane.go_live()));
    Effect::new(move || {
        document().set_title(&words::tab_title(pane.inbox.read().pending, &pane.content.read()))
    });
    let shown = Memo::new(move |_| pane.content.read().route());
    let pending = Memo::new(move |_| pane.inbox.read().pending);
    Effect::new(move || alerts::show_count_in_icon(pending.get()));
    Effect::new(move || {
        window_event_listener(keydown, move |event| shortcuts::on_key(pane, &event));
        for touch in ["pointerdown", "keydown"] {
            dom::listen(&window(), touch, |_| {
                if Setting::Sound.is_on() {
                    alerts::allow_sound();
                }
            });
        }
    });
    let skip = |event: MouseEvent| {
        event.prevent_default();
        dom::focus("main h1");
    };
    view! {
        <div class="shell" class:shell--inbox=move || shown.get() == Some(Route::Inbox)>
            <header class="shell__bar">
                <a class="shell__skip" href="#content" on:click=skip>"Skip to content"</a>
                <Link pane to=Route::Inbox class="shell__brand">
                    <span class="shell__back">{Icon::Back.view()}</span>
                    <span class="mark">{Icon::Ask.view()}</span>
                    "Questions"
                    <span class="shell__count" hidden=move || pending.get() == 0>
                        {move || pending.get()}
                        <span class="visually-hidden">" waiting"</span>
                    </span>
                </Link>
            </header>
            <InboxList pane />
            <main id="content" class="shell__main">
                <Notices pane />
                // Keyed, because reusing one question's controls for the next would carry their values over.
                <For each=move || [shown.get()] key=Clone::clone children=move |_| centre(pane) />
            </main>
            <footer class="shell__foot">
                <button type="button" class="text-button" on:click=|_| dialogs::open(dialogs::ALERTS)>"Alerts"</button>
                <button type="button" class="text-button shell__keys" on:click=|_| dialogs::open(dialogs::HELP)>"Shortcuts"</button>
                <button type="button" class="text-button" on:click=move |_| sign_out(pane)>"Sign out"</button>
            </footer>
            <Dialogs />
        </div>
    }
}

fn centre(pane: Pane) -> impl IntoView {
    Effect::new(move || {
        if let Some(selector) = pane.focus_next.try_update_value(Option::take).flatten() {
            dom::focus(selector);
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
    });
    let content = match pane.content.get_untracked() {
        Content::Inbox => view! { <Home pane /> }.into_any(),
        Content::Question(rendered) => view! { <QuestionView pane first=*rendered /> }.into_any(),
        Content::Session(first) => view! { <SessionView pane first=*first /> }.into_any(),
        Content::History(search, first) => view! { <History pane search first /> }.into_any(),
        Content::Missing => view! { <Missing pane /> }.into_any(),
        Content::Unreachable => view! { <Unreachable /> }.into_any(),
    };
    // The second half of a double click on a link must not choose an option on the page that it opened.
    let has_had_click = StoredValue::new(false);
    let on_click = move |event: MouseEvent| {
        if dom::is_repeat_click(&event) && !has_had_click.get_value() {
            event.prevent_default();
        } else {
            has_had_click.set_value(true);
        }
    };
    // Inert while it is being replaced, or it could be answered under the next question's address.
    view! { <div class="shell__content" inert=move || pane.is_loading.get() on:click=on_click>{content}</div> }
}

fn sign_out(pane: Pane) {
    spawn_local(async move {
        if let Ok(()) | Err(Failure::SignedOut(_)) = pane.noting_connection(pane.api().sign_out().await) {
            dom::load_page(&pane.href(&Route::SignIn(None)));
        }
    });
}
