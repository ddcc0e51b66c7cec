//! A link within the pane.

use ask_user_shared::Route;
use leptos::ev::MouseEvent;

use crate::markup::prelude::*;
use crate::pane::Pane;

/// A real link, so that it works before hydration and can be opened in a new tab.
#[component]
pub(super) fn Link(
    pane: Pane,
    to: Route,
    #[prop(optional)] class: &'static str,
    /// The selector of a text box on that page, if the link is a way to type in it.
    #[prop(optional)]
    focus: Option<&'static str>,
    /// Called on any click, even one that opens a new tab.
    #[prop(optional)]
    on_click: Option<Box<dyn Fn()>>,
    children: Children,
) -> AnyView {
    let href = pane.href(&to);
    let target = to.clone();
    let follow = move |event: MouseEvent| {
        if event.button() == 0
            && !(event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key())
        {
            event.prevent_default();
            match focus {
                Some(selector) => pane.navigate_and_focus(target.clone(), selector),
                None => pane.navigate(target.clone()),
            }
        }
        if let Some(on_click) = &on_click {
            on_click();
        }
    };
    let current = move || (*pane.route.read() == to).then_some("page");
    view! { <a href=href class=class aria-current=current on:click=follow>{children()}</a> }
}
