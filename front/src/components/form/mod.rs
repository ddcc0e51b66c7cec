//! The form of a pending question.

mod choices;
mod error_summary;
mod field;
mod files;
mod hint;
mod text;

use std::collections::BTreeMap;

use ask_user_shared::{FormSchema, Issue, Question, QuestionId};
use leptos::ev::{Event, KeyboardEvent, MouseEvent, focus, keydown};
use leptos::html;
use leptos::prelude::*;
use web_sys::HtmlFormElement;

use self::error_summary::ErrorSummary;
use self::files::Uploads;
use super::cancel::{CancelButton, CancelPanel};
use super::sender::Sender;
use crate::browser::{controls, dom, storage};
use crate::draft::{COMMENT, Draft, REASON, value_control};
use crate::pane::Pane;
use crate::words::shown;

/// HTML by field name, then by option value.
type Previews = BTreeMap<String, BTreeMap<String, String>>;

/// What the parts of one form share.
#[derive(Clone, Copy)]
struct FormState {
    pane: Pane,
    id: StoredValue<QuestionId>,
    title: StoredValue<String>,
    previews: StoredValue<Previews>,
    uploads: Uploads,
    schema: StoredValue<FormSchema>,
    suggested: StoredValue<Draft>,
    element: NodeRef<html::Form>,
    /// Follows the controls.
    draft: RwSignal<Draft>,
    is_draft_kept: RwSignal<bool>,
    /// The faults at the last submit. They stay until the next, so that nothing moves while they are mended.
    issues: RwSignal<Vec<Issue>>,
}

impl FormState {
    /// Stores only the controls that changed, so that two tabs on one question keep each other's typing.
    fn read_controls(self) {
        let Some(form) = self.element.get_untracked() else { return };
        let (before, after) = (self.draft.get_untracked(), controls::read(&form));
        if before != after {
            let merge = |stored: Draft| stored.with_edits(&before.edits_to(&after));
            self.is_draft_kept.set(storage::edit_draft(
                &self.id.read_value(),
                &self.suggested.read_value(),
                merge,
            ));
            self.draft.set(after);
            self.pane.drafts.push(self.pane.api(), self.id.get_value(), self.suggested.get_value());
        }
    }

    fn set_control(self, name: &str, values: &[String]) {
        self.edit_controls(|draft| draft.with(name, values));
    }

    fn edit_controls(self, edit: impl FnOnce(Draft) -> Draft) {
        if let Some(form) = self.element.get_untracked() {
            controls::write(&form, &edit(controls::read(&form)));
            self.read_controls();
        }
    }

    /// A server-rendered form already has its draft, and perhaps more that was typed before hydration.
    fn restore(self, form: &HtmlFormElement) {
        if let Some(saved) = storage::draft(&self.id.read_value()) {
            if !form.has_attribute("data-restored") {
                controls::write(form, &saved);
            }
            self.draft.set(saved);
        }
        self.read_controls();
    }

    /// Takes in what was typed on another device.
    fn pull(self, sender: Sender) {
        self.pane.drafts.pull(
            self.pane.api(),
            self.id.get_value(),
            self.suggested.get_value(),
            move |edits| {
                // The form may be gone. While it is being sent, it must show what was sent.
                if !self.id.is_disposed() && !untrack(|| sender.is_busy()) {
                    self.edit_controls(|draft| draft.with_edits(&edits));
                }
            },
        );
    }

    /// Browsers submit on Enter in any input, which would send the defaults of fields not yet reached.
    /// Here it moves on from a line of text, and submits only from the last field.
    fn on_key(self, event: &KeyboardEvent) {
        let Some(target) = dom::target(event).filter(|_| event.key() == "Enter") else { return };
        let is_line = target.get_attribute("type").as_deref() == Some("text");
        let is_deliberate =
            is_line && !event.repeat() && !dom::is_composing(event) && !event.ctrl_key() && !event.meta_key();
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
        let schema = self.schema.read_value();
        let verdict =
            self.uploads.check_finished(&schema).and_then(|()| self.draft.read_untracked().check(&schema));
        self.issues.set(verdict.map(|reply| sender.submit(reply, None)).err().unwrap_or_default());
    }

    fn fault(self, path: String) -> Memo<Option<String>> {
        Memo::new(move |_| {
            self.issues.read().iter().find(|issue| issue.path == path).map(|issue| shown(&issue.message))
        })
    }
}

#[component]
pub(super) fn Form(
    pane: Pane,
    question: Question,
    previews: Previews,
    draft: RwSignal<Draft>,
    sender: Sender,
) -> impl IntoView {
    let schema = question.asked.form.schema.clone();
    let label = shown(
        schema.submit_label.as_deref().filter(|label| !label.trim().is_empty()).unwrap_or("Send answers"),
    );
    let state = FormState {
        pane,
        id: StoredValue::new(question.id().clone()),
        title: StoredValue::new(question.asked.form.title.clone()),
        previews: StoredValue::new(previews),
        uploads: Uploads::default(),
        suggested: StoredValue::new(Draft::suggested(&schema)),
        schema: StoredValue::new(schema.clone()),
        element: NodeRef::new(),
        draft,
        is_draft_kept: RwSignal::new(true),
        issues: RwSignal::default(),
    };
    Effect::new(move |_| state.element.get().map(|form| state.restore(&form)));
    Effect::new(move || {
        state.pull(sender);
        let listener = window_event_listener(focus, move |_| state.pull(sender));
        on_cleanup(|| listener.remove());
    });
    files::take_pastes(state);
    let is_open = RwSignal::new(false);
    // A comment such as "I need more information" is as good a reason to cancel, so it is offered as one.
    Effect::new(move |was_open: Option<bool>| {
        let typed = draft.get_untracked();
        if is_open.get() && typed.text(REASON).is_empty() {
            state.set_control(REASON, typed.all(COMMENT));
        } else if was_open == Some(true) && !is_open.get() && typed.text(REASON) == typed.text(COMMENT) {
            state.set_control(REASON, &[]);
        }
        is_open.get()
    });
    // Someone who has begun to cancel must not approve by a slip.
    let submit = move |event: &Event| {
        event.prevent_default();
        if !is_open.get_untracked() {
            state.submit(sender);
        }
    };
    // The title has the focus when a question is opened, and is outside the form.
    Effect::new(move || {
        let listener = window_event_listener(keydown, move |event| {
            let is_within =
                dom::target(&event).is_some_and(|target| matches!(target.closest("article"), Ok(Some(_))));
            if is_within && dom::is_send_shortcut(&event) {
                submit(&event);
            }
        });
        on_cleanup(|| listener.remove());
    });
    let on_send_click = |event: MouseEvent| {
        if dom::is_repeat_click(&event) {
            event.prevent_default();
        }
    };
    view! {
        // With this method, a submit before hydration goes nowhere and loses nothing.
        <form
            class="form"
            method="dialog"
            novalidate
            autocomplete="off"
            data-draft-key=storage::draft_key(question.id())
            node_ref=state.element
            on:input=move |_| state.read_controls()
            on:submit=move |event| submit(&event)
            on:keydown=move |event| state.on_key(&event)
        >
            <ErrorSummary state />
            {schema.fields.iter().enumerate().map(|(index, field)| field::view(state, index, field)).collect_view()}
            <div class="form__end">
                <div hidden=move || is_open.get()>
                    {text::remark(state, COMMENT.into(), "comment".into(), "Add a comment", None)}
                </div>
                <p class="failure" hidden=move || state.is_draft_kept.get()>
                    "This browser is not keeping your draft, so a reload would lose it."
                </p>
                {sender.failure()}
                <div class="actions" hidden=move || is_open.get()>
                    <button
                        type="submit"
                        class="button button--primary"
                        aria-busy=move || sender.is_busy().to_string()
                        on:click=on_send_click
                    >
                        {label}
                    </button>
                    <CancelButton sender is_open />
                    <span class="form__status" role="status">{move || sender.is_busy().then_some("Sending…")}</span>
                    <span class="form__shortcut"><kbd>"Ctrl"</kbd> "/" <kbd>"⌘"</kbd> <kbd>"Enter"</kbd></span>
                </div>
                <CancelPanel sender is_open />
            </div>
        </form>
    }
}
