//! Renders the pane on the server, with its data already in it.

use std::sync::Arc;

use ask_user_front::{Boot, Content, OPERATOR_PAGE, Workspace, content_security_policy, document};
use ask_user_shared::wire::Controls;
use ask_user_shared::{ErrorCode, HISTORY_PAGE_SIZE, Route, SESSION_PAGE_SIZE};
use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::get;
use leptos::nonce::use_nonce;
use leptos::prelude::use_context;
use leptos_axum::ResponseOptions;

use super::error::{HttpError, HttpResult};
use super::identity::identify_browser;
use super::{App, assets, compression, operator_page};
use crate::auth::Credential;
use crate::core::{ApiResult, Caller, cursor};
use crate::questions::drafts;
use crate::questions::list::{self, Filter};
use crate::questions::render::{render_question, render_timeline};
use crate::sessions::{inbox, timeline};
use crate::store::QuestionQuery;
use crate::util::{blocking, clock};

pub(super) fn routes() -> Router<Arc<App>> {
    // Fails only if the host has already chosen Leptos's executor, which serves as well.
    let _ = any_spawner::Executor::init_tokio();
    let mut router = Router::new().route(OPERATOR_PAGE, get(operator_page::read));
    for pattern in Route::PATTERNS {
        router = router.route(pattern, get(page));
    }
    router
}

async fn page(State(app): State<Arc<App>>, request: Request) -> HttpResult<Response> {
    let (parts, body) = request.into_parts();
    let mut boot = Boot {
        base_path: app.site.base_path.clone(),
        frame_origins: app.site.frame_origins.clone(),
        now: clock::now(),
        route: Route::parse(parts.uri.path(), parts.uri.query().unwrap_or_default()),
        signed_in: None,
    };
    if let Some(credential) = identify_browser(&parts, &app).await?
        && credential.identity.person_name().is_some()
        && !matches!(boot.route, Route::SignIn(_))
    {
        boot.signed_in = Some(load(&app, credential, &boot.route).await?);
    }
    let frame_ancestors = match boot.route {
        Route::Embed(_) => app.site.frame_ancestors(),
        _ => "'none'".into(),
    };
    let content = boot.signed_in.as_ref().map(|data| &data.content);
    let is_missing = matches!(content, Some(Content::Missing));
    let assets = assets::folder(&app.site.base_path);
    let render = leptos_axum::render_app_async_with_context(
        move || set_policy(&frame_ancestors),
        move || document(boot.clone(), &assets),
    );
    let takes_gzip =
        compression::is_accepted(&parts.headers, "gzip") && !is_from_other_script(&parts.headers);
    let mut response = render(Request::from_parts(parts, body)).await;
    if is_missing {
        *response.status_mut() = StatusCode::NOT_FOUND;
    }
    let vary = HeaderValue::from_static("accept-encoding");
    response.headers_mut().append(header::VARY, vary);
    if takes_gzip {
        return compressed(response).await;
    }
    Ok(response)
}

/// Whether another site has made the request, without a click. Its script could repeat that with
/// guesses in the address, and learn a page's text from the compressed size. A neighbouring port or
/// subdomain counts, since the browser sends the cookie for those too.
fn is_from_other_script(headers: &HeaderMap) -> bool {
    let site = headers.get("sec-fetch-site");
    site.is_some_and(|site| site == "same-site" || site == "cross-site")
        && !headers.contains_key("sec-fetch-user")
}

async fn compressed(page: Response) -> HttpResult<Response> {
    let (mut parts, body) = page.into_parts();
    let html = to_bytes(body, usize::MAX)
        .await
        .map_err(|_| HttpError::new(ErrorCode::Unknown, "The page could not be rendered."))?;
    let gzip = blocking::run_if_large(html.len(), move || compression::gzip(&html)).await?;
    let encoding = HeaderValue::from_static("gzip");
    parts.headers.insert(header::CONTENT_ENCODING, encoding);
    Ok(Response::from_parts(parts, gzip.into()))
}

/// Everything that the page shows a signed-in person.
async fn load(app: &App, credential: Credential, route: &Route) -> ApiResult<Workspace> {
    let is_hosted = credential.generation.is_none();
    let caller = app.caller(credential);
    let content = match content(&caller, route, &app.site.base_path).await {
        Ok(content) => content,
        Err(error) => match error.code {
            ErrorCode::QuestionNotFound | ErrorCode::Unauthorized => Content::Missing,
            _ => return Err(error),
        },
    };
    let draft = match content.pending_id() {
        Some(id) => drafts::read(&caller, id).await?,
        None => Controls::new(),
    };
    Ok(Workspace {
        person: caller.person_name().unwrap_or_default().into(),
        has_team: caller.has_team().await?,
        is_hosted,
        inbox: inbox::read(&caller, None).await?,
        content,
        draft,
    })
}

async fn content(caller: &Caller, route: &Route, base_path: &str) -> ApiResult<Content> {
    Ok(match route {
        Route::Inbox | Route::SignIn(_) | Route::Embed(_) => Content::Inbox,
        Route::Question(id) => {
            let question = caller.question(id).await?;
            Content::Question(Box::new(
                render_question(caller, question, base_path).await?,
            ))
        }
        Route::Session(id) => {
            let timeline = timeline::timeline(caller, id, None, SESSION_PAGE_SIZE).await?;
            Content::Session(Box::new(render_timeline(timeline).await?))
        }
        Route::History(search) => {
            let query = QuestionQuery {
                status: search.status,
                newest_first: search.is_newest_first(),
                after: search.after.as_deref().and_then(cursor::decode),
                limit: HISTORY_PAGE_SIZE,
                ..QuestionQuery::default()
            };
            let filter = Filter {
                text: &search.words,
                project: search.project.as_deref(),
                conversation: None,
            };
            let page = list::search(caller, query, filter).await?;
            Content::History(search.clone(), page.summarised())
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
