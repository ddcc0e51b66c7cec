//! The routes below `/api/v1/server`, which the binary adds to the plugin's. They serve `status`,
//! `stop`, and clients that want to launch a browser.

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::launcher::Launcher;
use crate::core::hub::Hub;
use crate::http::{HttpResult, Operator, Person, guarded};
use crate::plugin::AskUser;
use crate::questions::list;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ServerStatus {
    pub version: String,
    pub pid: u32,
    pub pending: u64,
    pub panes: usize,
    pub waiting_agents: usize,
    /// The value of `--retention`, as it was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retention: Option<String>,
}

#[derive(Clone)]
struct Retention(Option<String>);

/// Whether the client that asked should launch a browser.
#[derive(Serialize, Deserialize)]
pub(crate) struct LaunchVerdict {
    pub launch: bool,
}

pub(super) fn router(
    plugin: &AskUser,
    launcher: Arc<Launcher>,
    retention: Option<String>,
) -> Router {
    let launch = async move |_: Operator| {
        Json(LaunchVerdict {
            launch: launcher.claim().await,
        })
    };
    let routes = Router::new()
        .route(
            "/api/v1/server",
            get(status).layer((
                Extension(plugin.core.hub.clone()),
                Extension(Retention(retention)),
            )),
        )
        .route("/api/v1/server/stop", post(stop))
        .route("/api/v1/server/launch", post(launch));
    guarded(routes, plugin.app.clone())
}

async fn status(
    Person(caller): Person,
    Extension(hub): Extension<Arc<Hub>>,
    Extension(Retention(retention)): Extension<Retention>,
) -> HttpResult<Json<ServerStatus>> {
    Ok(Json(ServerStatus {
        version: super::discovery::VERSION.into(),
        pid: std::process::id(),
        pending: list::pending_count(&caller).await?,
        panes: hub.presence().panes,
        waiting_agents: hub.waiting_agents(),
        retention,
    }))
}

async fn stop(Operator(core): Operator) -> Json<Value> {
    core.tasks.stopping.cancel();
    Json(json!({"ok": true}))
}
