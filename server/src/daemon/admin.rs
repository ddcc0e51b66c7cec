//! `/api/v1/server`: the routes that the binary adds to the plugin's, for `status`, `stop` and launching.

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::launcher::Launcher;
use crate::app::App;
use crate::http::{HttpResult, Operator, Person, guarded};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ServerStatus {
    pub version: String,
    pub pid: u32,
    pub pending: u64,
    pub panes: usize,
    pub waiting_agents: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LaunchVerdict {
    pub launch: bool,
}

pub(crate) fn router(app: Arc<App>, launcher: Arc<Launcher>) -> Router {
    let launch = async move |_: Operator| {
        Json(LaunchVerdict {
            launch: launcher.claim().await,
        })
    };
    let routes = Router::new()
        .route("/api/v1/server", get(status))
        .route("/api/v1/server/stop", post(stop))
        .route("/api/v1/server/launch", post(launch));
    guarded(routes, app)
}

async fn status(Person(service): Person) -> HttpResult<Json<ServerStatus>> {
    Ok(Json(ServerStatus {
        version: super::discovery::VERSION.into(),
        pid: std::process::id(),
        pending: service.pending_count().await?,
        panes: service.hub.presence().panes,
        waiting_agents: service.hub.waiting_agents(),
    }))
}

async fn stop(Operator(service): Operator) -> Json<Value> {
    service.stopping.cancel();
    Json(json!({"ok": true}))
}
