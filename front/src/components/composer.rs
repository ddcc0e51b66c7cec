//! Where a person writes to an agent, or runs a command. As in a form, the control owns its text.

use ask_user_shared::wire::Composed;
use ask_user_shared::{ComposerCommand, ErrorCode, SessionId, Typed};
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::Textarea;
use leptos::task::spawn_local;

use super::message_ids::MessageIds;
use crate::browser::{dom, storage};
use crate::keys;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::response::Failure;
use crate::words::printable;

const BLOCKED: &str = "Not sent: the agent is waiting for an answer. Your text is kept.";

#[derive(Clone, Copy)]
struct State {
    pane: Pane,
    id: StoredValue<SessionId>,
    is_blocked: Signal<bool>,
    control: NodeRef<Textarea>,
    /// A copy of the control's text.
    text: RwSignal<String>,
    message_ids: MessageIds,
    is_sending: RwSignal<bool>,
    refusal: RwSignal<Option<String>>,
}

fn storage_name(id: &SessionId) -> String {
    format!("composer:{id}")
}

/// Quotes the first word as it was typed, since its slash may be the mistake.
fn unknown_command(text: &str) -> String {
    let word = text
        .split_whitespace()
        .next()
        .unwrap_or_default()
        .trim_end_matches('.');
    format!(
        "There is no command {}. For feedback, type {}.",
        printable(word),
        ComposerCommand::FEEDBACK.usage
    )
}

fn failure_message(failure: Failure) -> String {
    let message = match failure {
        Failure::Refused(error) if error.code == ErrorCode::NotFound => {
            "Not sent: there is no such session. It may have been deleted. Your text is kept."
        }
        Failure::Refused(error) => return error.message,
        Failure::SignedOut(_) => "Not sent: you are signed out. Your text is kept.",
        Failure::Unreadable => {
            "This page is out of date, and cannot tell whether this was saved. Reload it. \
             Your text is kept."
        }
        Failure::Unreachable => {
            "The server did not reply, so this may not be saved. Sending it again is safe."
        }
    };
    message.into()
}

impl State {
    /// Reads the text from the control, and saves it.
    fn read_control(self) {
        let text = self
            .control
            .get_untracked()
            .map(|control| control.value())
            .unwrap_or_default();
        storage::save(&storage_name(&self.id.read_value()), &text);
        self.message_ids.forget_if_edited(&text);
        self.refusal.set(None);
        self.text.set(text);
    }

    fn write(self, text: &str) {
        if let Some(control) = self.control.get_untracked() {
            control.set_value(text);
        }
        self.read_control();
    }

    /// The commands that the text is the start of.
    fn completions(self) -> Vec<ComposerCommand> {
        let prefix = self
            .text
            .read()
            .trim_start()
            .strip_prefix('/')
            .map(str::to_lowercase);
        ComposerCommand::ALL
            .iter()
            .copied()
            .filter(|command| {
                prefix
                    .as_ref()
                    .is_some_and(|prefix| command.name.starts_with(prefix))
            })
            .collect()
    }

    fn complete(self, command: ComposerCommand) {
        self.write(&format!("/{} ", command.name));
        if let Some(control) = self.control.get_untracked() {
            let _ = control.focus();
        }
    }

    fn on_key(self, event: KeyboardEvent) {
        // A phone has no Shift+Enter, so there Enter breaks the line.
        let has_keyboard = window()
            .match_media("(pointer: coarse)")
            .ok()
            .flatten()
            .is_none_or(|touch| !touch.matches());
        let is_enter =
            event.key() == "Enter" && !event.shift_key() && (has_keyboard || keys::is_send(&event));
        let is_tab = event.key() == "Tab" && !event.shift_key();
        match untrack(|| self.completions()).first() {
            _ if dom::is_composing(&event) => return,
            Some(command) if is_enter || is_tab => self.complete(*command),
            _ if is_enter && !event.repeat() => self.send(false),
            _ if is_enter => {}
            _ => return,
        }
        event.prevent_default();
    }

    fn send(self, literal: bool) {
        let text = self.text.get_untracked();
        if self.is_sending.get_untracked() || text.trim().is_empty() {
            return;
        }
        if let Err(why) = self.check(&text, literal) {
            self.refusal.set(Some(why));
            return;
        }
        self.is_sending.set(true);
        self.refusal.set(None);
        let id = Some(self.message_ids.id_for(&text));
        spawn_local(self.deliver(self.id.get_value(), Composed { text, literal, id }));
    }

    /// The error tells the person why `text` may not be sent now.
    fn check(self, text: &str, literal: bool) -> Result<(), String> {
        keys::check_not_interrupted()?;
        match Typed::read(text) {
            Typed::Feedback(_) => Ok(()),
            Typed::UnknownCommand(_) if !literal => Err(unknown_command(text)),
            _ if self.is_blocked.get_untracked() => Err(BLOCKED.into()),
            _ => Ok(()),
        }
    }

    /// The person may leave the page meanwhile, which disposes of the composer's signals.
    async fn deliver(self, session: SessionId, message: Composed) {
        let pane = self.pane;
        let result = pane
            .connection
            .observe(pane.api.compose(&session, &message).await);
        let is_mounted = self.is_sending.try_set(false).is_none();
        if let Err(failure) = result {
            self.refusal.try_set(Some(failure_message(failure)));
            return;
        }
        self.message_ids.confirm(&session);
        // What was typed while the message was on its way stays.
        let rest = |typed: &str| {
            typed
                .strip_prefix(&message.text)
                .unwrap_or(typed)
                .to_owned()
        };
        if is_mounted {
            self.write(&rest(&self.text.get_untracked()));
            pane.reread();
        } else {
            let name = storage_name(&session);
            storage::save(&name, &rest(&storage::load(&name)));
        }
    }
}

#[component]
pub(super) fn Composer(pane: Pane, id: SessionId, is_blocked: Signal<bool>) -> AnyView {
    let state = State {
        pane,
        message_ids: MessageIds::new(&id),
        id: StoredValue::new(id),
        is_blocked,
        control: NodeRef::new(),
        text: RwSignal::default(),
        is_sending: RwSignal::default(),
        refusal: RwSignal::default(),
    };
    // The saved text goes in front of anything that was typed before hydration.
    effect(move || {
        if let Some(control) = state.control.get() {
            state.message_ids.restore();
            let kept = storage::load(&storage_name(&state.id.read_value()));
            state.write(&(kept + &control.value()));
        }
    });
    effect(move || {
        if !is_blocked.get() && state.refusal.read_untracked().as_deref() == Some(BLOCKED) {
            state.refusal.set(None);
        }
    });
    let completion_button = move |command: ComposerCommand| {
        view! {
            <button type="button" class="composer__offer" on:click=move |_| state.complete(command)>
                <code>{command.usage}</code> <span>{command.summary}</span>
            </button>
        }
    };
    let is_unknown_command = move || {
        state.refusal.read().is_some()
            && matches!(Typed::read(&state.text.read()), Typed::UnknownCommand(_))
    };
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        state.send(false);
    };
    view! {
        // With this method, the browser itself never sends the form anywhere.
        <form class="composer" method="dialog" autocomplete="off" on:submit=on_submit>
            <div aria-live="polite">
                {move || state.completions().into_iter().map(completion_button).collect_view()}
            </div>
            <div class="composer__refusal">
                <div role="alert">
                    {move || state.refusal.get().map(|why| view! { <p class="failure">{why}</p> })}
                </div>
                <button
                    type="button"
                    class="text-button"
                    hidden=move || !is_unknown_command()
                    on:click=move |_| state.send(true)
                >
                    "Send it as a message"
                </button>
            </div>
            <div class="composer__row">
                <textarea
                    id="composer"
                    class="input"
                    rows="1"
                    dir="auto"
                    aria-label="Message"
                    placeholder=move || {
                        if is_blocked.get() {
                            "Only /feedback for now"
                        } else {
                            "Message, or / for commands"
                        }
                    }
                    node_ref=state.control
                    on:input=move |_| state.read_control()
                    on:keydown=move |event| state.on_key(event)
                ></textarea>
                <button
                    type="submit"
                    class="button"
                    class:button--primary=move || !is_blocked.get()
                    aria-busy=move || state.is_sending.get().to_string()
                >
                    "Send"
                </button>
            </div>
        </form>
    }
}
