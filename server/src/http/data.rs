//! Exporting, importing and pruning everybody's data, for the operator.

use std::io;
use std::time::Duration;

use ask_user_shared::ErrorCode;
use axum::Json;
use axum::body::Bytes;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use tokio_util::io::{ReaderStream, StreamReader};
use utoipa::{IntoParams, ToSchema};

use super::body::Body;
use super::error::{HttpError, HttpResult};
use super::extract::QueryParams;
use super::roles::Operator;
use crate::core::records::sweep;
use crate::sessions::prune::{self, Pruned};
use crate::transfer::{self, Format, Imported};
use crate::util::blocking;

const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Deserialize, IntoParams)]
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
    Operator(core): Operator,
    QueryParams(query): QueryParams<ExportQuery>,
) -> impl IntoResponse {
    let (writer, reader) = tokio::io::duplex(BUFFER_BYTES);
    let export = tokio::spawn(async move {
        // This only leaves out what is no longer needed, so the export goes on if it fails.
        let _ = sweep::remove_unneeded(&core).await;
        let result = transfer::export(&core, query.format, writer).await;
        result.inspect_err(|error| tracing::error!("an export failed: {error}"))
    });
    // The stream's last item has no bytes. It is an error if the export failed.
    let outcome = stream::once(async {
        export.await?.map_err(io::Error::other)?;
        Ok(Bytes::new())
    });
    let bytes = ReaderStream::with_capacity(reader, BUFFER_BYTES).chain(outcome);
    let headers = [(header::CONTENT_TYPE, "application/octet-stream")];
    (headers, axum::body::Body::from_stream(bytes))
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
    Operator(core): Operator,
    body: axum::body::Body,
) -> HttpResult<Json<Imported>> {
    let file = save_upload(body).await.map_err(|cause| {
        let message = format!("Nothing was imported. The upload could not be saved: {cause}.");
        HttpError::new(ErrorCode::RuntimeUnavailable, message)
    })?;
    // On a task of its own, it finishes even if the request is dropped.
    let import = tokio::spawn(async move { transfer::import(&core, file).await });
    Ok(Json(import.await.map_err(blocking::task_failed)??))
}

/// An import is read twice, and may be larger than memory. So it goes into a temporary file.
async fn save_upload(body: axum::body::Body) -> io::Result<tokio::fs::File> {
    let mut file = tokio::fs::File::from_std(tempfile::tempfile()?);
    let mut upload = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    tokio::io::copy(&mut upload, &mut file).await?;
    Ok(file)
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
pub(super) async fn prune(Operator(core): Operator, body: Body) -> HttpResult<Json<Pruned>> {
    let request: PruneRequest = body.read().await?;
    let age = Duration::from_secs(request.older_than_seconds);
    Ok(Json(prune::prune(&core, age, request.undelivered).await?))
}
