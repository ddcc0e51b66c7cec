//! One row of a session's timeline.

use ask_user_shared::{Entry, EntryKind, Route};

use super::action;
use super::icon::Icon;
use super::labels::notice_word;
use super::link::Link;
use super::outcome::outcome_details;
use super::status::{StatusText, status_text, write_detail};
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::plain_text::inline_html;
use crate::words;

/// Changes when the row must be drawn anew.
pub(super) fn key(entry: &Entry) -> (u64, usize, bool, bool, Option<String>) {
    match &entry.kind {
        EntryKind::Question { question, .. } => (
            entry.seq,
            question.votes.len(),
            question.settlement.is_some(),
            question.phase().is_delivered(),
            write_detail(question),
        ),
        EntryKind::Message { read, .. } => (entry.seq, 0, true, *read, None),
        _ => (entry.seq, 0, true, true, None),
    }
}

pub(super) fn view(pane: Pane, Entry { at, kind, .. }: Entry) -> AnyView {
    let typed = |text: &str| {
        view! { <p class="session__words" dir="auto">{words::printable(text)}</p> }
    };
    let (icon, tone, heading, status, body) = match kind {
        EntryKind::Question { question, .. } => {
            let StatusText {
                icon,
                tone,
                heading,
                ..
            } = status_text(&question, false, None);
            let title = inline_html(&question.asked.form.title);
            let to = Route::Question(question.id().clone());
            let link = view! { <Link pane to><span inner_html=title></span></Link> };
            let detail =
                write_detail(&question).map(|detail| view! { <p class="field__help">{detail}</p> });
            let edited = action::edited_arguments(&question);
            // A diff can be long, so only the question's own page shows it.
            let approval = question.asked.approval.as_deref();
            let action = approval
                .filter(|approval| approval.changes.is_empty())
                .map(|approval| action::view(approval, Signal::stored(edited)));
            let body = (detail, action, outcome_details(pane, &question)).erase();
            (icon, tone, link.erase(), heading, body)
        }
        EntryKind::Message { text, read, by, .. } => {
            let heading = heading(pane, by, "You wrote", "Message").erase();
            let (tone, status) = if read {
                ("good", "Sent to the agent")
            } else {
                ("plain", "Saved until the agent reads it")
            };
            (Icon::Message, tone, heading, status, typed(&text))
        }
        EntryKind::Notice {
            html, ends_turn, ..
        } => {
            let body = view! { <div class="markdown" dir="auto" inner_html=html></div> };
            // The text of a turn's end can be ask-user's own, such as that the turn failed.
            let heading = if ends_turn {
                "The agent stopped"
            } else {
                "The agent wrote"
            };
            (
                Icon::Bell,
                "plain",
                heading.erase(),
                notice_word(ends_turn),
                body.erase(),
            )
        }
        EntryKind::Feedback { text, by, .. } => {
            let heading = heading(pane, by, "Your feedback", "Feedback").erase();
            (
                Icon::Note,
                "plain",
                heading,
                "Never shown to the agent",
                typed(&text),
            )
        }
        EntryKind::Command {
            command,
            acknowledgement,
            ..
        } => {
            let body = view! { <p class="field__help">{words::printable(&acknowledgement)}</p> };
            (
                Icon::Slash,
                "plain",
                view! { <code>{format!("/{command}")}</code> },
                "Command",
                body.erase(),
            )
        }
        _ => return ().erase(),
    };
    view! {
        <li data-tone=tone>
            <span class="outcome__icon">{icon.view()}</span>
            <div>
                <h2 dir="auto">{heading}</h2>
                <p class="meta">
                    <span>{status}</span>
                    <time datetime=at.to_string()>{move || words::ago(at, pane.now.get())}</time>
                </p>
                {body}
            </div>
        </li>
    }
}

/// Says "you" only of the person who is signed in. An older entry names nobody.
fn heading(pane: Pane, by: Option<String>, own: &str, kind: &str) -> String {
    match by {
        Some(name) if pane.is_me(&name) => own.into(),
        Some(name) => format!("{kind} from {}", words::person(&name)),
        None => kind.into(),
    }
}
