//! The pane's files, which `build.rs` made and the binary holds.

use std::sync::OnceLock;

use ask_user_shared::ErrorCode;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;

use super::compression;
use super::error::{HttpError, HttpResult};
use super::extract::Segment;
use crate::util::blocking;

/// Changes with any of the files, so they can be cached for ever.
const HASH: &str = env!("PANE_ASSET_HASH");

struct Asset {
    name: &'static str,
    content_type: &'static str,
    plain: &'static [u8],
    /// Empty if the build did not compress it.
    brotli: &'static [u8],
    /// Made when it is first asked for.
    gzip: OnceLock<Vec<u8>>,
}

macro_rules! asset {
    ($name:literal, $content_type:literal) => {
        Asset {
            name: $name,
            content_type: $content_type,
            plain: include_bytes!(concat!(env!("OUT_DIR"), "/", $name)),
            brotli: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".br")),
            gzip: OnceLock::new(),
        }
    };
}

static ASSETS: [Asset; 7] = [
    asset!("pane.js", "text/javascript; charset=utf-8"),
    asset!("pane_bg.wasm", "application/wasm"),
    asset!("pane.css", "text/css; charset=utf-8"),
    asset!("embedded.css", "text/css; charset=utf-8"),
    asset!("icon.svg", "image/svg+xml"),
    asset!("icon-192.png", "image/png"),
    asset!("icon-512.png", "image/png"),
];

pub(crate) fn folder(base_path: &str) -> String {
    format!("{base_path}/assets/{HASH}")
}

pub(super) async fn read(
    Segment((hash, name)): Segment<(String, String)>,
    request: HeaderMap,
) -> HttpResult<impl IntoResponse> {
    let found = ASSETS
        .iter()
        .find(|asset| hash == HASH && asset.name == name);
    let asset =
        found.ok_or_else(|| HttpError::new(ErrorCode::NotFound, "No such file. Reload."))?;
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    if asset.brotli.is_empty() {
        return Ok((headers, None, asset.plain));
    }
    if compression::is_accepted(&request, "br") {
        let encoding = [(header::CONTENT_ENCODING, "br")];
        return Ok((headers, Some(encoding), asset.brotli));
    }
    // Browsers offer brotli only over HTTPS and on localhost.
    if compression::is_accepted(&request, "gzip") {
        let compress = || asset.gzip.get_or_init(|| compression::gzip(asset.plain));
        let encoding = [(header::CONTENT_ENCODING, "gzip")];
        return Ok((headers, Some(encoding), &blocking::run(compress).await?[..]));
    }
    Ok((headers, None, asset.plain))
}
