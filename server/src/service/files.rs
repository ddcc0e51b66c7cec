//! The files that people upload with their answers.

use ask_user_shared::{Attachment, FieldKind, FileId, Issue, Reply};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::scratch::key;
use super::{Service, ServiceResult, errors};
use crate::store::{Question, QuestionId, StoreError, StoreResult};

const BYTES: &str = "file";
const ABOUT: &str = "file-info";
/// Marks a file that may yet turn out to be in no answer.
const UNSWEPT: &str = "file-unswept";

/// What the store knows of a file, beside its bytes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Upload {
    pub question_id: QuestionId,
    #[serde(flatten)]
    pub attachment: Attachment,
}

impl Service {
    pub async fn upload(
        &self,
        question_id: &QuestionId,
        name: String,
        bytes: Vec<u8>,
    ) -> ServiceResult<Attachment> {
        let question = self.question(question_id).await?;
        if let Some(outcome) = question.outcome() {
            return Err(errors::already_ended(question_id, outcome));
        }
        if !question.asked.form.schema.fields.iter().any(|field| matches!(field.kind, FieldKind::File(_))) {
            return Err(errors::takes_no_files());
        }
        let content_type = match infer::get(&bytes) {
            Some(known) => known.mime_type(),
            None if str::from_utf8(&bytes).is_ok() => "text/plain",
            None => "application/octet-stream",
        };
        let id = FileId::from_uuid(Uuid::now_v7().as_u128());
        let (key, attachment) =
            (key(id.as_str()), Attachment::new(id, name, content_type.into(), bytes.len() as u64));
        let upload = Upload { question_id: question_id.clone(), attachment };
        let about = serde_json::to_vec(&upload).map_err(StoreError::unavailable)?;
        // In this order, a crash leaves nothing that the sweep cannot find.
        self.store.put_record(UNSWEPT, &key, question_id.as_str().into()).await?;
        self.store.put_record(BYTES, &key, bytes).await?;
        self.store.put_record(ABOUT, &key, about).await?;
        Ok(upload.attachment)
    }

    /// The file, whether or not it is in an answer yet.
    pub async fn file(&self, id: &FileId) -> ServiceResult<(Upload, Vec<u8>)> {
        let upload = self.about_file(id.as_str()).await?;
        upload.zip(self.store.record(BYTES, &key(id.as_str())).await?).ok_or_else(errors::no_such_file)
    }

    /// The file, if a person has sent it. Until then it is part of a draft, which no agent sees.
    pub async fn answered_file(&self, id: &FileId) -> ServiceResult<(Upload, Vec<u8>)> {
        let (upload, bytes) = self.file(id).await?;
        let is_sent = files_of(&self.question(&upload.question_id).await?).contains(&upload.attachment);
        is_sent.then_some((upload, bytes)).ok_or_else(errors::no_such_file)
    }

    async fn about_file(&self, id: &str) -> StoreResult<Option<Upload>> {
        let about = self.store.record(ABOUT, &key(id)).await?;
        about.map(|json| serde_json::from_slice(&json)).transpose().map_err(StoreError::unavailable)
    }

    /// Describes the files that a reply names. The inner error names those that are not this question's.
    pub(super) async fn attach_files(
        &self,
        question: &Question,
        mut reply: Reply,
    ) -> StoreResult<Result<Reply, Vec<Issue>>> {
        let (mut files, mut issues) = (Vec::new(), Vec::new());
        let named: Vec<_> = reply.file_ids(&question.asked.form.schema).collect();
        for (field, id) in named {
            match self.about_file(id).await?.filter(|upload| upload.question_id == *question.id()) {
                Some(upload) => files.push(upload.attachment),
                None => issues.push(Issue::new(
                    format!("values.{}", field.name),
                    "One of these files was not uploaded for this question. Remove it and attach it again.",
                )),
            }
        }
        reply.files = files;
        Ok(if issues.is_empty() { Ok(reply) } else { Err(issues) })
    }

    /// Removes the files that were never sent, once their question has ended.
    pub(super) async fn sweep_files(&self) -> StoreResult<()> {
        for unswept in self.store.record_keys(UNSWEPT).await? {
            let owner = self.store.record(UNSWEPT, &unswept).await?;
            let Some(id) = owner.and_then(|id| String::from_utf8(id).ok()?.parse().ok()) else { continue };
            let question = self.store.question(&id).await?;
            if question.as_ref().is_some_and(|question| question.settlement.is_none()) {
                continue;
            }
            if !question.iter().flat_map(files_of).any(|file| key(file.file_id.as_str()) == unswept) {
                self.store.remove_record(ABOUT, &unswept).await?;
                self.store.remove_record(BYTES, &unswept).await?;
            }
            self.store.remove_record(UNSWEPT, &unswept).await?;
        }
        Ok(())
    }
}

fn files_of(question: &Question) -> &[Attachment] {
    question.reply().map_or(&[], |reply| &reply.files)
}
