//! A file that is attached to a draft or an answer.

use ask_user_shared::Attachment;
use leptos::prelude::*;

use super::icon::Icon;
use crate::pane::Pane;
use crate::words::{shown, size};

pub(super) fn attachment(pane: Pane, file: &Attachment) -> impl IntoView + use<> {
    let url = pane.api.file_url(file);
    let picture = match file.is_image() {
        true => view! { <img src=url.clone() alt="" /> }.into_any(),
        false => Icon::File.view().into_any(),
    };
    view! {
        <a class="attachment" href=url download>
            <span class="attachment__picture">{picture}</span>
            <span class="attachment__name" dir="auto">{shown(&file.name)}</span>
            <span class="attachment__size">{size(file.size)}</span>
        </a>
    }
}
