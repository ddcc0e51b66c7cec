//! Renders the pane on the server, with its data already in it.

use std::sync::Arc;

use ask_user_front::{
    Boot, Content, HISTORY_PAGE_SIZE, Route, SESSION_PAGE_SIZE, Workspace, content_security_policy, document,
};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::get;
use leptos::nonce::use_nonce;
use leptos::prelude::use_context;
use leptos_axum::ResponseOptions;

use super::assets;
use super::error::HttpResult;
use super::identity::Browser;
use crate::app::App;
use crate::clock;
use crate::render::render_question;
use crate::service::{Service, ServiceResult, cursor};
use crate::store::{QuestionQuery, SessionQuery};

pub(super) fn routes() -> Router<Arc<App>> {
    // Fails only if the host has already chosen Leptos's executor, which serves as well.
    let _ = any_spawner::Executor::init_tokio();
    Route::PATTERNS.into_iter().fold(Router::new(), |router, pattern| router.route(pattern, get(page)))
}

async fn page(State(app): State<Arc<App>>, browser: Browser, request: Request) -> HttpResult<Response> {
    let route = Route::parse(request.uri().path(), request.uri().query().unwrap_or_default());
    let mut boot = Boot { base_path: app.site.base_path.clone(), now: clock::now(), route, signed_in: None };
    if !matches!(boot.route, Route::SignIn(_)) && browser.is_signed_in(&app).await? {
        let recent =
            SessionQuery { waiting: Some(false), limit: SESSION_PAGE_SIZE, ..SessionQuery::default() };
        boot.signed_in = Some(Workspace {
            inbox: app.service.inbox().await?,
            recent: app.service.sessions(recent).await?,
            content: content(&app.service, &boot.route).await?,
        });
    }
    let is_missing = matches!(boot.signed_in, Some(Workspace { content: Content::Missing, .. }));
    let assets = assets::folder(&app.site.base_path);
    let render =
        leptos_axum::render_app_async_with_context(set_policy, move || document(boot.clone(), &assets));
    let mut response = render(request).await;
    if is_missing {
        *response.status_mut() = StatusCode::NOT_FOUND;
    }
    Ok(response)
}

async fn content(service: &Service, route: &Route) -> ServiceResult<Content> {
    Ok(match route {
        Route::Inbox | Route::SignIn(_) => Content::Inbox,
        Route::Question(id) => match service.store.question(id).await? {
            Some(question) => Content::Question(Box::new(render_question(question))),
            None => Content::Missing,
        },
        Route::Session(id) => {
            Content::Session(Box::new(service.timeline(id, None, SESSION_PAGE_SIZE).await?))
        }
        Route::History(search) => {
            let after = search.after.as_deref().and_then(cursor::read);
            let (status, newest_first) = (search.status, search.is_newest_first());
            let query = QuestionQuery {
                status,
                newest_first,
                after,
                limit: HISTORY_PAGE_SIZE,
                ..QuestionQuery::default()
            };
            Content::History(search.clone(), service.search(query, &search.words).await?.summarised())
        }
        Route::Unknown => Content::Missing,
    })
}

/// Runs inside the render, where the nonce of this response is known.
fn set_policy() {
    let policy = use_nonce().and_then(|nonce| HeaderValue::try_from(content_security_policy(&nonce)).ok());
    if let (Some(policy), Some(response)) = (policy, use_context::<ResponseOptions>()) {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
}
