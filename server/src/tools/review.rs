//! `feedback_getFileFeedback` and `feedback_react-feedback`. Each is prepared beside the agent's files, and then
//! asked wherever the server is.

use std::time::Duration;

use ask_user_shared::{ApiError, ErrorCode, Issue, Review, ReviewInput, ReviewKind, SessionId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Call, Tool, ToolResult, fingerprint, invalid_input, session_property, timeout_property};
use crate::service::{NewQuestion, Part, ServiceResult, check_review_size};
use crate::store::{StoreError, async_trait};
use crate::workspace::bundler::{Bundle, BundleError};
use crate::workspace::{Workspace, stamp};
use crate::{clock, secret};

pub(crate) const FILE_REVIEW: &str = "feedback_getFileFeedback";

pub(super) struct ReviewTool(pub ReviewKind);

impl ReviewTool {
    fn either<T>(&self, of_file: T, of_component: T) -> T {
        if self.0 == ReviewKind::File { of_file } else { of_component }
    }
}

#[async_trait]
impl Tool for ReviewTool {
    fn name(&self) -> &'static str {
        self.either(FILE_REVIEW, "feedback_react-feedback")
    }

    fn title(&self) -> &'static str {
        self.either("Have a file reviewed", "Have a React component reviewed")
    }

    fn description(&self) -> String {
        let subject = self.either(
            "Show the user a file's new content (up to 2 MB), as a diff if the file exists.",
            "Show the user a React component running. It must have a default export and need no props or network.",
        );
        format!(
            "{subject} They accept or reject it, and may comment on lines or edit it. Accepting writes the file, so do not \
             write it yourself. On status \"pending\", call wait_for_answer and do not go on."
        )
    }

    fn input_schema(&self) -> Value {
        let text = |description: &str| json!({"type": "string", "description": description});
        let mut schema = self.either(
            json!({"type": "object", "required": ["filePath", "content"], "properties": {
                "filePath": text("Within the workspace."),
                "content": text("The whole file."),
                "contentType": text("text/plain (the default), text/markdown, text/html or application/json."),
            }}),
            json!({"type": "object", "required": ["code"], "properties": {
                "code": text("JSX or TSX."),
                "file": text("Where it is saved, and what its imports are relative to."),
            }}),
        );
        (schema["properties"]["timeoutMs"], schema["properties"]["session"]) =
            (timeout_property(), session_property());
        schema
    }

    fn example(&self) -> Value {
        self.either(
            json!({"filePath": "docs/plan.md", "content": "# Plan\n", "contentType": "text/markdown"}),
            json!({"file": "src/Hello.tsx", "code": "export default function Hello() { return <p>Hello</p>; }\n"}),
        )
    }

    fn review_kind(&self) -> Option<ReviewKind> {
        Some(self.0)
    }

    /// Reached only where there is no workspace to prepare it in.
    async fn run(&self, _: Value, _: &Call<'_>) -> ServiceResult<ToolResult> {
        let message = "A review must be asked for beside its files. Use `ask-user mcp` or `ask-user call` in that workspace, \
                       or the server's own workspace.";
        Err(ApiError::new(ErrorCode::Validation, message))
    }
}

/// A review with all that had to be read in its workspace.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PreparedReview {
    kind: ReviewKind,
    file_path: String,
    /// False for a component whose name was made up.
    is_named: bool,
    content: String,
    content_type: String,
    base_hash: Option<String>,
    base: Option<String>,
    bundle: Option<Bundle>,
    session: Option<SessionId>,
    timeout_ms: Option<u64>,
}

impl PreparedReview {
    pub(super) async fn new(
        kind: ReviewKind,
        input: ReviewInput,
        workspace: &Workspace,
    ) -> ServiceResult<Self> {
        let ReviewInput { path, content, content_type, session, timeout, .. } = input;
        check_review_size(&content)?;
        let (is_named, reader) = (path.is_some(), workspace.clone());
        let given = path.unwrap_or_else(|| format!("Component-{}.tsx", stamp(clock::now())));
        let read = move || {
            let path = reader.resolve(&given)?;
            let existing = reader.existing(&path).map_err(|cause| format!("Cannot be read: {cause}."))?;
            Ok::<_, String>((path, existing))
        };
        let bad_path =
            |fault| invalid_input(vec![Issue::new(ReviewTool(kind).either("filePath", "file"), fault)]);
        let (file_path, existing) =
            tokio::task::spawn_blocking(read).await.map_err(StoreError::unavailable)?.map_err(bad_path)?;
        let bundle = match kind {
            ReviewKind::Component => Some(workspace.bundle(&file_path, &content).await?),
            _ => None,
        };
        let (base_hash, base) = existing.map(|file| (file.hash, file.text)).unzip();
        let timeout_ms = timeout.and_then(|timeout| timeout.as_millis().try_into().ok());
        Ok(Self {
            kind,
            file_path,
            is_named,
            content,
            content_type,
            base_hash,
            base: base.flatten(),
            bundle,
            session,
            timeout_ms,
        })
    }

    pub(super) async fn ask(self, call: &Call<'_>) -> ServiceResult<ToolResult> {
        check_review_size(&self.content)?;
        check_review_size(self.base.as_deref().unwrap_or_default())?;
        let mut review = Review::new(self.kind, self.file_path, self.content_type, &self.content);
        review.is_unchanged = self.base_hash == Some(crate::secret::hash(&self.content));
        review.base_hash = self.base_hash;
        let (asker, timeout) = (call.options.asker.clone(), self.timeout_ms.map(Duration::from_millis));
        let path = self.is_named.then_some(&review.file_path);
        let fingerprint = fingerprint(&(
            self.kind,
            &asker.workspace,
            path,
            secret::hash(&self.content),
            &review.content_type,
            self.timeout_ms,
        ))?;
        let bundle = self.bundle.map(|bundle| json!(bundle).to_string());
        let parts = [(Part::Content, Some(self.content)), (Part::Base, self.base), (Part::Bundle, bundle)];
        let parts = parts.into_iter().filter_map(|(part, text)| Some((part, text?))).collect();
        let (session_id, form) = (call.session(self.session), review.form());
        call.pose(NewQuestion {
            session_id,
            form,
            timeout,
            asker,
            fingerprint,
            is_question_list: false,
            review: Some(review),
            parts,
        })
        .await
    }
}

impl From<BundleError> for ApiError {
    fn from(error: BundleError) -> Self {
        match error {
            BundleError::Code(faults) => {
                invalid_input(faults.into_iter().map(|fault| Issue::new("code", fault)).collect())
            }
            BundleError::Tooling(message) => Self::new(ErrorCode::ToolUnavailable, message),
        }
    }
}
