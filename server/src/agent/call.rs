//! The steps of one tool call on the agent's side, which are the same over every transport.
//!
//! The workspace's files that the call names are read first. Then the server runs the tool. Last, a
//! verdict is written, an answer's files are saved, and the result is marked as delivered.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::{ApiError, Attachment, QuestionId};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::workspace::Workspace;
use super::{Prepared, Transport, review, watch};
use crate::tools::sent_files::{self, InputWithFiles, SentFile};
use crate::tools::{self, CallOptions, ToolResult, WAIT_FOR_ANSWER};
use crate::util::blocking;

pub(crate) struct AgentCall<'a, T> {
    transport: &'a T,
    /// `None` if the caller's files are not within this process's reach.
    workspace: Option<Arc<Workspace>>,
    pub options: CallOptions,
}

impl<'a, T: Transport> AgentCall<'a, T> {
    pub fn new(transport: &'a T, options: CallOptions) -> Self {
        let mut options = options.with_call_id();
        let mut workspace = None;
        if let Some(own) = transport.workspace() {
            let name = own.name();
            let callers = options.asker.workspace.get_or_insert_with(|| name.clone());
            if *callers == name {
                options.workspace_id = own.id();
                workspace = Some(own);
            }
        }
        Self {
            transport,
            workspace,
            options,
        }
    }

    /// Calls a tool, and waits for at most `options.wait`.
    pub async fn run(&self, name: &str, input: Value) -> Result<ToolResult, T::Error> {
        if let Some((tool, kind)) = tools::find_review_tool(name)
            && let Some(workspace) = &self.workspace
        {
            let prepared = Box::pin(review::prepare(kind, input, workspace)).await;
            let (review, repairs) = prepared.map_err(|error| tool.add_example(error))?;
            return Box::pin(self.run_review(review, repairs)).await;
        }
        let options = &self.options;
        let is_as_published = tools::find(name).is_ok_and(|tool| tool.describes(&input));
        let files = Box::pin(self.read_files(name, &input)).await?;
        let mut result = if files.is_empty() {
            self.transport.call_tool(name, input, options).await?
        } else {
            let call = Prepared::WithFiles(name.into(), InputWithFiles { input, files });
            self.transport.call_prepared(call, options).await?
        };
        if is_as_published {
            result = result.hiding_repairs();
        }
        // The process that asked for a review may have gone, and its watch with it.
        if name == WAIT_FOR_ANSWER {
            self.watch_if_pending(&result);
        }
        // Boxed, so that a waiting agent holds no memory for it.
        Box::pin(self.finish(result)).await
    }

    /// The pictures and attachments that the input names.
    async fn read_files(&self, name: &str, input: &Value) -> Result<Vec<SentFile>, ApiError> {
        let Some(workspace) = self.workspace.clone() else {
            return Ok(Vec::new());
        };
        if !sent_files::may_name_files(input) {
            return Ok(Vec::new());
        }
        let name = name.to_owned();
        let input = input.clone();
        blocking::run(move || workspace.read_shown_files(sent_files::wanted_by(&name, input))).await
    }

    /// Asks without waiting at first, so that the files can be watched during the wait.
    async fn run_review(
        &self,
        review: Prepared,
        repairs: Vec<String>,
    ) -> Result<ToolResult, T::Error> {
        let at_once = self.options.clone().wait(Duration::ZERO);
        let first = self.transport.call_prepared(review, &at_once).await?;
        self.watch_if_pending(&first);
        let first = self.finish(first.with_repairs(repairs)).await?;
        if self.options.wait == at_once.wait {
            return Ok(first);
        }
        let waiting = Self::new(self.transport, self.options.clone());
        Ok(match waiting.resume(&first).await? {
            Some(last) => first.updated_to(last),
            None => first,
        })
    }

    fn watch_if_pending(&self, result: &ToolResult) {
        if self.workspace.is_some()
            && let Some((id, _)) = result.pending()
        {
            self.transport
                .start_watching(id.clone(), self.options.clone());
        }
    }

    /// Continues the wait that `first` left unfinished, for at most `options.wait`. Returns the
    /// last result received, if any.
    pub async fn resume(mut self, first: &ToolResult) -> Result<Option<ToolResult>, T::Error> {
        let Some(awaited) = first.awaited() else {
            return Ok(None);
        };
        let max_wait = self.options.wait;
        let started_at = Instant::now();
        loop {
            let Some(result) = self.transport.wait(awaited.clone(), &self.options).await? else {
                return Ok(None);
            };
            match self.finish(result).await {
                // The server went away before the delivery. Wait for it, and read the result again.
                Err(error) if T::is_outage(&error) => {}
                finished => return finished.map(Some),
            }
            self.options.wait = max_wait.map(|wait| wait.saturating_sub(started_at.elapsed()));
            if self.options.wait.is_some_and(|wait| wait.is_zero()) {
                return Ok(None);
            }
        }
    }

    /// Puts what a result brings into the workspace, and then marks it as delivered. That comes
    /// last, so that a call which is dropped any earlier has used nothing up.
    pub async fn finish(&self, mut result: ToolResult) -> Result<ToolResult, T::Error> {
        if let Some(workspace) = &self.workspace {
            if let Some(id) = result.unwritten_review().cloned() {
                // If this fails the verdict still arrives, and says that nothing is written yet.
                match self.write_review(workspace, &id).await {
                    Ok(written) => result = result.updated_to(written),
                    Err(error) => {
                        result.text += &format!("\nThe write could not be confirmed: {error}");
                    }
                }
            }
            self.save_attachments(workspace, &mut result).await;
            self.compare_with_snapshot(workspace, &mut result).await;
        }
        let Some(id) = result.completed_question() else {
            return Ok(result);
        };
        let is_duplicate = self
            .transport
            .deliver(&result.session_id, id, &self.options)
            .await?;
        if is_duplicate {
            return Ok(result.into_duplicate());
        }
        Ok(result)
    }

    /// Returns the review's result after the write, whether this process or another did it.
    async fn write_review(
        &self,
        workspace: &Arc<Workspace>,
        id: &QuestionId,
    ) -> Result<ToolResult, T::Error> {
        let options = &self.options;
        if let Some(grant) = self.transport.claim_write(id, options).await? {
            let workspace = workspace.clone();
            let written = blocking::run(move || workspace.write(&grant)).await?;
            self.transport.report_write(id, written, options).await?;
        }
        self.transport.read_result(id, options).await
    }

    /// Adds the stale files to the verdict on a change set. A failure does not hold it back.
    async fn compare_with_snapshot(&self, workspace: &Arc<Workspace>, result: &mut ToolResult) {
        let Some(review) = result
            .outcome
            .review()
            .filter(|review| review.is_change_set())
        else {
            return;
        };
        let baseline = self
            .transport
            .baseline(&review.question_id, &self.options)
            .await;
        let stale = match baseline.map_err(|error| error.to_string()) {
            Ok(baseline) => watch::stale_paths(workspace, baseline).await,
            Err(cause) => Err(cause),
        };
        tools::add_stale_files(result, stale);
    }

    /// A file that cannot be saved does not hold the answer back.
    async fn save_attachments(&self, workspace: &Arc<Workspace>, result: &mut ToolResult) {
        for file in &mut result.files {
            let name = json!(file.attachment.name);
            match self.save_attachment(workspace, &file.attachment).await {
                Ok(path) => {
                    result.text += &format!("\nThe file {name} is saved at {}", json!(path));
                    file.path = Some(path);
                }
                Err(cause) => {
                    result.text +=
                        &format!("\nThe file {name} could not be saved in the workspace: {cause}");
                }
            }
        }
    }

    async fn save_attachment(
        &self,
        workspace: &Arc<Workspace>,
        file: &Attachment,
    ) -> io::Result<String> {
        let downloaded = self.transport.file(&file.file_id).await;
        let bytes = downloaded.map_err(|error| io::Error::other(error.to_string()))?;
        let workspace = workspace.clone();
        let file = file.clone();
        let path = spawn_blocking(move || workspace.save_attachment(&file, &bytes)).await??;
        Ok(path.to_string_lossy().into())
    }
}
