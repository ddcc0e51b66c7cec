//! The centre when no question or session is open.

use ask_user_shared::Route;

use super::icon::Icon;
use super::link::Link;
use crate::connection::ConnectionState;
use crate::markup::prelude::*;
use crate::pane::Pane;

#[component]
pub(super) fn AllClear(pane: Pane) -> AnyView {
    let guide = if pane.viewer.has_team() && !pane.viewer.is_operator() {
        view! { <HowToJoin /> }
    } else {
        view! { <HowToConnect /> }
    };
    view! {
        <section class="empty" class:empty--brief=move || !pane.inbox.read().sessions.is_empty()>
            <span class="empty__icon">{Icon::Check.view()}</span>
            <h1 tabindex="-1">"No questions are waiting"</h1>
            {guide}
        </section>
    }
}

/// For a named person on a shared server, to which `init` would not connect their agents.
#[component]
fn HowToJoin() -> AnyView {
    view! {
        <p>"When an agent needs you or one of your groups, its question opens here."</p>
        <p>"To connect an agent of your own, ask this server’s operator for an agent token."</p>
    }
}

#[component]
fn HowToConnect() -> AnyView {
    view! {
        <p>"When an agent needs you, its question opens here."</p>
        <div class="empty__guide">
            <h2>"Connect your agents"</h2>
            <p>
                "If you have not yet, run this once. It connects Claude Code, Codex, Gemini CLI, \
                opencode, pi, Cursor and VS Code, for all your projects."
            </p>
            <pre><code>"ask-user init"</code></pre>
            <p>"A script can ask too:"</p>
            <pre><code>"ask-user ask --confirm 'Deploy now?'"</code></pre>
        </div>
    }
}

/// `was_open` is whether the person was looking at the question when they lost it.
#[component]
pub(super) fn Missing(pane: Pane, was_open: bool) -> AnyView {
    let (icon, heading, detail) = if was_open {
        let detail = "It was handed over, or deleted. There is nothing more for you to do.";
        (Icon::People, "This question is no longer yours", detail)
    } else if matches!(pane.route.get_untracked(), Route::Session(_)) {
        let detail = "It is somebody else’s, or all its questions are for other people.";
        (Icon::People, "This session has nothing for you", detail)
    } else {
        let detail = "The address may be incomplete, or it may be somebody else’s, or deleted.";
        (Icon::Stop, "There is no such question", detail)
    };
    view! {
        <section class="empty">
            <span class="empty__icon">{icon.view()}</span>
            <h1 tabindex="-1">{heading}</h1>
            <p>{detail}</p>
            <Link pane to=Route::Inbox class="button">"Go to the inbox"</Link>
        </section>
    }
}

#[component]
pub(super) fn Unreachable(pane: Pane) -> AnyView {
    let is_signed_out = move || pane.connection.state.get() == ConnectionState::SignedOut;
    view! {
        <section class="empty">
            <span class="empty__icon">{Icon::Clock.view()}</span>
            <h1 tabindex="-1">"This could not be loaded"</h1>
            <p hidden=move || !is_signed_out()>"Sign in to see it."</p>
            <p hidden=move || pane.api.is_out_of_date.get() || is_signed_out()>
                "It will appear when the server is back. To start the server, run "
                <code>"ask-user open"</code>
                "."
            </p>
        </section>
    }
}

#[component]
pub(super) fn NoQuestion() -> AnyView {
    view! {
        <section class="empty">
            <span class="empty__icon">{Icon::Check.view()}</span>
            <h1 tabindex="-1">"No question is waiting"</h1>
            <p>"When the agent needs you, its question opens here."</p>
        </section>
    }
}
