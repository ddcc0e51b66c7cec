//! Leptos's effect, compiled once for all functions.

use leptos::prelude::Effect;

use crate::call::Call;

/// Runs `work` in the browser, and again whenever a signal that it reads changes. `Effect::new`
/// does the same, but adds a copy of its task to the WASM at each use.
pub(crate) fn effect(mut work: impl FnMut() + 'static) {
    boxed_effect(Box::new(move |()| work()));
}

fn boxed_effect(mut work: Box<dyn Call<(), ()>>) {
    Effect::new(move || work.run(()));
}
