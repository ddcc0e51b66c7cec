//! The HTML document around the pane.

use leptos::nonce::use_nonce;
use leptos::prelude::*;

use crate::boot::Boot;
use crate::components::App;
use crate::words;

/// `assets` is the folder that the pane's files are served from. It is the server's own text, never
/// an agent's.
pub fn document(boot: Boot, assets: &str) -> impl IntoView + use<> {
    let title = match &boot.signed_in {
        Some(shown) => words::tab_title(shown.inbox.pending, &shown.content),
        None => "Sign in · Questions".into(),
    };
    let start = format!(
        "import init, {{ hydrate }} from '{assets}/pane.js'; \
         await init({{ module_or_path: '{assets}/pane_bg.wasm' }}); hydrate();"
    );
    let json = serde_json::to_string(&boot).unwrap_or_default();
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="color-scheme" content="light dark" />
                <title inner_html=words::escape_html(&title)></title>
                <link rel="icon" href=format!("{assets}/icon.svg") />
                <link rel="stylesheet" href=format!("{assets}/pane.css") />
                <link
                    rel="preload"
                    href=format!("{assets}/pane_bg.wasm")
                    r#as="fetch"
                    crossorigin=""
                />
                <script
                    type="module"
                    nonce=use_nonce()
                    inner_html=include_str!("restore-draft.js")
                ></script>
                <script type="module" nonce=use_nonce() inner_html=start></script>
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
         base-uri 'none'; form-action 'none'; frame-ancestors {frame_ancestors}"
    )
}
