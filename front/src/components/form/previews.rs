//! The previews of a field's options, which the server has rendered.

use std::collections::BTreeMap;

use ask_user_shared::{Choice, Field};

use super::field::Control;
use crate::markup::prelude::*;
use crate::words::printable;

/// A field whose previews are longer than this in all, without their tags, starts with them folded.
const MAX_OPEN_BYTES: usize = 1_500;

pub(super) struct Previews {
    /// HTML by option value.
    html: BTreeMap<String, String>,
    are_open: bool,
}

impl Previews {
    pub fn of(control: &Control, field: &Field) -> Self {
        let all = control.state.previews.read_value();
        let html = all.get(&field.name).cloned().unwrap_or_default();
        let bytes: usize = html.values().map(|html| text_bytes(html)).sum();
        Self {
            html,
            are_open: bytes <= MAX_OPEN_BYTES,
        }
    }

    /// Whether to lay the options out as a grid. A diagram would be too small to read there.
    pub fn are_pictures(&self) -> bool {
        let is_picture =
            |html: &&String| has_picture(html) && !html.contains("<div class=\"markdown-diagram\"");
        self.html.values().filter(is_picture).count() * 2 > self.html.len()
    }

    /// A picture is what the person chooses by, so it is never folded.
    pub fn view(&self, option: &Choice) -> Option<AnyView> {
        let html = self.html.get(&option.value)?;
        let body = || view! { <div class="markdown" dir="auto" inner_html=html.clone()></div> };
        let can_fold = !has_picture(html);
        let fixed = (!can_fold).then(|| view! { <div class="choice__picture">{body()}</div> });
        let folding = can_fold.then(|| {
            view! {
                <details class="remark choice__preview" open=self.are_open>
                    <summary>
                        "Preview"
                        <span class="visually-hidden">
                            {format!(" of {}", printable(option.caption()))}
                        </span>
                    </summary>
                    {body()}
                </details>
            }
        });
        Some((fixed, folding).erase())
    }
}

/// In the server's HTML, a `<` always begins a tag.
fn has_picture(html: &str) -> bool {
    html.contains("<img ")
}

fn text_bytes(html: &str) -> usize {
    let texts = html.split('<').filter_map(|part| part.split_once('>'));
    texts.map(|(_, text)| text.len()).sum()
}
