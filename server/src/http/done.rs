//! The reply of a route that has nothing more to say.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub(super) struct Done {
    /// Always true.
    ok: bool,
}

impl Done {
    pub fn reply() -> Json<Self> {
        Json(Self { ok: true })
    }
}
