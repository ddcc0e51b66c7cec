//! The frame of a signed-in pane: the inbox at the side, and the route's content in the centre.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::empty::{Home, Missing, Unreachable};
use super::icon::Icon;
use super::inbox::InboxList;
use super::link::Link;
use super::question::QuestionView;
use super::session::SessionView;
use crate::browser::api::Failure;
use crate::browser::dom;
use crate::pane::{Connection, Pane};
use crate::{Content, Route, words};

#[component]
pub(super) fn Shell(pane: Pane) -> impl IntoView {
    Effect::new(move || untrack(|| pane.go_live()));
    Effect::new(move || {
        document().set_title(&words::tab_title(pane.inbox.read().pending, &pane.content.read()))
    });
    let shown = Memo::new(move |_| pane.content.read().route());
    let pending = Memo::new(move |_| pane.inbox.read().pending);
    let skip = |event: leptos::ev::MouseEvent| {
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
                <ConnectionNotice pane />
                <p class="visually-hidden" aria-live="polite">{move || pane.announcement.get()}</p>
                // Keyed, because reusing one question's controls for the next would carry their values over.
                <For each=move || [shown.get()] key=Clone::clone children=move |_| centre(pane) />
            </main>
            <footer class="shell__foot">
                <button type="button" class="text-button" on:click=move |_| sign_out(pane)>"Sign out"</button>
            </footer>
        </div>
    }
}

fn centre(pane: Pane) -> AnyView {
    Effect::new(move || {
        if pane.should_focus.get_value() {
            pane.should_focus.set_value(false);
            dom::focus("main h1");
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
    });
    match pane.content.get_untracked() {
        Content::Inbox => view! { <Home pane /> }.into_any(),
        Content::Question(rendered) => view! { <QuestionView pane first=*rendered /> }.into_any(),
        Content::Session(id, first) => view! { <SessionView pane id first /> }.into_any(),
        Content::Missing => view! { <Missing pane /> }.into_any(),
        Content::Unreachable => view! { <Unreachable /> }.into_any(),
    }
}

#[component]
fn ConnectionNotice(pane: Pane) -> impl IntoView {
    let connection = Memo::new(move |_| pane.connection.get());
    let sign_in = move || {
        let question = if let Route::Question(id) = pane.route.get() { Some(id) } else { None };
        pane.href(&Route::SignIn(question))
    };
    let notice = move || match connection.get() {
        Connection::Live => None,
        Connection::Offline => Some(view! { <p>"Offline. Reconnecting…"</p> }.into_any()),
        Connection::SignedOut => Some(
            view! { <p>"You are signed out. Your draft is kept. " <a href=sign_in>"Sign in"</a></p> }
                .into_any(),
        ),
    };
    view! { <div class="shell__notice" role="status">{notice}</div> }
}

fn sign_out(pane: Pane) {
    spawn_local(async move {
        if let Ok(()) | Err(Failure::SignedOut(_)) = pane.noting_connection(pane.api().sign_out().await) {
            dom::load_page(&pane.href(&Route::SignIn(None)));
        }
    });
}
