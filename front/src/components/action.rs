//! The action of an approval, shown whole so that it can be judged.

use std::collections::BTreeSet;

use ask_user_shared::{Approval, FileChange, Question, Values};
use serde_json::Value;

use crate::approval::{editable_text, is_command, revealed, shown_text};
use crate::edits::{self, ArgumentNote};
use crate::markup::prelude::*;

/// The arguments as a person has sent them, if anybody changed them.
pub(super) fn edited_arguments(question: &Question) -> Option<Values> {
    let answered = question.reply().and_then(|reply| reply.arguments.clone());
    answered.or_else(|| question.last_edit()?.reply.arguments.clone())
}

/// `edited` gives the arguments as they would be sent, if the person has changed any.
pub(super) fn view(approval: &Approval, edited: Signal<Option<Values>>) -> AnyView {
    view_with_notes(approval, edited, Signal::stored(Vec::new()))
}

/// `notes` go below their arguments, after what the agent gave.
pub(super) fn view_with_notes(
    approval: &Approval,
    edited: Signal<Option<Values>>,
    notes: Signal<Vec<ArgumentNote>>,
) -> AnyView {
    let original = approval.arguments.clone().unwrap_or_default();
    if approval.tool.is_none() && original.is_empty() {
        return ().erase();
    }
    let tool = approval
        .tool
        .as_deref()
        .map(|tool| view! { <p class="action__tool">{text(tool)}</p> });
    let action = approval.clone();
    let arguments = move || {
        let edited = edited.read();
        let shown = edited.as_ref().unwrap_or(&original);
        let mut all_notes = edits::notes("Edited. The agent gave: ", &original, shown);
        all_notes.extend(notes.get());
        let in_order = action.in_order(shown);
        let mut rows: Vec<_> = in_order.iter().collect();
        // The command comes first, since it is what the other arguments are about.
        rows.sort_by_key(|(name, value)| !is_command(name, value));
        let mut views: Vec<_> = rows
            .into_iter()
            .map(|(name, value)| argument(name, Some(value), &all_notes))
            .collect();
        let noted = all_notes.iter().map(|note| &note.name);
        let removed: BTreeSet<_> = noted.filter(|name| !shown.contains_key(*name)).collect();
        for name in removed {
            views.push(argument(name, None, &all_notes));
        }
        views
    };
    let changes = approval.changes.iter().map(change).collect_view();
    view! {
        <div class="action" role="group" aria-label="Action">{tool} <dl>{changes} {arguments}</dl></div>
    }
}

fn change(change: &FileChange) -> AnyView {
    let line = |line: &str| {
        let mark = line.get(..1).unwrap_or_default().to_owned();
        view! { <div data-mark=mark>{text(line)}</div> }
    };
    view! {
        <div class="action__change">
            <dt>{text(&change.path)}</dt>
            <dd>{change.diff.lines().map(line).collect_view()}</dd>
        </div>
    }
}

fn argument(name: &str, value: Option<&Value>, notes: &[ArgumentNote]) -> AnyView {
    let is_command = value.is_some_and(|value| is_command(name, value));
    let as_text = |value: &Value| {
        if is_command {
            command(&editable_text(value))
        } else {
            text(&shown_text(value))
        }
    };
    let change = |note: &ArgumentNote| {
        let before = note.before.as_ref();
        let before = before.map_or_else(|| "nothing".erase(), as_text);
        view! { <dd class="action__before"><span class="lead">{note.lead.clone()}</span> {before}</dd> }
    };
    let own_notes = notes.iter().filter(|note| note.name == name);
    let changes = own_notes.map(change).collect_view();
    view! {
        <div class:action__command=is_command>
            <dt>{text(name)}</dt>
            <dd>{value.map_or_else(|| "(removed)".erase(), as_text)}</dd>
            {changes}
        </div>
    }
}

/// A browser may break a line after any hyphen, and `-` above `q` does not read as `-q`. So each
/// hyphen is joined to what follows it.
fn command(command: &str) -> AnyView {
    let mut parts = Vec::new();
    let mut rest = command;
    while let Some(start) = rest.find('-') {
        let (before, from_hyphen) = rest.split_at(start);
        let (joined, after) = from_hyphen.split_at(joined_length(from_hyphen));
        parts.push(text(before));
        parts.push(view! { <span class="action__unbroken">{joined.to_owned()}</span> });
        rest = after;
    }
    parts.push(text(rest));
    parts.erase()
}

/// How many bytes the one or two hyphens at the start take, with any plain character after them.
fn joined_length(from_hyphen: &str) -> usize {
    let hyphens = if from_hyphen.starts_with("--") { 2 } else { 1 };
    let next = from_hyphen.as_bytes().get(hyphens);
    hyphens + usize::from(next.is_some_and(u8::is_ascii_graphic))
}

/// An agent's text, with each character that could hide something shown as its code.
fn text(text: &str) -> AnyView {
    let part = |(text, is_code): (String, bool)| view! { <span class:action__hidden=is_code>{text}</span> };
    revealed(text).into_iter().map(part).collect_view().erase()
}
