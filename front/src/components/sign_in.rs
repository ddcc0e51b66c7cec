//! What a browser sees until it has signed in, by a one-time link or with the person's token.

use ask_user_shared::Route;
use leptos::ev::SubmitEvent;
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::icon::Icon;
use crate::browser::api::{Api, Failure};
use crate::browser::{dom, storage};

#[derive(Clone, Copy)]
struct Entrance {
    base_path: StoredValue<String>,
    destination: StoredValue<Route>,
    is_following_link: RwSignal<bool>,
    failure: RwSignal<Option<String>>,
}

#[component]
pub(super) fn SignIn(base_path: String, route: Route) -> impl IntoView {
    let address = route.href(&base_path);
    let entrance = Entrance {
        base_path: StoredValue::new(base_path),
        is_following_link: RwSignal::new(matches!(route, Route::SignIn(_))),
        destination: StoredValue::new(match route {
            Route::SignIn(question) => question.map_or(Route::Inbox, Route::Question),
            other => other,
        }),
        failure: RwSignal::default(),
    };
    Effect::new(move || {
        let address = address.clone();
        entrance.follow_link(&address);
        // A second link pasted over the first changes only the fragment, and loads nothing.
        dom::listen(&window(), "hashchange", move |_| {
            entrance.follow_link(&address)
        });
    });
    let token = NodeRef::<Input>::new();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        spawn_local(
            entrance.enter(
                "token",
                token
                    .get_untracked()
                    .map(|input| input.value())
                    .unwrap_or_default(),
            ),
        );
    };
    view! {
        <main class="sign-in">
            <span class="mark">{Icon::Ask.view()}</span>
            <h1>{move || if entrance.is_following_link.get() { "Signing you in…" } else { "Sign in to answer questions" }}</h1>
            <noscript>"The Questions pane needs JavaScript and WebAssembly."</noscript>
            <div role="alert">{move || entrance.failure.get().map(|message| view! { <p class="failure">{message}</p> })}</div>
            <div class="sign-in__ways" hidden=move || entrance.is_following_link.get()>
                <p>"Run this in your project’s folder for a one-time link:"</p>
                <pre><code>"ask-user open"</code></pre>
                // With this method, a submit before hydration goes nowhere.
                <form method="dialog" on:submit=submit>
                    <label class="field__label" for="token">"Or paste your token"</label>
                    <p id="token-help" class="field__help">"If the server is your own, " <code>"ask-user status"</code> " says where it is."</p>
                    <input id="token" class="input" type="password" required aria-describedby="token-help" node_ref=token />
                    <button type="submit" class="button button--primary">"Sign in"</button>
                </form>
            </div>
        </main>
    }
}

impl Entrance {
    fn follow_link(self, address: &str) {
        let fragment = window().location().hash().unwrap_or_default();
        let is_link = matches!(
            dom::current_route(&self.base_path.read_value()),
            Route::SignIn(_)
        );
        match fragment.strip_prefix('#').filter(|_| is_link) {
            Some(code) => {
                // Keeps the code out of the history.
                dom::replace_address(address);
                spawn_local(self.enter("code", code.into()));
            }
            None => self.is_following_link.set(false),
        }
    }

    async fn enter(self, kind: &str, secret: String) {
        self.failure.set(None);
        let api = Api {
            base_path: self.base_path.get_value(),
        };
        let outcome = match api.sign_in(kind, &secret).await {
            Ok(csrf_token) if storage::save_csrf_token(&api.base_path, &csrf_token) => Ok(()),
            Ok(_) => {
                Err("This browser blocks site data here. Allow it, then sign in again.".into())
            }
            // A spent link is no obstacle to the browser that spent it.
            Err(_)
                if kind == "code"
                    && storage::csrf_token(&api.base_path).is_some()
                    && api.inbox(1).await.is_ok() =>
            {
                Ok(())
            }
            Err(Failure::SignedOut(error) | Failure::Refused(error)) => Err(error.message),
            Err(Failure::Unreachable) => Err("The server did not reply.".into()),
        };
        match outcome {
            Ok(()) => dom::load_page(&self.destination.read_value().href(&api.base_path)),
            Err(message) => {
                self.failure.set(Some(message));
                self.is_following_link.set(false);
            }
        }
    }
}
