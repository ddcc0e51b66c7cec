//! Shows the picture of any `button.picture` in a dialog. The buttons come in HTML from the server,
//! so one listener serves them all.

use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlDialogElement, HtmlElement};

use super::dom;

const CONTENT: &str = "<form method=\"dialog\" class=\"enlarger__bar\">\
    <span class=\"enlarger__name\" dir=\"auto\"></span>\
    <label><input type=\"checkbox\">Actual size</label>\
    <button class=\"button\" autofocus>Close</button></form>\
    <div class=\"enlarger__view\" role=\"group\" aria-label=\"Picture\" tabindex=\"0\"></div>";

/// `root` selects the element that holds the pane. The rest of a host's page is left alone.
pub(crate) fn watch(root: &'static str) {
    dom::listen(&document(), "click", move |event| {
        on_click(&event, root);
    });
    dom::listen(&window(), "popstate", |_| {
        if let Some(dialog) = dom::find::<HtmlDialogElement>("dialog.enlarger") {
            dialog.close();
        }
    });
}

fn on_click(event: &Event, root: &str) -> Option<()> {
    let target = dom::target(event)?;
    // Only the backdrop is the dialog itself, since its content fills it.
    if target.matches("dialog.enlarger").ok()? && !dom::is_repeat_click(event.dyn_ref()?) {
        target.dyn_ref::<HtmlDialogElement>()?.close();
    }
    let button = target.closest("button.picture").ok()??;
    open(button.dyn_ref()?, &button.closest(root).ok()??)
}

/// The dialog is outside every form, so no key in it sends anything. `keys` ignores shortcuts
/// in any dialog.
fn open(button: &HtmlElement, root: &Element) -> Option<()> {
    let original = button.query_selector("img").ok()??;
    let picture: Element = original.clone_node().ok()?.dyn_into().ok()?;
    let dialog = document().create_element("dialog").ok()?;
    let is_diagram = button.matches(".markdown-diagram > *").ok()?;
    if is_diagram {
        dialog.set_class_name("enlarger enlarger--diagram");
    } else {
        dialog.set_class_name("enlarger");
        // These give the size in the text, which may be a thumbnail's.
        picture.remove_attribute("width").ok()?;
        picture.remove_attribute("height").ok()?;
    }
    dialog
        .set_attribute("aria-label", "Enlarged picture")
        .ok()?;
    dialog.set_inner_html(CONTENT);
    let name = dialog.query_selector(".enlarger__name").ok()??;
    name.set_text_content(picture.get_attribute("alt").as_deref());
    dialog.last_element_child()?.append_child(&picture).ok()?;
    dom::listen(&dialog, "close", |event| {
        if let Some(closed) = dom::target(&event) {
            closed.remove();
        }
    });
    // On a phone, a wide diagram that was fitted to the dialog would be no larger than before.
    if is_diagram && is_wider_than_screen(&picture) == Some(true) {
        let actual_size = dialog.query_selector("input").ok()??;
        actual_size.set_attribute("checked", "").ok()?;
    }
    root.append_child(&dialog).ok()?;
    // A dialog gives the focus back when it closes, and Safari does not focus a clicked button.
    button.focus().ok()?;
    dialog.dyn_ref::<HtmlDialogElement>()?.show_modal().ok()
}

fn is_wider_than_screen(picture: &Element) -> Option<bool> {
    let width: i32 = picture.get_attribute("width")?.parse().ok()?;
    Some(width > document().document_element()?.client_width())
}
