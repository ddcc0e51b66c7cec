//! Modal dialogs, and the two that open over any page: keyboard shortcuts and alerts.

use ask_user_shared::Route;
use leptos::ev::Event;
use leptos::html::Input;
use leptos::task::spawn_local;
use web_sys::HtmlDialogElement;

use super::shortcuts::KEYS;
use crate::browser::api::Api;
use crate::browser::notifications::{self, Message};
use crate::browser::{alerts, dom};
use crate::markup::prelude::*;
use crate::settings::Setting;

pub(super) const HELP: &str = "help";
pub(super) const ALERTS: &str = "alerts";

pub(super) fn open(id: &str) {
    if let Some(dialog) = dom::find::<HtmlDialogElement>(&format!("#{id}")) {
        let _ = dialog.show_modal();
    }
}

#[component]
pub(super) fn Dialogs(api: Api) -> AnyView {
    let keys = KEYS.map(|(keys, effect)| {
        let keys = keys
            .split(' ')
            .map(|key| view! { <kbd>{key}</kbd> })
            .collect_view();
        view! { <div><dt>{effect}</dt><dd>{keys}</dd></div> }
    });
    let help = view! {
        <dl class="sheet__keys">{Vec::from(keys)}</dl>
        <p class="field__help">
            "Single keys pause when you type, or when the page changes by itself. A click, Tab or \
             Escape brings them back."
        </p>
        {switch(api, Setting::Shortcuts, "Use single keys", RwSignal::default())}
    };
    let is_refused = RwSignal::new(false);
    let alerts = view! {
        <p class="field__help">"For a new question or notice, while this pane is open."</p>
        {switch(api, Setting::Notifications, "Show a notification", is_refused)}
        <div role="alert">
            {move || {
                is_refused.get().then(|| view! {
                    <p class="failure">
                        "This browser shows no notifications here. They need HTTPS, and your \
                        permission in its site settings. On an iPhone, first add this page to the \
                        Home Screen."
                    </p>
                })
            }}
        </div>
        {switch(api, Setting::Sound, "Play a sound", RwSignal::default())}
        <p class="field__help">
            "To be told while the pane is closed or your phone is locked, run "
            <code>"ask-user connect telegram"</code>
            " or "
            <code>"ask-user connect ntfy URL"</code>
            "."
        </p>
    };
    let help = sheet(HELP, "Keyboard shortcuts", help);
    (help, sheet(ALERTS, "Alerts", alerts)).erase()
}

pub(super) fn sheet(id: &'static str, heading: &'static str, body: AnyView) -> AnyView {
    view! {
        <dialog id=id class="sheet" aria-label=heading>
            <form method="dialog">
                <header><h2>{heading}</h2> <button class="text-button">"Close"</button></header>
                {body}
            </form>
        </dialog>
    }
}

fn switch(api: Api, setting: Setting, label: &'static str, is_refused: RwSignal<bool>) -> AnyView {
    let control = NodeRef::<Input>::new();
    let show = move || {
        let is_on =
            setting.is_on() && (setting != Setting::Notifications || notifications::are_allowed());
        if let Some(control) = control.get_untracked() {
            control.set_checked(is_on);
        }
    };
    effect(move || {
        show();
        dom::listen(&window(), "storage", move |_| show());
    });
    let on_change = move |event: Event| {
        let is_on = event_target_checked(&event);
        setting.set(is_on);
        match setting {
            Setting::Sound if is_on => {
                alerts::allow_sound();
                alerts::chime();
            }
            Setting::Notifications if is_on => spawn_local(async move {
                notifications::ask_for_permission().await;
                let sample = Message {
                    tag: "test".into(),
                    heading: "Notifications are on".into(),
                    text: "New questions appear like this.".into(),
                    route: Route::Inbox,
                };
                let works = notifications::show(&api.base_path(), &sample).await;
                setting.set(works);
                is_refused.set(!works);
                show();
            }),
            _ => {}
        }
    };
    view! {
        <label class="choice-box choice">
            <input type="checkbox" node_ref=control on:change=on_change />
            <span class="choice__label">{label}</span>
        </label>
    }
}
