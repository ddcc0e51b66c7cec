//! The centre when no question or session is open.

use leptos::prelude::*;

use super::icon::Icon;
use super::link::Link;
use crate::pane::Pane;
use crate::{Route, words};

#[component]
pub(super) fn Home(pane: Pane) -> impl IntoView {
    let oldest = Memo::new(move |_| pane.inbox.read().questions.first().map(|row| row.question_id.clone()));
    let heading = move || match pane.inbox.read().pending {
        0 => "No questions are waiting".into(),
        count => format!("{} waiting", words::counted(count, "question is", "questions are")),
    };
    let next_step = move || match oldest.get() {
        Some(id) => view! {
            <div class="empty__start">
                <p>"Work is paused until you answer."</p>
                <Link pane to=Route::Question(id) class="button button--primary">"Open the oldest"</Link>
            </div>
        }
        .into_any(),
        None => view! { <HowToConnect pane /> }.into_any(),
    };
    view! {
        <section class="empty" class:empty--busy=move || oldest.read().is_some()>
            <span class="empty__icon">{move || if oldest.read().is_some() { Icon::Ask } else { Icon::Check }.view()}</span>
            <h1 tabindex="-1">{heading}</h1>
            {next_step}
        </section>
    }
}

#[component]
fn HowToConnect(pane: Pane) -> impl IntoView {
    view! {
        <p>"When an agent needs you, its question opens here."</p>
        <div class="empty__guide">
            <h2>"Connect an agent"</h2>
            <p>"Any agent or script with a shell can ask from your project’s folder:"</p>
            <pre><code>"ask-user ask --confirm 'Deploy now?'"</code></pre>
            <p>"A host that calls functions gets its tools and prompt, with the agent’s token, from:"</p>
            <pre><code>{format!("GET {}", pane.api().url("tools"))}</code></pre>
        </div>
    }
}

#[component]
pub(super) fn Missing(pane: Pane) -> impl IntoView {
    view! {
        <section class="empty">
            <span class="empty__icon">{Icon::Stop.view()}</span>
            <h1 tabindex="-1">"There is no such question"</h1>
            <p>"The address may be incomplete, or belong to another workspace."</p>
            <Link pane to=Route::Inbox class="button">"Go to the inbox"</Link>
        </section>
    }
}

#[component]
pub(super) fn Unreachable() -> impl IntoView {
    view! {
        <section class="empty">
            <span class="empty__icon">{Icon::Clock.view()}</span>
            <h1 tabindex="-1">"This could not be loaded"</h1>
            <p>"It will appear when the server is back. To start the server, run " <code>"ask-user open"</code> "."</p>
        </section>
    }
}
