//! The keys that move around the pane. None of them answers or cancels anything.

use ask_user_shared::{Route, Search};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use web_sys::HtmlElement;

use super::dialogs;
use crate::boot::Content;
use crate::browser::dom;
use crate::pane::Pane;
use crate::{inbox, keys};

/// As the help sheet lists them.
pub(super) const KEYS: [(&str, &str); 9] = [
    ("j", "Next row"),
    ("k", "Previous row"),
    ("Enter", "Open the row"),
    ("n", "The question that has waited longest"),
    ("c", "Write to this session"),
    ("/", "Search history"),
    ("i", "Inbox"),
    ("?", "This sheet"),
    ("Ctrl Enter", "Send, from a field of the form"),
];

pub(super) fn on_key(pane: Pane, event: &KeyboardEvent) {
    if !keys::is_shortcut(event) {
        return;
    }
    match (event.key().as_str(), pane.content.get_untracked()) {
        ("j", _) => move_focus(1),
        ("k", _) => move_focus(-1),
        ("n", _) => {
            let oldest = inbox::waiting(&pane.inbox.read_untracked())
                .first()
                .map(|question| question.question_id.clone());
            pane.navigate(oldest.map_or(Route::Inbox, Route::Question));
        }
        ("c", Content::Session(_)) => dom::focus("#composer"),
        ("c", Content::Question(shown)) => pane.navigate_and_focus(
            Route::Session(shown.question.conversation_id().clone()),
            "#composer",
        ),
        ("/", Content::History(..)) => dom::focus("#search"),
        ("/", _) => pane.navigate_and_focus(Route::History(Search::default()), "#search"),
        ("i", _) => pane.navigate(Route::Inbox),
        ("?", _) => dialogs::open(dialogs::HELP),
        _ => {
            if keys::is_text(event) {
                // The person thinks that a text box has the focus.
                keys::pause_shortcuts();
            }
            return;
        }
    }
    event.prevent_default();
}

/// Moves the focus through the history's rows where they are visible, else through the sidebar's.
fn move_focus(by: isize) {
    let selector = if dom::find::<HtmlElement>(".history__row").is_some() {
        ".history__row"
    } else {
        ".row"
    };
    let rows = document()
        .body()
        .map(|body| dom::all(&body, selector))
        .unwrap_or_default();
    let position = |state: &str| rows.iter().position(|row| row.matches(state) == Ok(true));
    let next = position(":focus")
        .or_else(|| position("[aria-current]"))
        .map_or(0, |here| here.saturating_add_signed(by));
    if let Some(row) = rows.get(next) {
        let _ = row.focus();
    }
}
