//! The control of a file field. A file is uploaded as soon as it is pasted, dropped or picked, so that the draft holds
//! only its id, and a file that is refused costs nothing else.

use ask_user_shared::{FieldKind, FormSchema, Issue, MAX_FILE_BYTES, MAX_FILES};
use leptos::ev::{self, DragEvent, Event};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{ClipboardEvent, File, HtmlInputElement};

use super::FormState;
use super::field::Control;
use crate::browser::api::Failure;
use crate::browser::{dom, storage};
use crate::components::attachment::attachment;
use crate::draft::{Draft, value_control};
use crate::words::{shown, size};

/// Each entry is a field's control and some words: the name of a file on its way, or why one was not attached.
#[derive(Clone, Copy, Default)]
pub(super) struct Uploads {
    running: RwSignal<Vec<(String, String)>>,
    refused: RwSignal<Vec<(String, String)>>,
}

impl Uploads {
    /// Sending now would leave a file out without a word.
    pub fn check_finished(self, schema: &FormSchema) -> Result<(), Vec<Issue>> {
        let running = self.running.read_untracked();
        let is_running = |index: usize| running.iter().any(|(control, _)| *control == value_control(index));
        match schema.fields.iter().enumerate().find(|(index, _)| is_running(*index)) {
            Some((_, field)) => Err(vec![Issue::new(
                format!("values.{}", field.name),
                "Wait for the upload to finish, then send again.",
            )]),
            None => Ok(()),
        }
    }
}

pub(super) fn picker(control: &Control) -> AnyView {
    let (state, name, is_aimed_at) =
        (control.state, StoredValue::new(control.name.clone()), RwSignal::new(false));
    let on_pick = move |event: Event| {
        let input: HtmlInputElement = event_target(&event);
        attach(state, &name.read_value(), dom::files(input.files()));
        // Lets the same file be picked again.
        input.set_value("");
    };
    let on_drag = move |event: DragEvent| {
        event.prevent_default();
        is_aimed_at.set(true);
    };
    let on_drop = move |event: DragEvent| {
        event.prevent_default();
        is_aimed_at.set(false);
        attach(
            state,
            &name.read_value(),
            dom::files(event.data_transfer().and_then(|dropped| dropped.files())),
        );
    };
    let words = move |entries: RwSignal<Vec<(String, String)>>| {
        let own = entries.get().into_iter().filter(|(control, _)| *control == *name.read_value());
        own.map(|(_, words)| words).collect::<Vec<_>>()
    };
    let files = Memo::new(move |_| state.draft.read().files(&name.read_value()));
    let row = move |file: ask_user_shared::Attachment| {
        let (about, label) = (attachment(state.pane, &file), format!("Remove {}", shown(&file.name)));
        let remove = move |_| {
            dom::focus_control(&name.read_value());
            state.edit_controls(|draft| {
                draft.with_files(&name.read_value(), |files| files.retain(|kept| *kept != file))
            });
        };
        view! { <li>{about} <button type="button" class="text-button" aria-label=label on:click=remove>"Remove"</button></li> }
    };
    view! {
        <input type="hidden" name=control.name.clone() />
        <div
            class="files__target"
            class:files__target--aimed=is_aimed_at
            on:dragover=on_drag
            on:dragleave=move |_| is_aimed_at.set(false)
            on:drop=on_drop
        >
            <input
                type="file"
                id=control.name.clone()
                multiple
                aria-invalid=control.invalid()
                aria-describedby=control.described_by()
                on:change=on_pick
            />
            <span class="button" aria-hidden="true">"Choose files"</span>
            <span>"or paste or drop them here"</span>
        </div>
        <div role="alert">{move || words(state.uploads.refused).into_iter().map(|why| view! { <p class="failure">{why}</p> }).collect_view()}</div>
        <ul class="files" aria-live="polite">
            <For each=move || files.get() key=|file| file.file_id.clone() children=row />
            {move || words(state.uploads.running).into_iter().map(|name| view! { <li class="field__help">{format!("Uploading {name}…")}</li> }).collect_view()}
        </ul>
    }
    .into_any()
}

/// A file that is pasted anywhere on the page goes to the file field that has the focus, else to the first.
pub(super) fn take_pastes(state: FormState) {
    let on_paste = move |event: ClipboardEvent| {
        let (controls, clipboard) = (file_controls(&state.schema.read_value()), event.clipboard_data()?);
        let focused = document().active_element()?;
        let files = dom::files(clipboard.files());
        // A spreadsheet copies its cells as text and as a picture. In a text box, the text is what is meant.
        let is_typing = focused.matches("textarea, [type=text]") == Ok(true)
            && !clipboard.get_data("text/plain").ok()?.is_empty();
        let control = controls.iter().find(|control| **control == focused.id()).or(controls.first())?;
        (!files.is_empty() && !is_typing).then(|| {
            event.prevent_default();
            attach(state, control, files);
        })
    };
    Effect::new(move || {
        let listener = window_event_listener(ev::paste, move |event| {
            on_paste(event);
        });
        on_cleanup(|| listener.remove());
    });
}

fn file_controls(schema: &FormSchema) -> Vec<String> {
    let fields =
        schema.fields.iter().enumerate().filter(|(_, field)| matches!(field.kind, FieldKind::File(_)));
    fields.map(|(index, _)| value_control(index)).collect()
}

fn attach(state: FormState, control: &str, files: Vec<File>) {
    let Uploads { running, refused } = state.uploads;
    refused.set(Vec::new());
    for file in files {
        let attached: usize = (file_controls(&state.schema.read_value()).iter())
            .map(|control| state.draft.read_untracked().files(control).len())
            .sum();
        let (name, bytes) = (shown(&file.name()), file.size() as u64);
        let why = if bytes > MAX_FILE_BYTES as u64 {
            format!("It is {}, and the limit is {} MB.", size(bytes), MAX_FILE_BYTES >> 20)
        } else if attached + running.read_untracked().len() >= MAX_FILES {
            format!("An answer can have {MAX_FILES} files.")
        } else {
            upload(state, control.into(), file);
            continue;
        };
        refused.write().push((control.into(), not_attached(&name, &why)));
    }
}

fn not_attached(name: &str, why: &str) -> String {
    format!("{name} was not attached. {why}")
}

fn upload(state: FormState, control: String, file: File) {
    let (pane, id, suggested) = (state.pane, state.id.get_value(), state.suggested.get_value());
    let entry = (control.clone(), shown(&file.name()));
    state.uploads.running.write().push(entry.clone());
    spawn_local(async move {
        let uploaded = pane.noting_connection(pane.api().upload(&id, file).await);
        // The person may have moved on, and this form with them.
        let is_shown = state.uploads.running.try_update(|running| {
            running.iter().position(|other| *other == entry).map(|place| running.remove(place))
        });
        let why = match uploaded {
            Ok(file) => {
                let add = |draft: Draft| draft.with_files(&control, |files| files.push(file));
                match is_shown {
                    Some(_) => state.edit_controls(add),
                    None => {
                        storage::edit_draft(&id, &suggested, add);
                        pane.drafts.push(pane.api(), id, suggested);
                    }
                }
                return;
            }
            Err(Failure::Unreachable) => "The server did not reply. Try again.".into(),
            Err(Failure::SignedOut(_)) => "Sign in, then try again.".into(),
            Err(Failure::Refused(error)) => error.to_string(),
        };
        state.uploads.refused.try_update(|refused| refused.push((control, not_attached(&entry.1, &why))));
    });
}
