//! An HTML file or a component, running in a frame that has no origin and no network.

use ask_user_shared::{MAX_RUNTIME_ERRORS, ReviewKind};
use leptos::ev::message;
use leptos::html::{Div, Iframe};
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::ReviewState;
use crate::markup::prelude::*;
use crate::words::printable;

/// In CSS pixels.
const WIDTHS: [(&str, u32); 3] = [("Phone", 375), ("Tablet", 768), ("Desktop", 1280)];
const MAX_ERROR_BYTES: usize = 1_000;

/// `is_draft` runs an HTML file as the person has edited it.
pub(super) fn view(state: ReviewState, is_draft: bool) -> AnyView {
    let stage = NodeRef::<Div>::new();
    let frame = NodeRef::<Iframe>::new();
    let width = RwSignal::new(None::<u32>);
    // The frame keeps its true width, so that its media queries hold, and is drawn smaller where
    // that does not fit.
    let fit = move || {
        state.tab.track();
        let Some((stage, frame)) = stage.get().zip(frame.get()) else {
            return;
        };
        let room = f64::from(stage.client_width());
        if room == 0.0 {
            return;
        }
        let wanted = width.get().map_or(room, f64::from);
        let style = web_sys::HtmlElement::style(&frame);
        let _ = style.set_property("--width", &format!("{wanted}px"));
        let _ = style.set_property("--scale", &(room / wanted).min(1.0).to_string());
    };
    // After the next paint, since a frame on another tab is hidden until then.
    effect(move || {
        fit();
        request_animation_frame(move || {
            if !width.is_disposed() {
                untrack(fit);
            }
        });
    });
    effect(move || {
        state.has_been_shown.set(true);
        // All that the frame can do is to add to these lists, which are text for the agent that
        // wrote it.
        let on_message = window_event_listener(message, move |event| {
            let sender = event.source().map(JsValue::from);
            let is_own = sender.is_some()
                && sender
                    == frame
                        .get_untracked()
                        .and_then(|frame| frame.content_window())
                        .map(JsValue::from);
            if is_own && state.review.read_value().kind == ReviewKind::Component {
                add_report(state.runtime_errors, &event.data(), "runtimeError");
                add_report(state.preview_limits, &event.data(), "previewLimit");
            }
        });
        let on_resize = window_event_listener(leptos::ev::resize, move |_| untrack(fit));
        on_cleanup(|| {
            on_message.remove();
            on_resize.remove();
        });
    });
    let choice = move |(label, pixels): (&'static str, Option<u32>)| {
        view! {
            <button
                type="button"
                aria-pressed=move || (width.get() == pixels).to_string()
                on:click=move |_| width.set(pixels)
            >
                {label}
            </button>
        }
    };
    let choices = [("Fit", None)]
        .into_iter()
        .chain(WIDTHS.map(|(label, pixels)| (label, Some(pixels))));
    let source = state.pane.api.review_url(
        &state.id.read_value(),
        if is_draft {
            "preview?draft=true"
        } else {
            "preview"
        },
    );
    // Set after hydration, so that no error is thrown before anything listens.
    effect(move || {
        if let Some(frame) = frame.get() {
            let source = source.clone();
            let saving = is_draft.then(|| state.draft.flush());
            spawn_local(async move {
                if let Some(saving) = saving {
                    let _ = state.pane.connection.observe(saving.await);
                }
                frame.set_src(&source);
            });
        }
    });
    let is_component = state.review.read_value().kind == ReviewKind::Component;
    let about = match state.review.read_value().export_name.as_deref() {
        Some("default") => "The file’s default component, in a sandbox with no network.".into(),
        Some(name) => format!(
            "The component {}, in a sandbox with no network.",
            printable(name)
        ),
        None if is_component => {
            "Shown by the agent’s preview code, which is not saved, in a sandbox with no network."
                .into()
        }
        None => "It runs in a sandbox, with no network.".into(),
    };
    let limits = move || {
        let mut limits = state.review.read_value().preview_limits.clone();
        limits.extend(state.preview_limits.get());
        let items = limits
            .iter()
            .map(|limit| view! { <li>{printable(limit)}</li> });
        items.collect_view()
    };
    view! {
        <div class="review__tools">
            <p class="field__help">{about}</p>
            <div class="segments" role="group" aria-label="Width">
                {choices.map(choice).collect_view()}
            </div>
        </div>
        <div class="review__stage" node_ref=stage>
            <iframe
                title="Preview"
                sandbox="allow-scripts allow-forms allow-modals"
                node_ref=frame
            ></iframe>
        </div>
        <div class="review__notice review__limits" role="status">
            <p>"Limits of this preview, which the agent is told too:"</p>
            <ul>{limits}</ul>
        </div>
    }
}

/// Adds the text that a message from the frame has under `key`, if there is room and it is new.
fn add_report(reports: RwSignal<Vec<String>>, data: &JsValue, key: &str) {
    let value = js_sys::Reflect::get(data, &key.into());
    let Some(text) = value.ok().and_then(|value| value.as_string()) else {
        return;
    };
    let text = printable(&text[..text.floor_char_boundary(MAX_ERROR_BYTES)]);
    reports.maybe_update(|reports| {
        let is_new = reports.len() < MAX_RUNTIME_ERRORS && !reports.contains(&text);
        if is_new {
            reports.push(text);
        }
        is_new
    });
}
