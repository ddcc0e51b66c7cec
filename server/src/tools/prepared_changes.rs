//! Checks and asks the review of a snapshot that the agent's side has taken.

use std::time::Duration;

use ask_user_shared::{AskOptions, Issue, Review, ReviewInput, ReviewKind, SessionId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::changes_result::left_out_warning;
use super::input::{fingerprint, invalid_input};
use super::review::REVIEW_CHANGES;
use super::sent_files::{SentFile, WantedFile, wanted_files};
use super::{CallOptions, ServerCall, ToolResult};
use crate::core::{ApiResult, QuestionKind};
use crate::questions::ask::NewQuestion;
use crate::reviews::changes::packing;
use crate::reviews::changes::snapshot::Snapshot;
use crate::reviews::opening::NewReview;
use crate::util::blocking;

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PreparedChanges {
    pub snapshot: Snapshot,
    /// What the changes do, in one line.
    pub title: Option<String>,
    /// What the person should know before they look, as Markdown.
    pub message: Option<String>,
    /// The pictures and attachments that it names.
    #[serde(default)]
    pub files: Vec<SentFile>,
    pub session: Option<SessionId>,
    pub timeout_ms: Option<u64>,
    #[serde(flatten)]
    pub options: AskOptions,
}

impl PreparedChanges {
    pub fn wanted_files(&self) -> Vec<WantedFile> {
        wanted_files(
            &self.options,
            &Vec::from_iter(self.message.as_deref()),
            None,
        )
    }

    pub async fn ask(mut self, call: &ServerCall<'_>) -> ApiResult<ToolResult> {
        let session_id = call.session_id(self.session.take());
        *call.files.lock() = std::mem::take(&mut self.files);
        let options = call.options.clone();
        let build = move || self.into_question(session_id, options);
        let (question, warning) = blocking::render(build).await??;
        let result = call.ask(question, Vec::new()).await?;
        if result.pending().is_none() {
            // A verdict says for itself what was left out.
            return Ok(result);
        }
        Ok(result.with_warnings(Vec::from_iter(warning)))
    }

    /// Applies the tool's own limits.
    fn check(&self) -> ApiResult<()> {
        let mut as_input = json!(self.options);
        as_input["base"] = self.snapshot.base.as_str().into();
        for (key, text) in [("title", &self.title), ("message", &self.message)] {
            if let Some(text) = text {
                as_input[key] = text.as_str().into();
            }
        }
        if let Some(millis) = self.timeout_ms {
            as_input["timeoutMs"] = millis.into();
        }
        ReviewInput::read(ReviewKind::Changes, &as_input).map_err(invalid_input)?;
        packing::check(&self.snapshot)
            .map_err(|fault| invalid_input(vec![Issue::new("snapshot", fault)]))
    }

    /// Also returns a warning if any file is left out.
    fn into_question(
        self,
        session_id: SessionId,
        options: CallOptions,
    ) -> ApiResult<(NewQuestion, Option<String>)> {
        self.check()?;
        let snapshot = &self.snapshot;
        // A key names one review, even if the files have changed since it was asked for.
        let contents = (&snapshot.base_commit, &snapshot.fingerprints);
        let input_hash = fingerprint(&(
            REVIEW_CHANGES,
            &options.asker.workspace,
            (&snapshot.base, snapshot.is_staged),
            self.options.key.is_none().then_some(contents),
            (&self.title, &self.message, self.timeout_ms),
        ))?;

        let (changes, parts) = packing::pack(self.snapshot);
        let mut review = Review::new(ReviewKind::Changes, String::new(), "text/x-diff".into(), "");
        review.changes = Some(changes.summary());
        review.workspace_id = options.workspace_id;
        let mut form = review.form();
        form.context = self.message;
        if let Some(title) = self.title.filter(|title| !title.trim().is_empty()) {
            form.title = title;
        }
        let question = NewQuestion {
            released_hash: None,
            session_id,
            form,
            timeout: self.timeout_ms.map(Duration::from_millis),
            asker: options.asker,
            input_hash,
            prompt: None,
            files: Vec::new(),
            options: self.options,
            kind: QuestionKind::Review(Box::new(NewReview { review, parts })),
        };
        Ok((question, left_out_warning(&changes)))
    }
}
