//! The centre when no question or session is open.

use ask_user_shared::Route;
use leptos::prelude::*;

use super::icon::Icon;
use super::link::Link;
use crate::pane::Pane;
use crate::{list_order, words};

#[component]
pub(super) fn Home(pane: Pane) -> impl IntoView {
    let oldest = Memo::new(move |_| list_order::oldest(&pane.inbox.read()).cloned());
    let heading = move || match pane.inbox.read().pending {
        0 => "No questions are waiting".into(),
        count => format!(
            "{} waiting",
            words::pluralize(count, "question is", "questions are")
        ),
    };
    let next_step = move || match oldest.get() {
        Some(id) => view! {
            <div class="empty__start">
                <p>"Work is paused until you answer."</p>
                <Link pane to=Route::Question(id) class="button button--primary">
                    "Open the oldest"
                </Link>
            </div>
        }
        .into_any(),
        None => view! { <HowToConnect /> }.into_any(),
    };
    view! {
        <section class="empty" class:empty--busy=move || oldest.read().is_some()>
            <span class="empty__icon">
                {move || if oldest.read().is_some() { Icon::Ask } else { Icon::Check }.view()}
            </span>
            <h1 tabindex="-1">{heading}</h1>
            {next_step}
        </section>
    }
}

#[component]
fn HowToConnect() -> impl IntoView {
    view! {
        <p>"When an agent needs you, its question opens here."</p>
        <div class="empty__guide">
            <h2>"Connect an agent"</h2>
            <p>
                "Run this in your project’s folder. It also takes codex, gemini, opencode, pi, \
                 cursor and vscode."
            </p>
            <pre><code>"ask-user setup claude-code --write"</code></pre>
            <p>"A script can ask too:"</p>
            <pre><code>"ask-user ask --confirm 'Deploy now?'"</code></pre>
        </div>
    }
}

#[component]
pub(super) fn Missing(pane: Pane) -> impl IntoView {
    view! {
        <section class="empty">
            <span class="empty__icon">{Icon::Stop.view()}</span>
            <h1 tabindex="-1">"There is no such question"</h1>
            <p>"The address may be incomplete, or it may be somebody else’s, or deleted."</p>
            <Link pane to=Route::Inbox class="button">"Go to the inbox"</Link>
        </section>
    }
}

#[component]
pub(super) fn Unreachable(pane: Pane) -> impl IntoView {
    view! {
        <section class="empty">
            <span class="empty__icon">{Icon::Clock.view()}</span>
            <h1 tabindex="-1">"This could not be loaded"</h1>
            <p hidden=move || pane.api.is_out_of_date.get()>
                "It will appear when the server is back. To start the server, run "
                <code>"ask-user open"</code>
                "."
            </p>
        </section>
    }
}

#[component]
pub(super) fn NoQuestion() -> impl IntoView {
    view! {
        <section class="empty">
            <span class="empty__icon">{Icon::Check.view()}</span>
            <h1 tabindex="-1">"No question is waiting"</h1>
            <p>"When the agent needs you, its question opens here."</p>
        </section>
    }
}
