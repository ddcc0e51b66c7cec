//! The HTTP door: the API, the event stream and the pane's pages.

mod assets;
mod commands;
mod error;
mod events;
mod extract;
mod guard;
mod identity;
mod pages;
mod questions;
mod sign_in;
mod tools;

use std::sync::Arc;

use ask_user_shared::MAX_BODY_BYTES;
use axum::extract::DefaultBodyLimit;
use axum::routing::{any, get, post};
use axum::{Json, Router, middleware};
use serde_json::json;

#[cfg(feature = "cli")]
pub(crate) use self::{error::HttpResult, identity::Person};
use crate::app::App;

pub(crate) fn router<S: Clone + Send + Sync + 'static>(app: Arc<App>) -> Router<S> {
    let routes = Router::new()
        .route("/healthz", get(async || Json(json!({"ok": true}))))
        .route("/api/v1/tools", get(tools::list))
        .route("/api/v1/tools/{name}", post(tools::call))
        .route("/api/v1/questions", get(questions::list))
        .route("/api/v1/questions/{id}", get(questions::read))
        .route("/api/v1/questions/commands", post(commands::execute))
        .route("/api/v1/questions/events", get(events::stream))
        .route("/api/v1/sign-in", post(sign_in::sign_in))
        .route("/api/v1/sign-in/links", post(sign_in::mint_link))
        .route("/api/v1/sign-out", post(sign_in::sign_out))
        // Not a fallback, which would clash with that of a host that merges this router.
        .route("/api/v1/{*unknown}", any(error::no_such_route))
        .route("/assets/{hash}/{name}", get(assets::read))
        .merge(pages::routes());
    guarded(routes, app)
}

/// Puts `routes` behind the guards that every request passes.
pub(crate) fn guarded<S: Clone + Send + Sync + 'static>(
    routes: Router<Arc<App>>,
    app: Arc<App>,
) -> Router<S> {
    routes
        .method_not_allowed_fallback(error::wrong_method)
        .route_layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route_layer(middleware::from_fn_with_state(app.clone(), identity::with_sign_in_cookie))
        .route_layer(middleware::from_fn_with_state(app.clone(), guard::guard))
        .with_state(app)
}
