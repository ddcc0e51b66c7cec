//! Uploading the files of an answer, and downloading them.

use ask_user_shared::{Attachment, FileId, MAX_FILE_BYTES};
use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use utoipa::IntoParams;
use validator::Validate;

use super::body::Body;
use super::error::HttpResult;
use super::extract::{Segment, ValidQuery};
use super::roles::{Either, Person};
use crate::questions::files;
use crate::store::QuestionId;

#[derive(Deserialize, Validate, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct UploadQuery {
    /// The file's name, as people and the agent will see it.
    #[validate(length(min = 1, max = 255, message = "Must be 1 to 255 characters long."))]
    name: String,
}

/// Upload one file for a pending question
#[utoipa::path(
    post,
    path = "/api/v1/questions/{id}/files",
    operation_id = "uploadFile",
    tag = "person",
    params(("id" = QuestionId, Path), UploadQuery),
    request_body(content(("application/octet-stream"))),
    responses((status = 200, description = "Put its `fileId` in the answer", body = Attachment))
)]
pub(super) async fn upload(
    Person(caller): Person,
    Segment(id): Segment<QuestionId>,
    ValidQuery(query): ValidQuery<UploadQuery>,
    body: Body<MAX_FILE_BYTES>,
) -> HttpResult<Json<Attachment>> {
    let bytes = body.bytes.into();
    Ok(Json(files::upload(&caller, &id, query.name, bytes).await?))
}

/// Download a file. An agent can only once it is in an answer
#[utoipa::path(
    get,
    path = "/api/v1/files/{fileId}",
    operation_id = "downloadFile",
    tag = "either",
    params(("fileId" = FileId, Path)),
    responses((status = 200, description = "Its bytes", content_type = "application/octet-stream"))
)]
pub(super) async fn download(
    Either(caller): Either,
    Segment(id): Segment<FileId>,
) -> HttpResult<impl IntoResponse> {
    let (file, bytes) = files::download(&caller, &id).await?;
    let disposition = format!(
        "attachment; filename*=UTF-8''{}",
        utf8_percent_encode(&file.name, NON_ALPHANUMERIC)
    );
    // Any other type could be one that a browser runs in the pane's origin.
    let content_type = if file.is_image() {
        file.content_type
    } else {
        "application/octet-stream".into()
    };
    Ok((
        [
            (header::CONTENT_TYPE, content_type),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        bytes,
    ))
}
