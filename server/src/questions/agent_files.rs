//! The pictures and attachments that an agent shows with a question.

use ask_user_shared::{AgentFile, Question, escape_url_part};

use crate::core::records::{self, Kind, Lifetime};
use crate::core::{ApiResult, Caller, errors};
use crate::store::{QuestionId, StoreResult};

/// A file's bytes, under its question and its position among that question's files.
pub(super) const AGENT_FILE: Kind<Vec<u8>> = Kind::new("agent-file", Lifetime::WithOwnerInKey);

pub(crate) struct CopiedFile {
    pub info: AgentFile,
    pub bytes: Vec<u8>,
}

fn key(id: &QuestionId, index: usize) -> String {
    format!("{}-{index}", records::key(id.as_str()))
}

pub(super) async fn store(
    caller: &Caller,
    id: &QuestionId,
    files: &[CopiedFile],
) -> StoreResult<()> {
    for (index, file) in files.iter().enumerate() {
        let bytes = file.bytes.clone();
        caller
            .records()
            .put(&AGENT_FILE, &key(id, index), bytes)
            .await?;
    }
    Ok(())
}

pub(super) async fn remove(caller: &Caller, id: &QuestionId, count: usize) -> StoreResult<()> {
    for index in 0..count {
        caller
            .records()
            .remove(&AGENT_FILE, &key(id, index))
            .await?;
    }
    Ok(())
}

pub(crate) async fn read(caller: &Caller, id: &QuestionId, index: usize) -> ApiResult<CopiedFile> {
    let question = caller.question(id).await?;
    let info = question.asked.attachments.get(index).cloned();
    let bytes = caller.records().get(&AGENT_FILE, &key(id, index)).await?;
    match (info, bytes) {
        (Some(info), Some(bytes)) => Ok(CopiedFile { info, bytes }),
        _ => Err(errors::no_such_attachment()),
    }
}

/// The name under which a picture in Markdown is stored. In a reviewed file at `document`, a path
/// starts from that file's folder. Anywhere else it starts from the workspace's root.
pub(crate) fn picture_path(document: Option<&str>, written: &str) -> String {
    let folder = document.and_then(|path| path.rsplit_once('/'));
    let relative = written.trim_start_matches("./");
    match folder {
        Some((folder, _)) if !written.starts_with('/') => format!("{folder}/{relative}"),
        _ => relative.into(),
    }
}

/// Finds the addresses of a question's pictures, for the Markdown renderer.
pub(crate) struct Pictures {
    files: Vec<AgentFile>,
    url_prefix: String,
}

impl Pictures {
    pub fn of(question: &Question, base_path: &str) -> Self {
        let id = escape_url_part(question.id().as_str());
        Self {
            files: question.asked.attachments.clone(),
            url_prefix: format!("{base_path}/api/v1/questions/{id}/attachments"),
        }
    }

    /// The arguments are those of [`picture_path`].
    pub fn url(&self, document: Option<&str>, written: &str) -> Option<String> {
        let path = picture_path(document, written);
        let is_match =
            |file: &AgentFile| file.is_picture() && picture_path(None, &file.path) == path;
        let index = self.files.iter().position(is_match)?;
        Some(format!("{}/{index}", self.url_prefix))
    }
}
