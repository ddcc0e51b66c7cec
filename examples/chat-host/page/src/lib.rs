//! A chat with its own composer, and the plugin's blocker and pane as parts of it.

use ask_user_front::{ComposerBlocker, QuestionsPane, QuestionsProvider, use_pending_question};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{EventSource, MessageEvent};

/// Shows the page.
#[wasm_bindgen]
pub fn start() -> Result<(), JsValue> {
    let session = "chat".parse().map_err(JsError::from)?;
    let lines = RwSignal::new(Vec::<String>::new());
    let stream = EventSource::new("/events")?;
    let on_line = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        lines.set(
            serde_json::from_str(&event.data().as_string().unwrap_or_default()).unwrap_or_default(),
        );
    });
    stream.set_onmessage(Some(on_line.into_js_value().unchecked_ref()));

    mount_to_body(move || {
        let is_panel_open = RwSignal::new(false);
        let open_panel = Callback::new(move |_| is_panel_open.set(true));
        let items = move || {
            lines
                .get()
                .into_iter()
                .map(|line| view! { <li>{line}</li> })
                .collect_view()
        };
        view! {
            <QuestionsProvider base_path="/ask" session=Signal::stored(session) on_open=open_panel>
                <main>
                    <h1>"Chat"</h1>
                    <ol>{items}</ol>
                    <ComposerBlocker />
                    <Composer />
                </main>
                <aside aria-label="Questions" hidden=move || !is_panel_open.get()>
                    <QuestionsPane />
                </aside>
            </QuestionsProvider>
        }
    });
    Ok(())
}

#[component]
fn Composer() -> impl IntoView {
    let text = RwSignal::new(String::new());
    let pending = use_pending_question();
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let request = gloo_net::http::Request::post("/chat").body(text.get());
        leptos::task::spawn_local(async move {
            if let Ok(request) = request
                && request.send().await.is_ok_and(|reply| reply.ok())
            {
                text.set(String::new());
            }
        });
    };
    view! {
        <form on:submit=send>
            <input aria-label="Task" placeholder="Give the agent a task" bind:value=text />
            <button disabled=move || pending.get().is_some()>"Go"</button>
        </form>
    }
}
