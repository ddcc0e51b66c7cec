//! The files that an agent attached to its question.

use ask_user_shared::{AgentFile, Question, QuestionId};
use leptos::task::spawn_local;

use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::words::{printable, size};

/// Of a longer text, only this much is shown in the page.
const MAX_SHOWN_BYTES: usize = 200_000;

pub(super) fn view(pane: Pane, question: &Question) -> Option<AnyView> {
    let mut pictures = Vec::new();
    let mut others = Vec::new();
    for (index, file) in question.asked.attachments.iter().enumerate() {
        let url = pane.api.attachment_url(question.id(), index);
        if file.is_inline {
            continue;
        } else if file.is_picture() {
            pictures.push(picture(file, url));
        } else {
            let text = (file.content_type == "text/plain")
                .then(|| text(pane, question.id().clone(), index));
            others.push(view! { <li>{caption(file, url)} {text}</li> });
        }
    }
    if pictures.is_empty() && others.is_empty() {
        return None;
    }
    let list = view! { <ul class="agent-files" aria-label="Attachments">{pictures} {others}</ul> };
    Some(list)
}

fn picture(file: &AgentFile, url: String) -> AnyView {
    let name = printable(&file.path);
    view! {
        <li class="agent-files__picture">
            <button type="button" class="picture" aria-label=format!("Enlarge {name}")>
                <img src=url.clone() alt=name.clone() loading="lazy" />
            </button>
            {caption(file, url)}
        </li>
    }
}

fn caption(file: &AgentFile, url: String) -> AnyView {
    view! {
        <p class="meta">
            <a href=url download><bdi>{printable(&file.path)}</bdi></a>
            <span>{size(file.size)}</span>
        </p>
    }
}

/// The text is fetched when the person opens it.
fn text(pane: Pane, id: QuestionId, index: usize) -> AnyView {
    let shown = RwSignal::new(String::from("Loading…"));
    let is_loaded = StoredValue::new(false);
    let load = move |_| {
        if is_loaded.get_value() {
            return;
        }
        let id = id.clone();
        spawn_local(async move {
            let fetched = pane.api.attachment_text(&id, index).await;
            let Ok(text) = pane.connection.observe(fetched) else {
                shown.try_set("This could not be loaded.".into());
                return;
            };
            let mut start = printable(&text[..text.floor_char_boundary(MAX_SHOWN_BYTES)]);
            if text.len() > MAX_SHOWN_BYTES {
                start += "\n… Download the file to read the rest.";
            }
            is_loaded.try_set_value(true);
            shown.try_set(start);
        });
    };
    view! {
        <details class="remark" on:toggle=load>
            <summary>"Show its text"</summary>
            <pre tabindex="0">{shown}</pre>
        </details>
    }
}
