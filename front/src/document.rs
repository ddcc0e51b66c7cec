//! The HTML document around the pane.

use ask_user_shared::Route;
use leptos::nonce::use_nonce;
use leptos::prelude::*;

use crate::boot::Boot;
use crate::components::App;
use crate::words;

/// The script that handles a tap on a notification.
pub const SERVICE_WORKER: &str = include_str!("service-worker.js");

/// Not a module, since it must run before any button is drawn. The block keeps its names private.
const BEFORE_WASM: &str = concat!("'use strict';{", include_str!("before-wasm.js"), "}");

/// `assets` is the folder that the pane's files are served from. It is the server's own text, never
/// an agent's.
pub fn document(boot: Boot, assets: &str) -> impl IntoView + use<> {
    let title = match &boot.signed_in {
        Some(shown) => words::tab_title(shown.inbox.pending, &shown.content),
        None => "Sign in · Questions".into(),
    };
    // A proxy that signs people in would refuse a request for the manifest that had no cookie.
    let manifest = (!matches!(boot.route, Route::Embed(_))).then(|| {
        let href = format!("{}/assets/app/manifest.webmanifest", boot.base_path);
        view! { <link rel="manifest" href=href crossorigin="use-credentials" /> }
    });
    let dark_theme_colour = leptos::html::meta()
        .name("theme-color")
        .content("#1d1e24")
        .attr("media", "(prefers-color-scheme: dark)");
    let json = serde_json::to_string(&boot).unwrap_or_default();
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="color-scheme" content="light dark" />
                {dark_theme_colour}
                <meta name="theme-color" content="#f7f7f9" />
                <title inner_html=words::escape_html(&title)></title>
                <link rel="icon" href=format!("{assets}/icon.svg") />
                <link rel="apple-touch-icon" href=format!("{assets}/icon-192.png") />
                {manifest}
                // Before the stylesheet, which a script would wait for.
                <script
                    nonce=use_nonce()
                    data-script=format!("{assets}/pane.js")
                    data-wasm=format!("{assets}/pane_bg.wasm")
                    inner_html=BEFORE_WASM
                ></script>
                <link rel="stylesheet" href=format!("{assets}/pane.css") />
                <script
                    type="module"
                    nonce=use_nonce()
                    inner_html=include_str!("restore-draft.js")
                ></script>
            </head>
            <body data-boot=json><App boot /></body>
        </html>
    }
}

/// Allows the pane's own files and its start-up scripts, and nothing else.
pub fn content_security_policy(nonce: &str, frame_ancestors: &str) -> String {
    format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         style-src 'self'; img-src 'self' data:; connect-src 'self'; frame-src 'self'; \
         manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors {frame_ancestors}"
    )
}
