//! A review with all that had to be read in its workspace. It may come from another process, so the server checks it.

use std::time::Duration;

use ask_user_shared::{ApiError, ErrorCode, Issue, Review, ReviewInput, ReviewKind, SessionId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Call, CallOptions, ToolResult, fingerprint, invalid_input};
use crate::agent::workspace::bundler::{Bundle, BundleError, MAX_BUNDLE_BYTES};
use crate::agent::workspace::{Workspace, check_spelling, compact_time};
use crate::core::{ApiResult, QuestionKind};
use crate::questions::ask::NewQuestion;
use crate::reviews::diff;
use crate::reviews::opening::NewReview;
use crate::reviews::parts::{self, Part};
use crate::reviews::path::check_resolved;
use crate::util::{blocking, clock, secret};

const MAX_EXPORT_NAME_BYTES: usize = 200;

const KEPT_LINE_ENDINGS: &str = "Gave the content the file's line endings, and its byte-order mark if it has one. To change \
    those, ask for a review that changes nothing else.";

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PreparedReview {
    kind: ReviewKind,
    file_path: String,
    /// False for a component whose name was made up.
    is_named: bool,
    content: String,
    content_type: String,
    /// The SHA-256 of the file that is there now, if there is one.
    base_hash: Option<String>,
    /// That file, unless it is too large to compare or is not UTF-8.
    base: Option<String>,
    #[serde(default)]
    base_is_not_utf8: bool,
    bundle: Option<Bundle>,
    session: Option<SessionId>,
    timeout_ms: Option<u64>,
}

impl PreparedReview {
    /// Adds to `repairs` if it changes the content.
    pub(super) async fn new(
        kind: ReviewKind,
        input: ReviewInput,
        workspace: &Workspace,
        repairs: &mut Vec<String>,
    ) -> ApiResult<Self> {
        parts::check_size(&input.content)?;
        let reader = workspace.clone();
        let (mut prepared, repair) = blocking::run(move || Self::read(kind, input, &reader))
            .await?
            .map_err(|fault| {
                let key = if kind == ReviewKind::File {
                    "filePath"
                } else {
                    "file"
                };
                invalid_input(vec![Issue::new(key, fault)])
            })?;
        repairs.extend(repair.map(String::from));
        if kind == ReviewKind::Component {
            prepared.bundle = Some(
                workspace
                    .bundle(&prepared.file_path, &prepared.content)
                    .await?,
            );
        }
        Ok(prepared)
    }

    /// Returns the review, and the repair that it needed. The error says what is wrong with the path.
    fn read(
        kind: ReviewKind,
        input: ReviewInput,
        workspace: &Workspace,
    ) -> Result<(Self, Option<&'static str>), String> {
        let is_named = input.path.is_some();
        let given = input
            .path
            .unwrap_or_else(|| format!("Component-{}.tsx", compact_time(clock::now())));
        check_spelling(&given)?;
        let file_path = workspace.resolve(&given)?;
        let existing = workspace
            .existing(&file_path)
            .map_err(|cause| format!("Cannot be read: {cause}."))?;
        let base_is_not_utf8 = existing.as_ref().is_some_and(|file| !file.is_utf8);
        let base_hash = existing.as_ref().map(|file| file.hash.clone());
        let text = existing.and_then(|file| file.text);
        // In UTF-16 and in binary data, which both hold NUL, the bytes CR and LF are not line endings.
        let with_lines = text.as_ref().filter(|text| !text.contains('\0'));
        let fitted = with_lines.and_then(|text| diff::fit_content(text, &input.content));
        let base = text.filter(|_| !base_is_not_utf8);
        let repair = fitted.is_some().then_some(KEPT_LINE_ENDINGS);
        let prepared = Self {
            kind,
            file_path,
            is_named,
            content: fitted.unwrap_or(input.content),
            content_type: input.content_type,
            base_hash,
            base,
            base_is_not_utf8,
            bundle: None,
            session: input.session,
            timeout_ms: input
                .timeout
                .and_then(|timeout| timeout.as_millis().try_into().ok()),
        };
        Ok((prepared, repair))
    }

    pub(super) async fn ask(mut self, call: &Call<'_>) -> ApiResult<ToolResult> {
        let session_id = call.session(self.session.take());
        let options = call.options.clone();
        let size =
            self.content.len() + self.base.as_ref().map_or(0, String::len) + self.bundle_size();
        let build = move || {
            self.check()?;
            self.into_question(session_id, options)
        };
        call.pose(blocking::run_if_large(size, build).await??).await
    }

    fn bundle_size(&self) -> usize {
        self.bundle
            .as_ref()
            .map_or(0, |bundle| bundle.script.len() + bundle.style.len())
    }

    /// Applies the tools' own limits, and checks that the parts agree with each other.
    fn check(&self) -> ApiResult<()> {
        parts::check_size(&self.content)?;
        parts::check_size(self.base.as_deref().unwrap_or_default())?;
        let mut as_input =
            json!({"filePath": self.file_path, "content": "", "contentType": self.content_type});
        if let Some(millis) = self.timeout_ms {
            as_input["timeoutMs"] = millis.into();
        }
        ReviewInput::read(ReviewKind::File, &as_input).map_err(invalid_input)?;

        let mut issues = Vec::new();
        if let Err(fault) = check_resolved(&self.file_path) {
            issues.push(Issue::new("filePath", fault));
        }
        let is_hash =
            |text: &String| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let fits_base = self
            .base
            .as_ref()
            .is_none_or(|base| self.base_hash == Some(secret::hash(base)));
        if !fits_base || !self.base_hash.as_ref().is_none_or(is_hash) {
            issues.push(Issue::new(
                "baseHash",
                "Must be the SHA-256 of `base`, in hexadecimal.",
            ));
        }
        let export_name = self
            .bundle
            .as_ref()
            .and_then(|bundle| bundle.export_name.as_ref());
        if self.bundle.is_some() != (self.kind == ReviewKind::Component) {
            issues.push(Issue::new(
                "bundle",
                "A component must have one, and a file must not.",
            ));
        } else if self.bundle_size() > MAX_BUNDLE_BYTES {
            issues.push(Issue::new(
                "bundle",
                format!("Is over the limit of {} MB.", MAX_BUNDLE_BYTES >> 20),
            ));
        } else if export_name.is_some_and(|name| name.len() > MAX_EXPORT_NAME_BYTES) {
            let fault = format!("Is longer than {MAX_EXPORT_NAME_BYTES} bytes.");
            issues.push(Issue::new("bundle.exportName", fault));
        }
        if issues.is_empty() {
            Ok(())
        } else {
            Err(invalid_input(issues))
        }
    }

    fn into_question(self, session_id: SessionId, options: CallOptions) -> ApiResult<NewQuestion> {
        let content_hash = secret::hash(&self.content);
        let mut review = Review::new(self.kind, self.file_path, self.content_type, &self.content);
        review.is_unchanged = self.base_hash.as_ref() == Some(&content_hash);
        review.base_is_not_utf8 =
            self.base_is_not_utf8 && self.base_hash.is_some() && self.base.is_none();
        review.base_hash = self.base_hash;
        review.export_name = self
            .bundle
            .as_ref()
            .and_then(|bundle| bundle.export_name.clone());
        review.workspace_id = options.workspace_id;
        let asker = options.asker;
        let path = self.is_named.then_some(&review.file_path);
        let fingerprint = fingerprint(&(
            self.kind,
            &asker.workspace,
            path,
            content_hash,
            &review.content_type,
            self.timeout_ms,
        ))?;
        let bundle = self.bundle.map(|bundle| json!(bundle).to_string());
        let parts = [
            (Part::Content, Some(self.content)),
            (Part::Base, self.base),
            (Part::Bundle, bundle),
        ];
        Ok(NewQuestion {
            session_id,
            form: review.form(),
            timeout: self.timeout_ms.map(Duration::from_millis),
            asker,
            fingerprint,
            kind: QuestionKind::Review(Box::new(NewReview {
                review,
                parts: parts
                    .into_iter()
                    .filter_map(|(part, text)| Some((part, text?)))
                    .collect(),
            })),
        })
    }
}

impl From<BundleError> for ApiError {
    fn from(error: BundleError) -> Self {
        match error {
            BundleError::Code(faults) => invalid_input(
                faults
                    .into_iter()
                    .map(|fault| Issue::new("code", fault))
                    .collect(),
            ),
            BundleError::Tooling(message) => Self::new(ErrorCode::ToolUnavailable, message),
        }
    }
}
