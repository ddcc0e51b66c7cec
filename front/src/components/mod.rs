//! The views. Their stylesheets are in `style/components`.

mod answers;
mod attachment;
mod blocker;
mod cancel;
mod composer;
mod dialogs;
mod empty;
mod entry;
mod form;
mod history;
mod icon;
mod inbox;
mod link;
mod notices;
mod outcome;
mod question;
mod review;
mod row;
mod sender;
mod session;
mod shell;
mod shortcuts;
mod sign_in;
mod verdict;

use leptos::prelude::*;

use self::shell::Shell;
use self::sign_in::SignIn;
use crate::Boot;
use crate::pane::Pane;

/// The whole pane.
#[component]
pub fn App(boot: Boot) -> impl IntoView {
    let Boot { base_path, now, route, signed_in } = boot;
    // Says that the page now responds to more than typing.
    Effect::new(|_| document().body().map(|body| body.set_attribute("data-hydrated", "")));
    match signed_in {
        Some(workspace) => view! { <Shell pane=Pane::new(base_path, now, route, workspace) /> }.into_any(),
        None => view! { <SignIn base_path route /> }.into_any(),
    }
}
