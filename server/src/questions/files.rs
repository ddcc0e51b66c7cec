//! The files that people upload with their answers.

use ask_user_shared::{ApiError, Attachment, ErrorCode, FieldKind, FileId, Issue, Reply};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::core::records::{self, Json, Kind, Lifetime, Owner};
use crate::core::{ApiResult, Caller, errors};
use crate::store::{Question, QuestionId, StoreResult};

/// Several times what an answer can hold, because a file that the person removes is kept until the
/// question ends.
const MAX_UPLOADS: usize = 25;

/// A file's bytes. All three kinds have the hash of the file's id as their key.
pub(super) const FILE: Kind<Vec<u8>> = Kind::new(
    "file",
    Lifetime::WithRecords(&[FILE_INFO.name, PENDING_UPLOAD.name]),
);

pub(super) const FILE_INFO: Kind<FileInfo> =
    Kind::new("file-info", Lifetime::WithOwner(FileInfo::owner));

/// The question that a file was uploaded for, while it is pending. These also count its uploads.
pub(super) const PENDING_UPLOAD: Kind<QuestionId> =
    Kind::new("file-unswept", Lifetime::WithOwner(Owner::pending_question));

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FileInfo {
    question_id: QuestionId,
    #[serde(flatten)]
    attachment: Attachment,
}

impl Json for FileInfo {}

impl FileInfo {
    /// Once its question has ended, a file is kept only if it is in the answer.
    fn owner(self) -> Owner {
        let file_id = self.attachment.file_id;
        Owner::question(self.question_id, move |question| {
            question.settlement.is_none() || is_in_answer(question, &file_id)
        })
    }
}

fn is_in_answer(question: &Question, id: &FileId) -> bool {
    let Some(reply) = question.reply() else {
        return false;
    };
    reply.files.iter().any(|file| file.file_id == *id)
}

pub(crate) async fn upload(
    caller: &Caller,
    question_id: &QuestionId,
    name: String,
    bytes: Vec<u8>,
) -> ApiResult<Attachment> {
    let question = caller.question(question_id).await?;
    if let Some(outcome) = question.outcome() {
        return Err(errors::already_ended(question_id, outcome));
    }
    let mut fields = question.asked.form.schema.fields.iter();
    if !fields.any(|field| matches!(field.kind, FieldKind::File(_))) {
        return Err(errors::takes_no_files());
    }
    let content_type = match infer::get(&bytes) {
        Some(known) => known.mime_type(),
        None if str::from_utf8(&bytes).is_ok() => "text/plain",
        None => "application/octet-stream",
    };
    let id = FileId::from_uuid(Uuid::now_v7().as_u128());
    let key = records::key(id.as_str());
    let attachment = Attachment::new(id, name, content_type.into(), bytes.len() as u64);
    let info = FileInfo {
        question_id: question_id.clone(),
        attachment: attachment.clone(),
    };
    // In this order, a crash leaves nothing that the sweep cannot find.
    reserve_upload(caller, question_id, &key).await?;
    caller.records().put(&FILE, &key, bytes).await?;
    caller.records().put(&FILE_INFO, &key, info).await?;
    Ok(attachment)
}

/// Counts a new upload against its question's limit.
async fn reserve_upload(caller: &Caller, question_id: &QuestionId, key: &str) -> ApiResult<()> {
    let records = caller.records();
    let _guard = caller.lock_records().await;
    let mut uploads = 0;
    for other in records.keys(&PENDING_UPLOAD).await? {
        if records.get(&PENDING_UPLOAD, &other).await?.as_ref() == Some(question_id) {
            uploads += 1;
        }
    }
    if uploads >= MAX_UPLOADS {
        let message = format!(
            "A question takes {MAX_UPLOADS} uploads, counting files that were removed again. \
             Answer with the files that are attached, or cancel and have the agent ask again."
        );
        return Err(ApiError::new(ErrorCode::TooLarge, message));
    }
    let owner = question_id.clone();
    Ok(records.put(&PENDING_UPLOAD, key, owner).await?)
}

/// Until a person has submitted a file it is part of their draft, which no agent may read.
pub(crate) async fn download(caller: &Caller, id: &FileId) -> ApiResult<(Attachment, Vec<u8>)> {
    let key = records::key(id.as_str());
    let Some(info) = caller.records().get(&FILE_INFO, &key).await? else {
        return Err(errors::no_such_file());
    };
    let question = caller.question(&info.question_id).await?;
    if caller.person_name().is_none() && !is_in_answer(&question, id) {
        return Err(errors::no_such_file());
    }
    let Some(bytes) = caller.records().get(&FILE, &key).await? else {
        return Err(errors::no_such_file());
    };
    Ok((info.attachment, bytes))
}

/// Fills in `reply.files` from the file ids among its values. Returns an issue for each id that was
/// not uploaded for this question.
pub(super) async fn attach(
    caller: &Caller,
    question: &Question,
    reply: &mut Reply,
) -> StoreResult<Vec<Issue>> {
    let mut files = Vec::new();
    let mut issues = Vec::new();
    let named: Vec<_> = reply.file_ids(&question.asked.form.schema).collect();
    for (field, id) in named {
        match caller.records().get(&FILE_INFO, &records::key(id)).await? {
            Some(info) if info.question_id == *question.id() => files.push(info.attachment),
            _ => issues.push(Issue::new(
                format!("values.{}", field.name),
                "One of these files was not uploaded for this question. Remove it and attach it \
                 again.",
            )),
        }
    }
    reply.files = files;
    Ok(issues)
}
