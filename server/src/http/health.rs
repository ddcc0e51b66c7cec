//! `/healthz`

use axum::Json;

use super::done::Done;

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
