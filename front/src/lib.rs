//! The Questions pane: Leptos components that the server renders (`ssr`) and the browser hydrates
//! (`hydrate`).
//!
//! Most hosts get the pane from the `ask-user` crate's router. One that is itself written in Leptos
//! can put [`QuestionsPane`] and [`ComposerBlocker`] anywhere below a [`QuestionsProvider`].
//! Nothing else here is public API.

// Leptos's view types nest deeply.
#![recursion_limit = "512"]

#[cfg(all(feature = "ssr", feature = "hydrate"))]
compile_error!("`ssr` and `hydrate` together would panic at run time. Enable only one.");

mod approval;
mod boot;
mod browser;
mod call;
mod components;
mod connection;
#[cfg(feature = "ssr")]
mod document;
mod draft;
mod edits;
mod effect;
#[cfg(test)]
mod fixtures;
mod inbox;
mod json;
mod keys;
mod loading;
mod markup;
#[cfg(feature = "ssr")]
#[doc(hidden)]
pub mod operator_page;
mod pane;
mod plain_text;
mod response;
mod review;
mod settings;
mod single_flight;
mod team;
mod timeline;
mod uploads;
mod viewer;
mod words;

pub use components::embedded::{
    ComposerBlocker, QuestionsPane, QuestionsProvider, QuestionsProviderProps, use_pending_question,
};
#[cfg(feature = "ssr")]
#[doc(hidden)]
pub use document::{SERVICE_WORKER, content_security_policy, document};
#[doc(hidden)]
pub use {
    ask_user_shared::{HISTORY_PAGE_SIZE, ReviewPage, Route, SESSION_PAGE_SIZE, Search, Tab},
    boot::{Boot, Content, OPERATOR_PAGE, Workspace},
    components::App,
};

/// The entry point of the WASM module.
#[cfg(feature = "standalone")]
#[doc(hidden)]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() -> Result<(), wasm_bindgen::JsError> {
    use leptos::prelude::*;
    console_error_panic_hook::set_once();
    let text = document()
        .body()
        .and_then(|body| body.get_attribute("data-boot"))
        .unwrap_or_default();
    let boot: Boot =
        json::parse(&text).ok_or_else(|| wasm_bindgen::JsError::new("unreadable page"))?;
    leptos::mount::hydrate_body(|| view! { <App boot /> });
    Ok(())
}
