//! Exporting, importing and pruning everybody's data, for the operator.

use std::io;
use std::time::Duration;

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use tokio_util::io::{ReaderStream, StreamReader};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::body::Body;
use super::error::HttpResult;
use super::extract::ValidQuery;
use super::identity::Operator;
use crate::service::Pruned;
use crate::store::StoreError;
use crate::transfer::{self, Format, Imported};

const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Deserialize, Validate, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ExportQuery {
    #[serde(default)]
    #[param(inline)]
    format: Format,
}

/// Export everything. If that fails midway, the connection breaks
#[utoipa::path(
    get,
    path = "/api/v1/export",
    operation_id = "exportData",
    tag = "operator",
    params(ExportQuery),
    responses((status = 200, description = "The export", content_type = "application/octet-stream"))
)]
pub(super) async fn export(
    Operator(service): Operator,
    ValidQuery(query): ValidQuery<ExportQuery>,
) -> impl IntoResponse {
    let (writer, reader) = tokio::io::duplex(BUFFER_BYTES);
    let writing = tokio::spawn(async move {
        // Only leaves out what is no longer needed, so a store that cannot write is exported all the same.
        let _ = service.sweep().await;
        transfer::export(&*service.store, query.format, writer)
            .await
            .inspect_err(|error| tracing::error!("an export failed: {error}"))
    });
    let ending = stream::once(async {
        writing
            .await?
            .map(|()| Default::default())
            .map_err(io::Error::other)
    });
    let bytes = ReaderStream::with_capacity(reader, BUFFER_BYTES).chain(ending);
    (
        [(header::CONTENT_TYPE, "application/octet-stream")],
        axum::body::Body::from_stream(bytes),
    )
}

/// Add an export, in either format, to what is there
#[utoipa::path(
    post,
    path = "/api/v1/import",
    operation_id = "importData",
    tag = "operator",
    request_body(content(("application/octet-stream"))),
    responses((status = 200, description = "What was added", body = Imported))
)]
pub(super) async fn import(
    Operator(service): Operator,
    body: axum::body::Body,
) -> HttpResult<Json<Imported>> {
    // It is read twice, and may be larger than memory.
    let mut copy =
        tokio::fs::File::from_std(tempfile::tempfile().map_err(StoreError::unavailable)?);
    let mut upload = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    tokio::io::copy(&mut upload, &mut copy)
        .await
        .map_err(StoreError::unavailable)?;
    let importing = tokio::spawn(async move { transfer::import(&*service.store, copy).await });
    Ok(Json(importing.await.map_err(StoreError::unavailable)??))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct PruneRequest {
    older_than_seconds: u64,
    /// Also deletes sessions with an answer that no agent has yet.
    #[serde(default)]
    undelivered: bool,
}

/// Delete the sessions in which nothing has happened for a while
#[utoipa::path(
    post,
    path = "/api/v1/prune",
    operation_id = "pruneData",
    tag = "operator",
    request_body = PruneRequest,
    responses((status = 200, description = "What was deleted and kept", body = Pruned))
)]
pub(super) async fn prune(Operator(service): Operator, body: Body) -> HttpResult<Json<Pruned>> {
    let PruneRequest {
        older_than_seconds,
        undelivered,
    } = body.read().await?;
    Ok(Json(
        service
            .prune(Duration::from_secs(older_than_seconds), undelivered)
            .await?,
    ))
}
