//! The part of a call that needs the agent's files. It runs beside them, whether the server is there or elsewhere.

use std::fmt::Display;
use std::io;

use ask_user_shared::{ApiError, Attachment, FileId, QuestionId, Repaired, ReviewInput, Written};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::{
    Call, CallOptions, PreparedReview, ToolResult, Tools, find, read_input, wait_for_answer,
    with_example,
};
use crate::agent::workspace::Workspace;
use crate::questions::files;
use crate::reviews::claims::{self, Grant};
use crate::store::async_trait;
use crate::util::blocking;

/// All that this part needs of the server.
#[async_trait]
pub(crate) trait Link: Sync {
    type Error: From<ApiError> + Display + Send;

    /// Calls a tool, and touches no file. The input is given up, so that a waiting call holds none of it.
    async fn run(
        &self,
        name: &str,
        input: Value,
        options: &CallOptions,
    ) -> Result<ToolResult, Self::Error>;
    async fn open_review(
        &self,
        review: PreparedReview,
        options: &CallOptions,
    ) -> Result<ToolResult, Self::Error>;
    async fn claim_write(
        &self,
        id: &QuestionId,
        options: &CallOptions,
    ) -> Result<Option<Grant>, Self::Error>;
    async fn report_write(
        &self,
        id: &QuestionId,
        written: Written,
        options: &CallOptions,
    ) -> Result<(), Self::Error>;
    async fn file(&self, id: &FileId) -> Result<Vec<u8>, Self::Error>;
}

/// Prepares what the tool needs from the workspace, calls it, and puts what it brings back there.
pub(crate) async fn call_in<L: Link>(
    workspace: &Workspace,
    link: &L,
    name: &str,
    input: Value,
    options: &CallOptions,
) -> Result<ToolResult, L::Error> {
    let options = &CallOptions {
        workspace_id: workspace.id(),
        ..options.clone()
    };
    let mut result = match find(name)
        .ok()
        .and_then(|tool| Some((tool, tool.review_kind()?)))
    {
        Some((tool, kind)) => {
            let read = read_input(input, move |input| ReviewInput::read_loose(kind, input)).await;
            let Repaired {
                input, mut repairs, ..
            } = read.map_err(|error| with_example(error, tool))?;
            let prepared = PreparedReview::new(kind, input, workspace, &mut repairs)
                .await
                .map_err(|error| with_example(error, tool))?;
            link.open_review(prepared, options)
                .await?
                .with_repairs(repairs)
        }
        None => link.run(name, input, options).await?,
    };
    if let Some(id) = result
        .outcome
        .review()
        .filter(|review| !review.written && review.saved_as.is_none())
        .map(|review| review.question_id.clone())
    {
        // If this fails, the verdict still arrives, saying that nothing is written yet.
        match write(workspace, link, &id, options).await {
            Ok(written) => result = result.updated_to(written),
            Err(error) => result.text += &format!("\nThe write could not be confirmed: {error}"),
        }
    }
    for file in &mut result.files {
        let name = json!(file.attachment.name);
        result.text += &match save(workspace, link, &file.attachment).await {
            Ok(path) => format!(
                "\nThe file {name} is saved at {}",
                json!(file.path.insert(path))
            ),
            Err(cause) => format!("\nThe file {name} could not be saved in the workspace: {cause}"),
        };
    }
    Ok(result)
}

async fn write<L: Link>(
    workspace: &Workspace,
    link: &L,
    id: &QuestionId,
    options: &CallOptions,
) -> Result<ToolResult, L::Error> {
    if let Some(grant) = link.claim_write(id, options).await? {
        let workspace = workspace.clone();
        let written = blocking::run(move || workspace.write(&grant)).await?;
        link.report_write(id, written, options).await?;
    }
    link.run(wait_for_answer::NAME, json!({"questionId": id}), options)
        .await
}

async fn save(workspace: &Workspace, link: &impl Link, file: &Attachment) -> io::Result<String> {
    let bytes = link
        .file(&file.file_id)
        .await
        .map_err(|error| io::Error::other(error.to_string()))?;
    let (workspace, file) = (workspace.clone(), file.clone());
    Ok(
        spawn_blocking(move || workspace.save_attachment(&file, &bytes))
            .await??
            .to_string_lossy()
            .into(),
    )
}

#[async_trait]
impl Link for Tools {
    type Error = ApiError;

    async fn run(
        &self,
        name: &str,
        input: Value,
        options: &CallOptions,
    ) -> Result<ToolResult, ApiError> {
        let (tool, call) = (find(name)?, Call::new(self, options));
        call.finish(
            tool.run(input, &call)
                .await
                .map_err(|error| with_example(error, tool))?,
        )
        .await
    }

    async fn open_review(
        &self,
        review: PreparedReview,
        options: &CallOptions,
    ) -> Result<ToolResult, ApiError> {
        let call = Call::new(self, options);
        call.finish(review.ask(&call).await?).await
    }

    async fn claim_write(
        &self,
        id: &QuestionId,
        options: &CallOptions,
    ) -> Result<Option<Grant>, ApiError> {
        claims::claim_write(&self.caller, id, options.workspace()).await
    }

    async fn report_write(
        &self,
        id: &QuestionId,
        written: Written,
        options: &CallOptions,
    ) -> Result<(), ApiError> {
        claims::report_write(&self.caller, id, written, options.workspace()).await
    }

    async fn file(&self, id: &FileId) -> Result<Vec<u8>, ApiError> {
        Ok(files::download(&self.caller, id).await?.1)
    }
}
