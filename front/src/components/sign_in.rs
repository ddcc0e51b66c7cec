//! What a browser sees until it has signed in, by a one-time link or with the person's token.

use ask_user_shared::Route;
use ask_user_shared::wire::SignInRequest;
use leptos::ev::SubmitEvent;
use leptos::html::Input;
use leptos::task::spawn_local;

use super::icon::Icon;
use crate::browser::api::Api;
use crate::browser::{dom, storage};
use crate::markup::prelude::*;
use crate::response::Failure;
use crate::viewer::Viewer;
use crate::words::OUT_OF_DATE;

#[derive(Clone, Copy)]
struct SignInState {
    api: Api,
    destination: StoredValue<Route>,
    is_following_link: RwSignal<bool>,
    failure: RwSignal<Option<String>>,
}

#[component]
pub(super) fn SignIn(base_path: String, route: Route) -> AnyView {
    let address = route.href(&base_path);
    let state = SignInState {
        api: Api::new(base_path, Viewer::new(String::new(), false)),
        is_following_link: RwSignal::new(matches!(route, Route::SignIn(_))),
        destination: StoredValue::new(match route {
            Route::SignIn(question) => question.map_or(Route::Inbox, Route::Question),
            other => other,
        }),
        failure: RwSignal::default(),
    };
    effect(move || {
        let address = address.clone();
        state.follow_link(&address);
        // A second link pasted over the first changes only the fragment, and loads nothing.
        dom::listen(&window(), "hashchange", move |_| {
            state.follow_link(&address)
        });
    });
    let token = NodeRef::<Input>::new();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = token.get_untracked().map(|input| input.value());
        spawn_local(state.sign_in(request_for(typed.unwrap_or_default())));
    };
    view! {
        <main class="sign-in">
            <span class="mark">{Icon::Ask.view()}</span>
            <h1>
                {move || {
                    if state.is_following_link.get() {
                        "Signing you in…"
                    } else {
                        "Sign in to answer questions"
                    }
                }}
            </h1>
            <noscript>"The Questions pane needs JavaScript and WebAssembly."</noscript>
            <div role="alert">
                {move || {
                    state
                        .failure
                        .get()
                        .map(|message| view! { <p class="failure">{message}</p> })
                }}
            </div>
            <div class="sign-in__ways" hidden=move || state.is_following_link.get()>
                <p>"Run this for a one-time link:"</p>
                <pre><code>"ask-user open"</code></pre>
                // With this method, the browser itself never sends the form anywhere.
                <form method="dialog" on:submit=submit>
                    <label class="field__label" for="token">"Or paste your token, or that link"</label>
                    <p id="token-help" class="field__help">
                        "If the server is your own, "
                        <code>"ask-user status"</code>
                        " says where the token is."
                    </p>
                    <input
                        id="token"
                        class="input"
                        type="password"
                        required
                        aria-describedby="token-help"
                        node_ref=token
                    />
                    <button type="submit" class="button button--primary">"Sign in"</button>
                </form>
            </div>
        </main>
    }
}

/// A link is pasted in an app that is installed on an iPhone, where links open in the browser and
/// the browser's cookies do not count.
fn request_for(pasted: String) -> SignInRequest {
    match pasted.trim().split_once('#') {
        Some((page, code)) if page.starts_with("http") && page.contains("/sign-in") => {
            SignInRequest {
                code: Some(code.into()),
                token: None,
            }
        }
        _ => SignInRequest {
            code: None,
            token: Some(pasted),
        },
    }
}

impl SignInState {
    fn follow_link(self, address: &str) {
        let fragment = window().location().hash().unwrap_or_default();
        let is_link = matches!(dom::current_route(&self.api.base_path()), Route::SignIn(_));
        match fragment.strip_prefix('#') {
            Some(code) if is_link => {
                // Keeps the code out of the history.
                dom::replace_address(address);
                spawn_local(self.sign_in(SignInRequest {
                    code: Some(code.into()),
                    token: None,
                }));
            }
            _ => self.is_following_link.set(false),
        }
    }

    async fn sign_in(self, request: SignInRequest) {
        self.failure.set(None);
        match self.try_sign_in(&request).await {
            Ok(()) => dom::load_page(&self.destination.read_value().href(&self.api.base_path())),
            Err(message) => {
                self.failure.set(Some(message));
                self.is_following_link.set(false);
            }
        }
    }

    /// The error is for the person.
    async fn try_sign_in(self, request: &SignInRequest) -> Result<(), String> {
        match self.api.sign_in(request).await {
            Ok(csrf_token) if storage::save_csrf_token(&self.api.base_path(), &csrf_token) => {
                Ok(())
            }
            Ok(_) => {
                Err("This browser blocks site data here. Allow it, then sign in again.".into())
            }
            // A link works only once, but the browser that used it may open it again.
            Err(_) if request.code.is_some() && self.is_signed_in().await => Ok(()),
            Err(Failure::SignedOut(error) | Failure::Refused(error)) => Err(error.message),
            Err(Failure::Unreadable) => Err(OUT_OF_DATE.into()),
            Err(Failure::Unreachable) => Err("The server did not reply.".into()),
        }
    }

    async fn is_signed_in(self) -> bool {
        self.api.csrf_token().is_some() && self.api.inbox(None).await.is_ok()
    }
}
