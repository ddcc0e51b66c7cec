//! A file that is attached to a draft or an answer.

use ask_user_shared::Attachment;

use super::icon::Icon;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::words::{printable, size};

pub(super) fn attachment(pane: Pane, file: &Attachment) -> AnyView {
    let url = pane.api.file_url(file);
    let picture = if file.is_image() {
        view! { <img src=url.clone() alt="" /> }
    } else {
        Icon::File.view()
    };
    view! {
        <a class="attachment" href=url download>
            <span class="attachment__picture">{picture}</span>
            <span class="attachment__name" dir="auto">{printable(&file.name)}</span>
            <span class="attachment__size">{size(file.size)}</span>
        </a>
    }
}
