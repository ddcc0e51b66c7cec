//! The control of a file field. A file is uploaded as soon as it is pasted, dropped or picked, so
//! that the draft holds only its id, and a file that is refused costs nothing else.

use ask_user_shared::{FieldKind, FormSchema, Issue, MAX_FILE_BYTES, MAX_FILES};
use leptos::ev::{self, DragEvent, Event};
use web_sys::{ClipboardEvent, File, HtmlInputElement};

use super::FormState;
use super::field::Control;
use crate::browser::dom;
use crate::components::attachment::attachment;
use crate::draft::value_control;
use crate::markup::prelude::*;
use crate::uploads;
use crate::words::{printable, size};

/// Sending while a file has not arrived would leave it out silently.
pub(super) fn check_finished(state: FormState) -> Result<(), Vec<Issue>> {
    let uploads = state.pane.uploads;
    for (index, field) in state.schema.read_value().fields.iter().enumerate() {
        let control = value_control(index);
        let error = if !uploads.running(state.draft, &control).is_empty() {
            "Wait for the upload to finish, then send again.".into()
        } else if let Some(name) = uploads.unfinished(state.draft, &control).first() {
            format!("Attach {name} again, or leave it out.")
        } else {
            continue;
        };
        return Err(vec![Issue::new(format!("values.{}", field.name), error)]);
    }
    Ok(())
}

pub(super) fn picker(control: &Control) -> AnyView {
    let state = control.state;
    let name = StoredValue::new(control.name.clone());
    let is_dragged_over = RwSignal::new(false);
    let on_pick = move |event: Event| {
        let input: HtmlInputElement = event_target(&event);
        attach(state, &name.read_value(), dom::files(input.files()));
        // Lets the same file be picked again.
        input.set_value("");
    };
    let on_drag = move |event: DragEvent| {
        event.prevent_default();
        is_dragged_over.set(true);
    };
    let on_drop = move |event: DragEvent| {
        event.prevent_default();
        is_dragged_over.set(false);
        attach(
            state,
            &name.read_value(),
            dom::files(event.data_transfer().and_then(|dropped| dropped.files())),
        );
    };
    let uploads = state.pane.uploads;
    let refused = move || {
        let own = state
            .refused_files
            .get()
            .into_iter()
            .filter(|(control, _)| *control == *name.read_value());
        own.map(|(_, why)| view! { <p class="failure">{why}</p> })
            .collect_view()
    };
    let running = move || {
        let row = |file: &String| {
            let text = format!("Uploading {}…", printable(file));
            view! { <li class="field__help">{text}</li> }
        };
        let files = uploads.running(state.draft, &name.read_value());
        files.iter().map(row).collect_view()
    };
    let unfinished = Memo::new(move |_| uploads.unfinished(state.draft, &name.read_value()));
    let files = Memo::new(move |_| state.draft.values.read().files(&name.read_value()));
    let row = move |file: ask_user_shared::Attachment| {
        let about = attachment(state.pane, &file);
        let label = format!("Remove {}", printable(&file.name));
        let remove = move |_| {
            dom::focus_control(&name.read_value());
            let name = name.read_value();
            let rest = state
                .draft
                .values
                .get_untracked()
                .with_files(&name, |files| files.retain(|kept| *kept != file));
            state.draft.set(&name, rest.all(&name));
        };
        view! {
            <li>
                {about}
                <button type="button" class="text-button" aria-label=label on:click=remove>
                    "Remove"
                </button>
            </li>
        }
    };
    view! {
        <div
            class="files__target"
            class:files__target--aimed=is_dragged_over
            on:dragover=on_drag
            on:dragleave=move |_| is_dragged_over.set(false)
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
        <div role="alert">
            {refused}
            {move || {
                unfinished
                    .get()
                    .into_iter()
                    .map(|file| unfinished_file(state, name.get_value(), file))
                    .collect_view()
            }}
        </div>
        <ul class="files" aria-live="polite">
            <For each=move || files.get() key=|file| file.file_id.clone() children=row />
            {running}
        </ul>
    }
}

fn unfinished_file(state: FormState, control: String, name: String) -> AnyView {
    let words = match state.pane.uploads.failure(state.draft, &control, &name) {
        Some(why) => not_attached(&printable(&name), &why),
        None => format!(
            "{} has not finished uploading. \
             Attach it again, unless another tab or device is still sending it.",
            printable(&name)
        ),
    };
    let label = format!("Leave out {}", printable(&name));
    let leave_out = move |_| {
        dom::focus_control(&control);
        uploads::leave_out(state.draft, &control, &name);
    };
    view! {
        <div class="warning">
            <p>{words}</p>
            <div class="warning__actions">
                <button type="button" class="text-button" aria-label=label on:click=leave_out>
                    "Leave out"
                </button>
            </div>
        </div>
    }
}

/// A file that is pasted anywhere on the page goes to the file field that has the focus, else to
/// the first.
pub(super) fn listen_for_pastes(state: FormState) {
    let on_paste = move |event: ClipboardEvent| {
        let controls = file_controls(&state.schema.read_value());
        let clipboard = event.clipboard_data()?;
        let focused = document().active_element()?;
        let files = dom::files(clipboard.files());
        // A spreadsheet copies its cells as text and as a picture. In a text box, the text is what
        // is meant.
        let is_typing = focused.matches("textarea, [type=text]") == Ok(true)
            && !clipboard.get_data("text/plain").ok()?.is_empty();
        let control = controls
            .iter()
            .find(|control| **control == focused.id())
            .or(controls.first())?;
        if !files.is_empty() && !is_typing {
            event.prevent_default();
            attach(state, control, files);
        }
        Some(())
    };
    effect(move || {
        let listener = window_event_listener(ev::paste, move |event| {
            on_paste(event);
        });
        on_cleanup(|| listener.remove());
    });
}

fn file_controls(schema: &FormSchema) -> Vec<String> {
    let fields = schema
        .fields
        .iter()
        .enumerate()
        .filter(|(_, field)| matches!(field.kind, FieldKind::File(_)));
    fields.map(|(index, _)| value_control(index)).collect()
}

fn attach(state: FormState, control: &str, files: Vec<File>) {
    let uploads = state.pane.uploads;
    let count = |control: &String| {
        state.draft.values.read().files(control).len() + uploads.running(state.draft, control).len()
    };
    state.refused_files.set(Vec::new());
    for file in files {
        let taken: usize = untrack(|| {
            file_controls(&state.schema.read_value())
                .iter()
                .map(count)
                .sum()
        });
        let bytes = file.size() as u64;
        let why = if bytes > MAX_FILE_BYTES as u64 {
            format!(
                "It is {}, and the limit is {} MB.",
                size(bytes),
                MAX_FILE_BYTES >> 20
            )
        } else if taken >= MAX_FILES {
            format!("An answer can have {MAX_FILES} files.")
        } else {
            uploads.start(state.draft, control, file);
            continue;
        };
        state
            .refused_files
            .write()
            .push((control.into(), not_attached(&printable(&file.name()), &why)));
    }
}

fn not_attached(name: &str, why: &str) -> String {
    format!("{name} was not attached. {why}")
}
