//! An application that mounts the plugin at /ask. Its agent is a script: it asks before it takes on
//! any task.

use std::convert::Infallible;
use std::sync::Arc;

use ask_user::store::{Hint, Status, async_trait};
use ask_user::{AskUser, Authenticator, CallOptions, Identity, ToolOutcome};
use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::sse::{Event, Sse};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{get, post};
use serde_json::json;
use tokio::sync::watch;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::WatchStream;

/// The host's own sign-in: one user, whose cookie is a random key.
#[derive(Clone)]
struct Login(Arc<str>);

impl Login {
    fn is_signed_in(&self, headers: &HeaderMap) -> bool {
        let cookies = headers
            .get(header::COOKIE)
            .and_then(|cookies| cookies.to_str().ok())
            .unwrap_or_default();
        cookies
            .split("; ")
            .any(|cookie| cookie.strip_prefix("chat=") == Some(&self.0))
    }
}

#[async_trait]
impl Authenticator for Login {
    async fn identify(&self, request: &Parts) -> Option<Identity> {
        self.is_signed_in(&request.headers)
            .then(|| Identity::Person("guest".into()))
    }
}

#[derive(Clone)]
struct Chat {
    plugin: AskUser,
    lines: watch::Sender<Vec<String>>,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let login = Login(uuid::Uuid::new_v4().to_string().into());
    let lines = watch::Sender::new(Vec::new());
    let bridge_lines = lines.clone();
    let plugin = AskUser::builder()
        .workspace_root(".")
        .session_id("chat".parse()?)
        .base_path("/ask")
        .authenticator(login.clone())
        .bridge(move |hint| {
            if matches!(hint, Hint::Changed(change) if change.status == Some(Status::Ready)) {
                bridge_lines.send_modify(|lines| lines.push("The agent has a question.".into()));
            }
        })
        .build()
        .await?;
    println!("Open http://{}/login/{}", listener.local_addr()?, login.0);

    let page =
        Html(include_str!("index.html").replace("STYLESHEET", &plugin.manifest().stylesheet));
    let script = (
        [(header::CONTENT_TYPE, "text/javascript")],
        include_str!(concat!(env!("OUT_DIR"), "/page.js")),
    );
    let wasm = (
        [(header::CONTENT_TYPE, "application/wasm")],
        &include_bytes!(concat!(env!("OUT_DIR"), "/page_bg.wasm"))[..],
    );
    let app = Router::new()
        .route("/", get(page))
        .route("/page.js", get(script))
        .route("/page_bg.wasm", get(wasm))
        .route("/chat", post(take_task))
        .route("/events", get(follow))
        .route_layer(middleware::from_fn_with_state(login, require_login))
        .route("/login/{key}", get(log_in))
        .nest("/ask", plugin.router())
        .with_state(Chat { plugin, lines });
    Ok(axum::serve(listener, app).await?)
}

async fn log_in(Path(key): Path<String>) -> impl IntoResponse {
    let key = key.replace(|c: char| !c.is_ascii_hexdigit() && c != '-', "");
    (
        [(
            header::SET_COOKIE,
            format!("chat={key}; Path=/; HttpOnly; SameSite=Lax"),
        )],
        Redirect::to("/"),
    )
}

async fn require_login(
    State(login): State<Login>,
    request: Request,
    next: Next,
) -> impl IntoResponse {
    if login.is_signed_in(request.headers()) {
        Ok(next.run(request).await)
    } else {
        Err(StatusCode::UNAUTHORIZED)
    }
}

/// The host's own stream: the whole chat, whenever it grows.
async fn follow(State(chat): State<Chat>) -> impl IntoResponse {
    Sse::new(
        WatchStream::new(chat.lines.subscribe())
            .map(|lines| Ok::<_, Infallible>(Event::default().data(json!(lines).to_string()))),
    )
}

async fn take_task(State(Chat { plugin, lines }): State<Chat>, task: String) {
    lines.send_modify(|lines| lines.push(format!("You: {task}")));
    tokio::spawn(async move {
        let when = json!({
            "type": "radio",
            "name": "when",
            "label": "When?",
            "required": true,
            "options": ["Now", "Tonight"],
        });
        let input =
            json!({"title": format!("Go ahead with “{task}”?"), "schema": {"fields": [when]}});
        let reply = match plugin
            .tools()
            .call("ask_user", input, CallOptions::default())
            .await
            .map(|result| result.outcome)
        {
            Ok(ToolOutcome::Answered { answer, .. }) => {
                format!(
                    "Agent: {} chose {}.",
                    answer.answered_by.unwrap_or_default(),
                    json!(answer.reply.values.get("when"))
                )
            }
            Ok(_) => "Agent: nobody decided, so I will not.".into(),
            Err(error) => format!("Agent: {error}"),
        };
        lines.send_modify(|lines| lines.push(reply));
    });
}
