//! Checks and asks a review that the agent's side has prepared, perhaps in another process.

use std::time::Duration;

use ask_user_shared::{AskOptions, Issue, Review, ReviewInput, ReviewKind, SessionId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::input::{fingerprint, invalid_input};
use super::sent_files::{SentFile, WantedFile, wanted_files};
use super::{CallOptions, ServerCall, ToolResult};
use crate::core::{ApiResult, QuestionKind};
use crate::questions::ask::NewQuestion;
use crate::reviews::opening::NewReview;
use crate::reviews::parts::{self, Part};
use crate::reviews::path::check_resolved;
use crate::util::{blocking, secret};

/// React itself is about half a megabyte of this.
pub(crate) const MAX_BUNDLE_BYTES: usize = 8 * 1024 * 1024;

const MAX_EXPORT_NAME_BYTES: usize = 200;
const MAX_NOTES: usize = 10;
const MAX_NOTE_BYTES: usize = 1_000;

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PreparedReview {
    pub kind: ReviewKind,
    pub file_path: String,
    /// False for a component whose name was made up.
    pub is_named: bool,
    pub content: String,
    pub content_type: String,
    /// The SHA-256 of the file that is there now, if there is one.
    pub base_hash: Option<String>,
    /// That file, unless it is too large to compare or is not UTF-8.
    pub base: Option<String>,
    #[serde(default)]
    pub base_is_not_utf8: bool,
    pub bundle: Option<Bundle>,
    /// A hash of the code that wraps a component, so that other props make another review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview_hash: Option<String>,
    /// The pictures and attachments that it names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<SentFile>,
    pub session: Option<SessionId>,
    pub timeout_ms: Option<u64>,
    /// What the person should know before they look, as Markdown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(flatten)]
    pub options: AskOptions,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Bundle {
    pub script: String,
    pub style: String,
    /// The export that it shows: its name, or `default`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub export_name: Option<String>,
    /// Each way in which the preview is known to differ from the application.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl PreparedReview {
    pub async fn ask(mut self, call: &ServerCall<'_>) -> ApiResult<ToolResult> {
        let session_id = call.session_id(self.session.take());
        *call.files.lock() = std::mem::take(&mut self.files);
        let options = call.options.clone();
        let base_size = self.base.as_ref().map_or(0, String::len);
        let size = self.content.len() + base_size + self.bundle_size();
        let build = move || {
            self.check()?;
            self.into_question(session_id, options)
        };
        let question = blocking::run_if_large(size, build).await??;
        call.ask(question, Vec::new()).await
    }

    pub fn wanted_files(&self) -> Vec<WantedFile> {
        let review = Review::new(
            self.kind,
            self.file_path.clone(),
            self.content_type.clone(),
            "",
        );
        let document = (self.file_path.as_str(), self.content.as_str());
        let texts = Vec::from_iter(self.message.as_deref());
        wanted_files(
            &self.options,
            &texts,
            review.is_markdown().then_some(document),
        )
    }

    fn bundle_size(&self) -> usize {
        self.bundle
            .as_ref()
            .map_or(0, |bundle| bundle.script.len() + bundle.style.len())
    }

    fn export_name(&self) -> Option<&str> {
        self.bundle.as_ref()?.export_name.as_deref()
    }

    /// Applies the tools' own limits, and checks that the parts agree with each other.
    fn check(&self) -> ApiResult<()> {
        parts::check_size(&self.content)?;
        parts::check_size(self.base.as_deref().unwrap_or_default())?;
        let mut as_input = json!(self.options);
        as_input["filePath"] = self.file_path.as_str().into();
        as_input["content"] = "".into();
        as_input["contentType"] = self.content_type.as_str().into();
        if let Some(message) = &self.message {
            as_input["message"] = message.as_str().into();
        }
        if let Some(millis) = self.timeout_ms {
            as_input["timeoutMs"] = millis.into();
        }
        ReviewInput::read(ReviewKind::File, &as_input).map_err(invalid_input)?;

        let mut issues = Vec::new();
        if self.kind == ReviewKind::Changes {
            issues.push(Issue::new(
                "kind",
                "Send a change set to /api/v1/reviews/changes.",
            ));
        }
        if let Err(fault) = check_resolved(&self.file_path) {
            issues.push(Issue::new("filePath", fault));
        }
        if !self.has_valid_base_hash() {
            let fault = "Must be the SHA-256 of `base`, in hexadecimal.";
            issues.push(Issue::new("baseHash", fault));
        }
        issues.extend(self.bundle_issue());
        if issues.is_empty() {
            Ok(())
        } else {
            Err(invalid_input(issues))
        }
    }

    fn has_valid_base_hash(&self) -> bool {
        match (&self.base, &self.base_hash) {
            (Some(base), hash) => *hash == Some(secret::hash(base)),
            (None, Some(hash)) => hash.len() == 64 && hash.chars().all(|c| c.is_ascii_hexdigit()),
            (None, None) => true,
        }
    }

    fn bundle_issue(&self) -> Option<Issue> {
        if self.bundle.is_some() != (self.kind == ReviewKind::Component) {
            let fault = "A component must have one, and a file must not.";
            return Some(Issue::new("bundle", fault));
        }
        if self.bundle_size() > MAX_BUNDLE_BYTES {
            let fault = format!("Is over the limit of {} MB.", MAX_BUNDLE_BYTES >> 20);
            return Some(Issue::new("bundle", fault));
        }
        if self.export_name()?.len() > MAX_EXPORT_NAME_BYTES {
            let fault = format!("Is longer than {MAX_EXPORT_NAME_BYTES} bytes.");
            return Some(Issue::new("bundle.exportName", fault));
        }
        None
    }

    fn into_question(self, session_id: SessionId, options: CallOptions) -> ApiResult<NewQuestion> {
        let export_name = self.export_name().map(String::from);
        let content_hash = secret::hash(&self.content);
        let mut review = Review::new(self.kind, self.file_path, self.content_type, &self.content);
        review.is_unchanged = self.base_hash.as_ref() == Some(&content_hash);
        review.base_is_not_utf8 =
            self.base_is_not_utf8 && self.base_hash.is_some() && self.base.is_none();
        review.base_hash = self.base_hash;
        review.export_name = export_name;
        let notes = self.bundle.iter().flat_map(|bundle| &bundle.notes);
        for note in notes.take(MAX_NOTES) {
            let start = &note[..note.floor_char_boundary(MAX_NOTE_BYTES)];
            review.preview_limits.push(start.into());
        }
        review.workspace_id = options.workspace_id;

        let mut input_hash = fingerprint(&(
            self.kind,
            &options.asker.workspace,
            self.is_named.then_some(&review.file_path),
            content_hash,
            &review.content_type,
            self.timeout_ms,
        ))?;
        if let Some(message) = &self.message {
            input_hash = fingerprint(&(input_hash, message))?;
        }
        if let Some(preview) = &self.preview_hash {
            input_hash = fingerprint(&(input_hash, "preview", preview))?;
        }
        let mut form = review.form();
        form.context = self.message;
        let mut parts = vec![(Part::Content, self.content)];
        if let Some(base) = self.base {
            parts.push((Part::Base, base));
        }
        if let Some(bundle) = self.bundle {
            parts.push((Part::Bundle, json!(bundle).to_string()));
        }
        Ok(NewQuestion {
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
        })
    }
}
