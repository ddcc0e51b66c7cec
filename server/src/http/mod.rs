//! The HTTP interface: the API, the event stream and the pane's pages.

mod app;
pub(crate) mod assets;
mod audit;
mod body;
mod channels;
mod commands;
mod composer;
mod compression;
mod data;
mod deliveries;
mod done;
mod drafts;
mod error;
mod events;
mod extract;
mod feedback;
mod files;
mod guard;
mod health;
mod identity;
mod inbox;
mod installed_app;
mod mcp;
mod openapi;
mod operator_page;
mod pages;
mod presence;
mod prompts;
mod questions;
mod results;
mod review_views;
mod review_writes;
mod reviews;
mod roles;
mod sessions;
mod sign_in;
mod team;
mod tokens;
mod tools;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Extension, Router, middleware};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(crate) use self::app::App;
use self::guard::RequestOrigin;
#[cfg(feature = "cli")]
pub(crate) use self::{
    error::{HttpError, HttpResult},
    roles::{Operator, Person},
    sessions::EventPage,
    tokens::{NewToken, TokenList},
};

pub(crate) fn router<S: Clone + Send + Sync + 'static>(app: Arc<App>) -> Router<S> {
    // Each handler names its own path, so that no route can be missing from the description.
    let (api, description) = OpenApiRouter::with_openapi(openapi::Outline::openapi())
        .routes(routes!(health::live))
        .routes(routes!(health::ready))
        .routes(routes!(health::metrics))
        .routes(routes!(tools::list))
        .routes(routes!(tools::call))
        .routes(routes!(tools::call_with_files))
        .routes(routes!(deliveries::confirm_result))
        .routes(routes!(deliveries::confirm_messages))
        .routes(routes!(results::list))
        .routes(routes!(presence::report))
        .routes(routes!(prompts::open))
        .routes(routes!(prompts::wait))
        .routes(routes!(prompts::report_fate))
        .routes(routes!(prompts::report_turn))
        .routes(routes!(prompts::listen))
        .routes(routes!(prompts::confirm_wake))
        .routes(routes!(questions::list))
        .routes(routes!(questions::read))
        .routes(routes!(commands::execute))
        .routes(routes!(team::read))
        .routes(routes!(team::hand_over))
        .routes(routes!(events::stream))
        .routes(routes!(files::upload))
        .routes(routes!(files::download))
        .routes(routes!(files::attachment))
        .routes(routes!(drafts::read, drafts::edit))
        .routes(routes!(reviews::content))
        .routes(routes!(reviews::comments))
        .routes(routes!(reviews::frame))
        .routes(routes!(reviews::earlier))
        .routes(routes!(reviews::picture))
        .routes(routes!(review_views::view))
        .routes(routes!(review_writes::open))
        .routes(routes!(review_writes::open_changes))
        .routes(routes!(review_writes::baseline))
        .routes(routes!(review_writes::report_stale))
        .routes(routes!(review_writes::claim))
        .routes(routes!(review_writes::report))
        .routes(routes!(sessions::list))
        .routes(routes!(sessions::timeline, sessions::delete))
        .routes(routes!(sessions::events))
        .routes(routes!(inbox::read))
        .routes(routes!(inbox::mark_seen))
        .routes(routes!(inbox::find_messages))
        .routes(routes!(composer::send))
        .routes(routes!(feedback::list))
        .routes(routes!(channels::list, channels::add))
        .routes(routes!(channels::read, channels::change, channels::remove))
        .routes(routes!(channels::test))
        .routes(routes!(channels::report_activity))
        .routes(routes!(sign_in::sign_in))
        .routes(routes!(sign_in::create_link))
        .routes(routes!(sign_in::sign_out))
        .routes(routes!(tokens::list, tokens::add))
        .routes(routes!(tokens::change, tokens::revoke))
        .routes(routes!(audit::read))
        .routes(routes!(data::export))
        .routes(routes!(data::import))
        .routes(routes!(data::prune))
        .split_for_parts();
    let description = Extension(Arc::new(openapi::complete(description)));
    let routes = api
        .route(
            "/api/v1/openapi.json",
            get(openapi::read).layer(description),
        )
        .merge(mcp::routes())
        // Not a fallback, which would clash with that of a host that merges this router.
        .route("/api/v1/{*unknown}", any(error::no_such_route))
        .route("/assets/{hash}/{name}", get(assets::read))
        .merge(installed_app::routes())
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
        .route_layer(middleware::from_fn_with_state(app.clone(), pass_guards))
        .with_state(app)
}

/// One layer for all the guards, since each layer costs a request several allocations.
async fn pass_guards(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Response {
    let mut response = match guard::check(&app.site, &request) {
        Ok(origin) => {
            let RequestOrigin { port, is_https, .. } = origin;
            request.extensions_mut().insert(origin);
            identity::with_sign_in_cookie(&app, port, is_https, request, next).await
        }
        Err(refusal) => refusal.into_response(),
    };
    guard::add_default_headers(&mut response);
    response
}
