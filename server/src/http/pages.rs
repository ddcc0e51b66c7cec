//! Renders the pane on the server, with its data already in it.

use std::sync::Arc;

use ask_user_front::{Boot, Content, Workspace, content_security_policy, document};
use ask_user_shared::{ErrorCode, HISTORY_PAGE_SIZE, Route, SESSION_PAGE_SIZE};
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
use super::identity::identify_browser;
use crate::app::App;
use crate::reviews::render::render_question;
use crate::service::{Controls, Service, ServiceResult, cursor};
use crate::store::{QuestionQuery, SessionQuery};
use crate::util::clock;

pub(super) fn routes() -> Router<Arc<App>> {
    // Fails only if the host has already chosen Leptos's executor, which serves as well.
    let _ = any_spawner::Executor::init_tokio();
    Route::PATTERNS
        .into_iter()
        .fold(Router::new(), |router, pattern| {
            router.route(pattern, get(page))
        })
}

async fn page(State(app): State<Arc<App>>, request: Request) -> HttpResult<Response> {
    let (parts, body) = request.into_parts();
    let route = Route::parse(parts.uri.path(), parts.uri.query().unwrap_or_default());
    let (base_path, frame_origins) = (app.site.base_path.clone(), app.site.frame_origins.clone());
    let mut boot = Boot {
        base_path,
        frame_origins,
        now: clock::now(),
        route,
        signed_in: None,
    };
    let caller = identify_browser(&parts, &app)
        .await?
        .filter(|caller| caller.identity.person_name().is_some());
    if let Some(caller) = caller.filter(|_| !matches!(boot.route, Route::SignIn(_))) {
        let (is_hosted, service) = (caller.generation.is_none(), caller.into_service(&app));
        let recent = SessionQuery {
            waiting: Some(false),
            limit: SESSION_PAGE_SIZE,
            ..SessionQuery::default()
        };
        let content = match content(&service, &boot.route).await {
            Err(error)
                if matches!(
                    error.code,
                    ErrorCode::QuestionNotFound | ErrorCode::Unauthorized
                ) =>
            {
                Content::Missing
            }
            content => content?,
        };
        let draft = match content.pending_id() {
            Some(id) => service.draft(id).await?,
            None => Controls::new(),
        };
        boot.signed_in = Some(Workspace {
            person: service.person_name().unwrap_or_default().into(),
            is_hosted,
            inbox: service.inbox().await?,
            recent: service.sessions(recent).await?,
            content,
            draft,
        });
    }
    let ancestors = if matches!(boot.route, Route::Embed(_)) {
        app.site.frame_ancestors()
    } else {
        "'none'".into()
    };
    let is_missing = matches!(
        boot.signed_in,
        Some(Workspace {
            content: Content::Missing,
            ..
        })
    );
    let assets = assets::folder(&app.site.base_path);
    let render = leptos_axum::render_app_async_with_context(
        move || set_policy(&ancestors),
        move || document(boot.clone(), &assets),
    );
    let mut response = render(Request::from_parts(parts, body)).await;
    if is_missing {
        *response.status_mut() = StatusCode::NOT_FOUND;
    }
    Ok(response)
}

async fn content(service: &Service, route: &Route) -> ServiceResult<Content> {
    Ok(match route {
        Route::Inbox | Route::SignIn(_) | Route::Embed(_) => Content::Inbox,
        Route::Question(id) => Content::Question(Box::new(
            render_question(service.question(id).await?).await?,
        )),
        Route::Session(id) => Content::Session(Box::new(
            service.timeline(id, None, SESSION_PAGE_SIZE).await?,
        )),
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
            Content::History(
                search.clone(),
                service.search(query, &search.words).await?.summarised(),
            )
        }
        Route::Unknown => Content::Missing,
    })
}

/// Runs inside the render, where the nonce of this response is known.
fn set_policy(ancestors: &str) {
    let policy = use_nonce()
        .and_then(|nonce| HeaderValue::try_from(content_security_policy(&nonce, ancestors)).ok());
    if let (Some(policy), Some(response)) = (policy, use_context::<ResponseOptions>()) {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
}
