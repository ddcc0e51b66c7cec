//! The frame of a signed-in pane: the inbox at the side, and the route's content in the centre.

use ask_user_shared::{Identity, Route};
use leptos::ev::{MouseEvent, keydown};
use leptos::task::spawn_local;

use super::centre::Centre;
use super::dialogs::{self, Dialogs};
use super::icon::Icon;
use super::inbox::InboxList;
use super::link::Link;
use super::shortcuts;
use crate::boot::OPERATOR_PAGE;
use crate::browser::{alerts, dom};
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::response::Failure;
use crate::settings::Setting;
use crate::words;

#[component]
pub(super) fn Shell(pane: Pane, person: String, is_hosted: bool) -> AnyView {
    effect(move || untrack(|| pane.start()));
    effect(move || {
        document().set_title(&words::tab_title(
            pane.inbox.read().pending,
            &pane.content.read(),
        ))
    });
    let shown = Memo::new(move |_| pane.content.read().route());
    let pending = Memo::new(move |_| pane.inbox.read().pending);
    effect(move || alerts::show_count_in_icon(pending.get()));
    effect(move || {
        window_event_listener(keydown, move |event| shortcuts::on_key(pane, &event));
        for event_name in ["pointerdown", "keydown"] {
            dom::listen(&window(), event_name, |_| {
                if Setting::Sound.is_on() {
                    alerts::allow_sound();
                }
            });
        }
    });
    let sign_out_label = if person == Identity::OPERATOR {
        "Sign out".into()
    } else {
        format!("Sign out {}", words::printable(&person))
    };
    let team_link = pane.viewer.is_operator().then(|| {
        let href = pane.api.base_path() + OPERATOR_PAGE;
        view! { <a class="text-button" href=href>"Team"</a> }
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
                        {move || pending.get().to_string()}
                        <span class="visually-hidden">" waiting"</span>
                    </span>
                </Link>
            </header>
            <InboxList pane />
            <main id="content" class="shell__main"><Centre pane /></main>
            <footer class="shell__foot">
                <button
                    type="button"
                    class="text-button"
                    on:click=|_| dialogs::open(dialogs::ALERTS)
                >
                    "Alerts"
                </button>
                <button
                    type="button"
                    class="text-button shell__keys"
                    on:click=|_| dialogs::open(dialogs::HELP)
                >
                    "Shortcuts"
                </button>
                {team_link}
                <button
                    type="button"
                    class="text-button shell__leave"
                    hidden=is_hosted
                    on:click=move |_| sign_out(pane)
                >
                    {sign_out_label}
                </button>
            </footer>
            <Dialogs api=pane.api />
        </div>
    }
}

fn sign_out(pane: Pane) {
    spawn_local(async move {
        if let Ok(()) | Err(Failure::SignedOut(_)) =
            pane.connection.observe(pane.api.sign_out().await)
        {
            dom::load_page(&pane.href(&Route::SignIn(None)));
        }
    });
}
