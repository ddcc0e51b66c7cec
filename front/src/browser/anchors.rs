//! Follows a link to a heading or a footnote within its own rendered text. The address stays as it
//! is, so Back still leaves the question, and a host's router sees nothing.

use leptos::prelude::document;
use web_sys::Event;

use super::dom;

pub(crate) fn watch() {
    dom::listen_first(&document(), "click", |event| {
        follow(&event);
    });
}

fn follow(event: &Event) -> Option<()> {
    let target = dom::target(event)?;
    let link = target.closest(".markdown a[href^='#md-']").ok()??;
    event.prevent_default();
    let href = link.get_attribute("href")?;
    let id = href.strip_prefix('#')?;
    // The same text can be on a page twice, with the same ids.
    let text = link.closest(".markdown").ok()??;
    let mut places = dom::all(&text, "[id]").into_iter();
    let Some(place) = places.find(|place| place.id() == id) else {
        // As in any page, `#` and `#top` lead to the start.
        if id.ends_with('-') || id.ends_with("-top") {
            text.scroll_into_view();
        }
        return None;
    };
    while let Ok(Some(folded)) = place.closest("details:not([open])") {
        folded.set_attribute("open", "").ok()?;
    }
    // Setting the attribute lets a heading take the focus, so that Tab goes on from there.
    place.set_tab_index(place.tab_index());
    place.scroll_into_view();
    place.focus().ok()
}
