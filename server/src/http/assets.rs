//! The pane's files, which `build.rs` made and the binary holds.

use ask_user_shared::ErrorCode;
use axum::http::header;
use axum::response::IntoResponse;

use super::error::{HttpError, HttpResult};
use super::extract::Segment;

/// Changes with any of the files, so they can be cached for ever.
const HASH: &str = env!("PANE_ASSET_HASH");

macro_rules! asset {
    ($name:literal, $content_type:literal) => {
        ($name, $content_type, include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))
    };
}

static ASSETS: [(&str, &str, &[u8]); 5] = [
    asset!("pane.js", "text/javascript; charset=utf-8"),
    asset!("pane_bg.wasm", "application/wasm"),
    asset!("pane.css", "text/css; charset=utf-8"),
    asset!("embedded.css", "text/css; charset=utf-8"),
    asset!("icon.svg", "image/svg+xml"),
];

pub(crate) fn folder(base_path: &str) -> String {
    format!("{base_path}/assets/{HASH}")
}

pub(super) async fn read(Segment((hash, name)): Segment<(String, String)>) -> HttpResult<impl IntoResponse> {
    let found = ASSETS.iter().find(|(known, ..)| hash == HASH && *known == name);
    let (_, content_type, bytes) =
        found.ok_or_else(|| HttpError::new(ErrorCode::NotFound, "No such file. Reload."))?;
    Ok((
        [
            (header::CONTENT_TYPE, *content_type),
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        ],
        *bytes,
    ))
}
