//! The views. Their stylesheets are in `style/components`.

mod action;
mod agent_files;
mod answers;
mod approver;
mod attachment;
mod audience;
mod blocker;
mod cancel;
mod centre;
mod composer;
mod decision;
mod delete;
mod dialogs;
mod draft_notices;
pub(crate) mod embedded;
mod empty;
mod entry;
mod exchanges;
mod form;
mod hand_over;
mod history;
mod home;
mod icon;
mod inbox;
mod labels;
mod link;
mod message_ids;
mod notices;
mod outcome;
mod people;
mod presence;
mod project_menu;
mod prompt;
mod question;
mod review;
mod row;
mod sender;
mod session;
mod shell;
mod shortcuts;
mod sign_in;
mod status;
mod who;

use ask_user_shared::Route;

use self::embedded::{Framed, post_signed_out};
use self::shell::Shell;
use self::sign_in::SignIn;
use crate::boot::{Boot, Workspace};
use crate::markup::prelude::*;
use crate::pane::Pane;

/// The whole pane.
#[component]
pub fn App(boot: Boot) -> AnyView {
    let Boot {
        base_path,
        frame_origins,
        now,
        route,
        signed_in,
    } = boot;
    // Marks the page as interactive, which the browser tests wait for.
    effect(|| {
        if let Some(body) = document().body() {
            let _ = body.set_attribute("data-hydrated", "");
        }
    });
    match (signed_in, route) {
        (
            Some(Workspace {
                person, has_team, ..
            }),
            Route::Embed(session),
        ) => view! { <Framed base_path session frame_origins person has_team /> },
        (Some(workspace), route) => {
            let person = workspace.person.clone();
            let is_hosted = workspace.is_hosted;
            view! { <Shell pane=Pane::new(base_path, now, route, workspace) person is_hosted /> }
        }
        (None, Route::Embed(session)) => {
            let route = Route::Embed(session.clone());
            effect(move || post_signed_out(&session, &frame_origins));
            view! { <SignIn base_path route /> }
        }
        (None, route) => view! { <SignIn base_path route /> },
    }
}
