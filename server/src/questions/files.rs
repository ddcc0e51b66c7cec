//! The files that people upload with their answers.

use ask_user_shared::{ApiError, Attachment, ErrorCode, FieldKind, FileId, Issue, Reply};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::scratch::{key, read_id};
use super::{Service, ServiceResult, errors};
use crate::store::kinds::{FILE, FILE_INFO, FILE_UNSWEPT};
use crate::store::{Question, QuestionId, StoreError, StoreResult};

/// Several times what an answer can hold, since a file that the person removes is kept until the question ends.
const MAX_UPLOADS: usize = 25;

/// What the store knows of a file, beside its bytes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Upload {
    question_id: QuestionId,
    #[serde(flatten)]
    attachment: Attachment,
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
        if !question
            .asked
            .form
            .schema
            .fields
            .iter()
            .any(|field| matches!(field.kind, FieldKind::File(_)))
        {
            return Err(errors::takes_no_files());
        }
        let content_type = match infer::get(&bytes) {
            Some(known) => known.mime_type(),
            None if str::from_utf8(&bytes).is_ok() => "text/plain",
            None => "application/octet-stream",
        };
        let id = FileId::from_uuid(Uuid::now_v7().as_u128());
        let (key, attachment) = (
            key(id.as_str()),
            Attachment::new(id, name, content_type.into(), bytes.len() as u64),
        );
        let upload = Upload {
            question_id: question_id.clone(),
            attachment,
        };
        let about = serde_json::to_vec(&upload).map_err(StoreError::unavailable)?;
        // In this order, a crash leaves nothing that the sweep cannot find.
        self.reserve_upload(question_id, &key).await?;
        self.store.put_record(FILE, &key, bytes).await?;
        self.store.put_record(FILE_INFO, &key, about).await?;
        Ok(upload.attachment)
    }

    /// Marks a new file for the sweep. A pending question's marks are also the count of its uploads.
    async fn reserve_upload(&self, question_id: &QuestionId, key: &str) -> ServiceResult<()> {
        let _turn = self.draft_turns.lock().await;
        let mut uploads = 0;
        for other in self.store.record_keys(FILE_UNSWEPT).await? {
            if read_id(self.store.record(FILE_UNSWEPT, &other).await?).as_ref() == Some(question_id)
            {
                uploads += 1;
            }
        }
        if uploads >= MAX_UPLOADS {
            let message = format!(
                "A question takes {MAX_UPLOADS} uploads, counting files that were removed again. Answer with the \
                 files that are attached, or cancel and have the agent ask again."
            );
            return Err(ApiError::new(ErrorCode::TooLarge, message));
        }
        Ok(self
            .store
            .put_record(FILE_UNSWEPT, key, question_id.as_str().into())
            .await?)
    }

    /// Until a person has sent a file it is part of a draft, which no agent sees.
    pub async fn file(&self, id: &FileId) -> ServiceResult<(Attachment, Vec<u8>)> {
        let Upload {
            question_id,
            attachment,
        } = self
            .about_file(id.as_str())
            .await?
            .ok_or_else(errors::no_such_file)?;
        let is_sent = files_of(&self.question(&question_id).await?).contains(&attachment);
        if !is_sent && self.person_name().is_none() {
            return Err(errors::no_such_file());
        }
        Ok((
            attachment,
            self.store
                .record(FILE, &key(id.as_str()))
                .await?
                .ok_or_else(errors::no_such_file)?,
        ))
    }

    /// Removes every file whose question is gone.
    pub(super) async fn remove_orphaned_files(&self) -> StoreResult<()> {
        for key in self.store.record_keys(FILE_INFO).await? {
            let about = self.store.record(FILE_INFO, &key).await?;
            let Some(upload) = about.and_then(|json| serde_json::from_slice::<Upload>(&json).ok())
            else {
                continue;
            };
            if self.store.question(&upload.question_id).await?.is_none() {
                self.store.remove_record(FILE, &key).await?;
                self.store.remove_record(FILE_INFO, &key).await?;
            }
        }
        Ok(())
    }

    async fn about_file(&self, id: &str) -> StoreResult<Option<Upload>> {
        let about = self.store.record(FILE_INFO, &key(id)).await?;
        about
            .map(|json| serde_json::from_slice(&json))
            .transpose()
            .map_err(StoreError::unavailable)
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
        Ok(if issues.is_empty() {
            Ok(reply)
        } else {
            Err(issues)
        })
    }

    /// Removes the files that were never sent, once their question has ended.
    pub(super) async fn sweep_files(&self) -> StoreResult<()> {
        for unswept in self.store.record_keys(FILE_UNSWEPT).await? {
            let owner = self.store.record(FILE_UNSWEPT, &unswept).await?;
            let Some(id) = read_id(owner) else { continue };
            let question = self.store.question(&id).await?;
            if question
                .as_ref()
                .is_some_and(|question| question.settlement.is_none())
            {
                continue;
            }
            if !question
                .iter()
                .flat_map(files_of)
                .any(|file| key(file.file_id.as_str()) == unswept)
            {
                self.store.remove_record(FILE_INFO, &unswept).await?;
                self.store.remove_record(FILE, &unswept).await?;
            }
            self.store.remove_record(FILE_UNSWEPT, &unswept).await?;
        }
        Ok(())
    }
}

fn files_of(question: &Question) -> &[Attachment] {
    question.reply().map_or(&[], |reply| &reply.files)
}
