//! Whatever the route names, under the pane's notices.

use leptos::ev::MouseEvent;

use super::empty::{Missing, NoQuestion, Unreachable};
use super::history::History;
use super::home::Home;
use super::notices::Notices;
use super::question::QuestionView;
use super::session::SessionView;
use crate::boot::Content;
use crate::browser::dom;
use crate::keys;
use crate::markup::prelude::*;
use crate::pane::Pane;

#[component]
pub(super) fn Centre(pane: Pane) -> AnyView {
    let shown = Memo::new(move |_| pane.content.read().route());
    view! {
        <Notices pane />
        // Keyed, because reusing one question's controls for the next would carry their values
        // over.
        <For each=move || [shown.get()] key=Clone::clone children=move |_| content(pane) />
    }
}

fn content(pane: Pane) -> AnyView {
    effect(move || {
        if let Some(selector) = pane.focus_next.try_update_value(Option::take).flatten() {
            dom::focus(selector);
            // The box's own view runs next, and takes this in as it does text from before
            // hydration.
            let typed = keys::take_typed_ahead();
            if !typed.is_empty()
                && let Some(text_box) = dom::find::<web_sys::Element>(selector)
            {
                dom::set_value(&text_box, &typed);
            }
            if pane.embedded.is_none() {
                let position = pane.scroll_next.get_value();
                window().scroll_to_with_x_and_y(0.0, position.unwrap_or(0.0));
                // On a phone, the inbox gets its height only with the next frame.
                if let Some(position) = position {
                    request_animation_frame(move || window().scroll_to_with_x_and_y(0.0, position));
                }
            }
        }
    });
    let content = match pane.content.get_untracked() {
        Content::Inbox if pane.embedded.is_some() => view! { <NoQuestion /> },
        Content::Inbox => view! { <Home pane /> },
        Content::Question(rendered) => view! { <QuestionView pane first=*rendered /> },
        Content::Session(first) => view! { <SessionView pane first=*first /> },
        Content::History(search, first) => view! { <History pane search first /> },
        missing @ (Content::Missing | Content::Lost) => {
            view! { <Missing pane was_open=missing == Content::Lost /> }
        }
        Content::Unreachable => view! { <Unreachable pane /> },
    };
    // The second half of a double click on a link must not choose an option on the page that it
    // opened.
    let has_had_click = StoredValue::new(false);
    let on_click = move |event: MouseEvent| {
        if dom::is_repeat_click(&event) && !has_had_click.get_value() {
            event.prevent_default();
        } else {
            has_had_click.set_value(true);
        }
    };
    // Inert while it is being replaced, or it could be answered under the next question's address.
    view! {
        <div
            class="shell__content"
            class:shell__content--guarded=move || pane.click_guard.is_up()
            inert=move || pane.is_loading.get()
            on:click=on_click
        >
            {content}
        </div>
    }
}
