//! Uploading the files of an answer, and downloading those and the agent's own.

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
use crate::questions::{agent_files, files};
use crate::store::QuestionId;
use crate::util::media_type;

/// Opened at its own address, an SVG is a page. This lets it run nothing and load nothing.
const PICTURE_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; \
    img-src data:; font-src data:; frame-ancestors 'none'";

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
    let disposition = download_as(&file.name);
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

/// Download a picture or an attachment that the agent showed with a question
#[utoipa::path(
    get,
    path = "/api/v1/questions/{id}/attachments/{index}",
    operation_id = "downloadAttachment",
    tag = "person",
    params(
        ("id" = QuestionId, Path),
        ("index" = usize, Path, description = "Its position in the question's `attachments`"),
    ),
    responses((status = 200, description = "Its bytes", content_type = "application/octet-stream"))
)]
pub(super) async fn attachment(
    Person(caller): Person,
    Segment((id, index)): Segment<(QuestionId, usize)>,
) -> HttpResult<impl IntoResponse> {
    let file = agent_files::read(&caller, &id, index).await?;
    let name = file.info.path.rsplit('/').next().unwrap_or_default();
    // An imported question could claim any type, so the bytes decide.
    let content_type = media_type::of_picture(&file.bytes).unwrap_or("application/octet-stream");
    let headers = [
        (header::CONTENT_TYPE, content_type.into()),
        (header::CONTENT_DISPOSITION, download_as(name)),
        (header::CONTENT_SECURITY_POLICY, PICTURE_POLICY.into()),
    ];
    Ok((headers, file.bytes))
}

fn download_as(name: &str) -> String {
    let name = utf8_percent_encode(name, NON_ALPHANUMERIC);
    format!("attachment; filename*=UTF-8''{name}")
}
