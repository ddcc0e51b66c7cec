//! The pane's `view!`, in which every view has the same type: `AnyView`.
//!
//! Leptos's own macro gives each piece of markup a type of its own, and the compiler then writes
//! the code that builds, hydrates and updates it once for each type. That was half of the WASM.
//! This macro takes the same syntax, and makes Leptos's views and attributes from a few types only.
//! Leptos's `--cfg erase_components` does much the same, but the server and the WASM must agree on
//! it, and a library cannot set it for its host.

mod element;
mod erase;
mod list;
mod render;
mod value;

pub(crate) use self::element::Element;
pub(crate) use self::erase::Erase;

/// Leptos's prelude, with our `view!` and `For` in place of its own.
pub(crate) mod prelude {
    pub(crate) use ask_user_macros::view;
    pub(crate) use leptos::prelude::*;

    pub(crate) use super::Erase;
    pub(crate) use super::list::For;
    pub(crate) use crate::effect::effect;
}
