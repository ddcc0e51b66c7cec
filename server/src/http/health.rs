//! `/healthz`, `/readyz` and `/metrics`: for whatever watches the server.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use super::App;
use super::done::Done;
use super::error::HttpResult;
use super::roles::Either;

/// See that the server is up
#[utoipa::path(
    get,
    path = "/healthz",
    operation_id = "checkHealth",
    tag = "anyone",
    responses((status = 200, description = "It is", body = Done))
)]
pub(super) async fn live() -> Json<Done> {
    Done::reply()
}

/// See that the store can be written
#[utoipa::path(
    get,
    path = "/readyz",
    operation_id = "checkReadiness",
    tag = "anyone",
    responses((status = 200, description = "It can", body = Done))
)]
pub(super) async fn ready(State(app): State<Arc<App>>) -> HttpResult<Json<Done>> {
    app.check_ready().await?;
    Ok(Done::reply())
}

/// Read the metrics. They count everybody's questions, and name none
#[utoipa::path(
    get,
    path = "/metrics",
    operation_id = "readMetrics",
    tag = "either",
    responses((status = 200, description = "Prometheus text", content_type = "text/plain"))
)]
pub(super) async fn metrics(_: Either, State(app): State<Arc<App>>) -> impl IntoResponse {
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    let text = app.metrics_text().await;
    ([(header::CONTENT_TYPE, content_type)], text)
}
