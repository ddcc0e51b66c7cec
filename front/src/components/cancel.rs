//! The two ways to end a question without deciding: cancelling it, and asking back.

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html::{Button, Textarea};

use super::sender::Sender;
use crate::browser::dom;
use crate::draft::{ASKS_BACK, COMMENT, REASON, REASON_DISMISSED, TICKED};
use crate::markup::prelude::*;
use crate::{keys, words};

/// What a [`CancelButton`] and its [`CancelPanel`] share.
#[derive(Clone, Copy)]
pub(super) struct CancelState {
    sender: Sender,
    is_open: RwSignal<bool>,
    button: NodeRef<Button>,
    ask_button: NodeRef<Button>,
    reason: NodeRef<Textarea>,
}

impl CancelState {
    pub fn new(sender: Sender) -> Self {
        // Someone who had begun to cancel, before a reload or elsewhere, must not be offered the
        // send button again.
        let has_begun = Memo::new(move |_| sender.draft.values.read().has_begun_to_cancel());
        let is_open = RwSignal::new(has_begun.get_untracked());
        effect(move || {
            if has_begun.get() {
                is_open.set(true);
            }
        });
        // The page may be older than the browser's draft. A change from elsewhere never brings the
        // send button back.
        let is_dismissed =
            Memo::new(move |_| sender.draft.values.read().text(REASON_DISMISSED) == TICKED);
        effect(move || {
            if is_dismissed.get()
                && !sender
                    .draft
                    .unseen
                    .read_untracked()
                    .contains(REASON_DISMISSED)
            {
                is_open.set(false);
            }
        });
        Self {
            sender,
            is_open,
            button: NodeRef::new(),
            ask_button: NodeRef::new(),
            reason: NodeRef::new(),
        }
    }

    pub fn is_open(self) -> bool {
        self.is_open.get()
    }

    /// Whether the panel is for a question to the agent, and not for a reason to cancel.
    fn asks_back(self) -> bool {
        self.sender.draft.values.read().text(ASKS_BACK) == TICKED
    }

    fn open(self, asks_back: bool) {
        let draft = self.sender.draft;
        if asks_back != untrack(|| self.asks_back()) {
            draft.save_typed(ASKS_BACK, asks_back.then(|| TICKED.to_owned()).as_slice());
        }
        let typed = draft.values.get_untracked();
        if !typed.text(REASON).is_empty() {
            draft.set(REASON_DISMISSED, &[]);
        } else if !typed.text(COMMENT).is_empty() {
            // A comment such as "I need more information" is as good a reason to cancel, so it is
            // offered as one.
            draft.set(REASON, typed.all(COMMENT));
        }
        self.is_open.set(true);
        keys::pause_shortcuts();
        // The focus moves after the frame, since what is still hidden cannot take it.
        let reason = self.reason.get_untracked();
        request_animation_frame(move || {
            if let Some(reason) = reason {
                dom::focus_element(&reason);
            }
        });
    }

    fn close(self) {
        let draft = self.sender.draft;
        let typed = draft.values.get_untracked();
        match typed.text(REASON) {
            "" => {}
            reason if reason == typed.text(COMMENT) => draft.set(REASON, &[]),
            _ => draft.set(REASON_DISMISSED, &[TICKED.into()]),
        }
        self.is_open.set(false);
        let opener = if untrack(|| self.asks_back()) {
            self.ask_button
        } else {
            self.button
        };
        let button = opener.get_untracked();
        request_animation_frame(move || {
            if let Some(button) = button {
                dom::focus_element(&button);
            }
        });
    }

    fn confirm(self) {
        let text = self
            .reason
            .get_untracked()
            .map(|reason| reason.value())
            .unwrap_or_default();
        self.sender.cancel(text, untrack(|| self.asks_back()));
    }
}

/// The buttons that open a [`CancelPanel`]. A prompt is left to its terminal instead of cancelled.
#[component]
pub(super) fn CancelButton(cancelling: CancelState) -> AnyView {
    let is_open_for =
        move |asks_back| (cancelling.is_open() && cancelling.asks_back() == asks_back).to_string();
    let is_prompt = cancelling
        .sender
        .question
        .read_value()
        .asked
        .prompt
        .is_some();
    let cancel = move |event: MouseEvent| {
        if !is_prompt {
            cancelling.open(false);
        } else if !dom::is_repeat_click(&event) {
            // With no reason, the agent is told nothing and its terminal keeps the prompt.
            cancelling.sender.cancel(String::new(), false);
        }
    };
    view! {
        <button
            type="button"
            class="button"
            disabled=move || cancelling.sender.is_busy()
            aria-controls="cancel-panel"
            aria-expanded=move || is_open_for(true)
            node_ref=cancelling.ask_button
            on:click=move |_| cancelling.open(true)
        >
            "Ask back"
        </button>
        <button
            type="button"
            id="cancel-button"
            class="button"
            disabled=move || cancelling.sender.is_busy()
            aria-controls=(!is_prompt).then_some("cancel-panel")
            aria-expanded=move || (!is_prompt).then(|| is_open_for(false))
            data-decides=is_prompt
            node_ref=cancelling.button
            on:click=cancel
        >
            {if is_prompt { "Answer in the terminal" } else { "Cancel" }}
        </button>
    }
}

struct PanelWords {
    label: &'static str,
    help: &'static str,
    button: &'static str,
    button_class: &'static str,
}

const CANCEL_WORDS: PanelWords = PanelWords {
    label: "Why are you cancelling?",
    help: "The agent is told that nobody decided. It gets this reason, and nothing else that you \
           typed.",
    button: "Cancel question",
    button_class: "button button--danger",
};

const ASK_BACK_WORDS: PanelWords = PanelWords {
    label: "What do you need to know?",
    help: "The agent is told to reply and ask again. Nothing is decided. Your answers so far are \
           kept for its next question, apart from any files.",
    button: "Send question",
    button_class: "button button--primary",
};

const ASK_BACK_ON_REVIEW: &str = "The agent is told to reply and ask again. Nothing is decided. \
    Your line comments and edits stay on this page, and do not go to the next version.";

#[component]
pub(super) fn CancelPanel(cancelling: CancelState) -> AnyView {
    let on_key = move |event: KeyboardEvent| {
        // In here the shortcut must not reach the form and send its answers.
        event.stop_propagation();
        if keys::is_send(&event) {
            event.prevent_default();
            cancelling.confirm();
        } else if event.key() == "Escape" && !dom::is_composing(&event) {
            cancelling.close();
        }
    };
    let on_confirm = move |event: MouseEvent| {
        if !dom::is_repeat_click(&event) {
            cancelling.confirm();
        }
    };
    let is_review = cancelling
        .sender
        .question
        .read_value()
        .asked
        .review
        .is_some();
    let words = move || match (cancelling.asks_back(), is_review) {
        (true, true) => PanelWords {
            help: ASK_BACK_ON_REVIEW,
            ..ASK_BACK_WORDS
        },
        (true, false) => ASK_BACK_WORDS,
        (false, _) => CANCEL_WORDS,
    };
    let reason = words::textarea_html(cancelling.sender.draft.initial.read_value().text(REASON));
    view! {
        <div
            id="cancel-panel"
            class="cancel"
            hidden=move || !cancelling.is_open()
            on:keydown=on_key
        >
            <label class="field__label" for=REASON>
                {move || words().label}
                <span class="field__optional" hidden=move || cancelling.asks_back()>
                    " (optional)"
                </span>
            </label>
            <p id="cancel-help" class="field__help">{move || words().help}</p>
            <textarea
                id=REASON
                name=REASON
                class="input"
                rows="2"
                dir="auto"
                aria-describedby="cancel-help"
                node_ref=cancelling.reason
                inner_html=reason
            ></textarea>
            <div class="actions">
                <button
                    type="button"
                    class=move || words().button_class
                    data-sends=""
                    on:click=on_confirm
                >
                    {move || words().button}
                </button>
                <button type="button" class="button" on:click=move |_| cancelling.close()>
                    "Keep it open"
                </button>
            </div>
        </div>
    }
}
