//! The form of a pending question.

mod arguments;
mod choices;
mod error_summary;
mod field;
mod files;
mod hint;
mod previews;
mod state;
mod text;
mod time;

use ask_user_shared::{Question, Reply, is_unanswered};
use leptos::ev::{Event, KeyboardEvent, MouseEvent};

pub(super) use self::arguments::ArgumentFields;
use self::error_summary::ErrorSummary;
use self::state::{FormState, Previews};
use super::cancel::{CancelButton, CancelPanel, CancelState};
use super::draft_notices::draft_notices;
use super::sender::Sender;
use crate::browser::dom;
use crate::draft::{COMMENT, value_control};
use crate::keys;
use crate::markup::prelude::*;
use crate::words::printable;

impl FormState {
    /// Browsers submit on Enter in any input, which would send the defaults of fields not yet
    /// reached. Here it moves on from a line of text, and submits only from the last field.
    fn on_enter(self, event: &KeyboardEvent) {
        if event.key() != "Enter" {
            return;
        }
        let Some(target) = dom::target(event) else {
            return;
        };
        let is_line = target.get_attribute("type").as_deref() == Some("text");
        let is_deliberate = is_line
            && !event.repeat()
            && !dom::is_composing(event)
            && !event.ctrl_key()
            && !event.meta_key();
        let count = self.schema.read_value().fields.len();
        let next = (1..count).find(|index| value_control(index - 1) == target.id());
        match (target.tag_name().as_str(), next) {
            ("INPUT", _) if target.get_attribute("type").as_deref() == Some("file") => return,
            ("INPUT", None) if is_deliberate => return,
            ("INPUT", Some(next)) if is_deliberate => dom::focus_control(&value_control(next)),
            ("INPUT", _) => {}
            ("BUTTON", _) if event.repeat() => {}
            _ => return,
        }
        event.prevent_default();
    }

    fn submit(self, sender: Sender) {
        self.read_controls();
        let checked = untrack(|| files::check_finished(self)).and_then(|()| {
            self.draft
                .values
                .read_untracked()
                .check(&self.schema.read_value())
        });
        let reply = match checked {
            Ok(reply) => reply,
            Err(issues) => {
                // What is missing may have been added on another device.
                self.draft.refresh();
                return self.show(issues);
            }
        };
        self.issues.set(Vec::new());
        // Each question of a list may be skipped, so nothing else would stop a send that came too
        // early.
        let skips_all = sender.question.read_value().asked.is_question_list && is_empty(&reply);
        if skips_all && !self.has_warned_of_empty.get_untracked() {
            return self.has_warned_of_empty.set(true);
        }
        sender.submit(reply, None);
    }
}

fn is_empty(reply: &Reply) -> bool {
    reply.values.values().all(is_unanswered)
}

#[component]
pub(super) fn Form(question: Question, previews: Previews, sender: Sender) -> AnyView {
    let schema = question.asked.form.schema.clone();
    let label = printable(
        schema
            .submit_label
            .as_deref()
            .filter(|label| !label.trim().is_empty())
            .unwrap_or("Send answers"),
    );
    // `before-wasm.js` lets Enter send from this one.
    let last_control = schema.fields.len().checked_sub(1).map(value_control);
    let state = FormState::new(sender, schema, 0);
    state.previews.set_value(previews);
    state
        .draft
        .bind(move || state.element.get().map(Into::into));
    files::listen_for_pastes(state);
    let cancelling = CancelState::new(sender);
    state.follow_errors(sender, move |draft| {
        draft
            .check(&state.schema.read_value())
            .err()
            .unwrap_or_default()
    });
    // The warning was about the draft as it was.
    effect(move || {
        state.draft.values.track();
        state.has_warned_of_empty.set(false);
    });
    // Someone who has begun to cancel must not approve by a slip.
    let submit = move |event: &Event| {
        event.prevent_default();
        if !untrack(|| cancelling.is_open()) {
            state.submit(sender);
        }
    };
    let on_key = move |event: KeyboardEvent| {
        if keys::is_send(&event) {
            // Unlike a plain Enter, this cannot be a line break, so the person has finished typing.
            keys::resume_shortcuts();
            submit(&event);
        } else {
            state.on_enter(&event);
        }
    };
    let warns_of_empty = move || state.has_warned_of_empty.get() && !cancelling.is_open();
    let on_send_click = |event: MouseEvent| {
        if dom::is_repeat_click(&event) {
            event.prevent_default();
        }
    };
    view! {
        // With this method, the browser itself never sends the form anywhere.
        <form
            class="form"
            method="dialog"
            novalidate
            autocomplete="off"
            data-draft-key=state.draft.storage_key()
            data-last-control=last_control
            node_ref=state.element
            on:input=move |_| state.read_controls()
            on:submit=move |event| submit(&event)
            on:keydown=on_key
        >
            <ErrorSummary state />
            {field::all(state)}
            <div class="form__end">
                <div hidden=move || cancelling.is_open()>
                    {text::remark(state, COMMENT.into(), "comment".into(), "Add a comment", None)}
                </div>
                {draft_notices(sender)}
                <div aria-live="assertive">
                    {move || {
                        warns_of_empty().then(|| {
                            view! {
                                <p class="warning">
                                    "Not sent yet: you have answered nothing. Send again to skip \
                                     every question."
                                </p>
                            }
                        })
                    }}
                </div>
                {sender.failure()}
                <div class="actions" hidden=move || cancelling.is_open()>
                    <button
                        type="submit"
                        class="button button--primary"
                        aria-busy=move || sender.is_busy().to_string()
                        data-sends=""
                        on:click=on_send_click
                    >
                        {move || {
                            if warns_of_empty() {
                                "Send without answers".into()
                            } else {
                                label.clone()
                            }
                        }}
                    </button>
                    <CancelButton cancelling />
                    <span class="form__status" role="status">
                        {move || sender.is_busy().then_some("Sending…")}
                    </span>
                    <span class="form__shortcut">
                        <kbd>"Ctrl"</kbd>
                        "/"
                        <kbd>"⌘"</kbd>
                        <kbd>"Enter"</kbd>
                    </span>
                </div>
                <CancelPanel cancelling />
            </div>
        </form>
    }
}
