//! Leptos's effect, compiled once for all functions.

use leptos::prelude::Effect;

/// Runs `work` in the browser, and again whenever a signal that it reads changes. `Effect::new`
/// does the same, but adds a copy of its task to the WASM at each use.
pub(crate) fn effect(work: impl FnMut() + 'static) {
    let work: Box<dyn FnMut()> = Box::new(work);
    Effect::new(work);
}
