//! Prepares a review: reads the file that it would replace, bundles a component, or takes a
//! snapshot of the changes.

use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::{ApiError, ErrorCode, Issue, Repaired, ReviewInput, ReviewKind};
use serde_json::Value;

use super::Prepared;
use super::workspace::bundler::BundleError;
use super::workspace::changes::ChangesError;
use super::workspace::{Workspace, check_spelling, compact_time};
use crate::core::ApiResult;
use crate::reviews::{diff, parts};
use crate::tools::{PreparedChanges, PreparedReview, invalid_input, read_input};
use crate::util::{blocking, clock, secret};

const KEPT_LINE_ENDINGS: &str = "Gave the content the file's line endings, and its byte-order \
    mark if it has one. To change those, ask for a review that changes nothing else.";

/// Returns the review, and the repairs that were made to its input.
pub(super) async fn prepare(
    kind: ReviewKind,
    input: Value,
    workspace: &Arc<Workspace>,
) -> ApiResult<(Prepared, Vec<String>)> {
    let input = read_input(input, move |input| ReviewInput::read_loose(kind, input)).await?;
    if kind == ReviewKind::Changes {
        let workspace = workspace.clone();
        let changes = blocking::run(move || read_changes(input.input, &workspace)).await??;
        return Ok((Prepared::Changes(Box::new(changes)), input.repairs));
    }
    parts::check_size(&input.input.content)?;
    let preview = input.input.preview.clone();
    let reader = workspace.clone();
    let read = blocking::run(move || read_base(kind, input, &reader)).await?;
    let path_key = match kind {
        ReviewKind::File => "filePath",
        _ => "file",
    };
    let (mut review, repairs) =
        read.map_err(|fault| invalid_input(vec![Issue::new(path_key, fault)]))?;
    if kind == ReviewKind::Component {
        let bundling = workspace.bundle(&review.file_path, &review.content, preview.as_deref());
        review.bundle = Some(bundling.await?);
    }
    Ok((Prepared::Review(Box::new(review)), repairs))
}

fn read_changes(input: ReviewInput, workspace: &Workspace) -> ApiResult<PreparedChanges> {
    let mut changes = PreparedChanges {
        snapshot: workspace.snapshot_changes(input.base.as_deref(), input.is_staged)?,
        title: input.title,
        message: input.message,
        files: Vec::new(),
        session: input.session,
        timeout_ms: in_millis(input.timeout),
        options: input.options,
    };
    changes.files = workspace.read_shown_files(changes.wanted_files());
    Ok(changes)
}

fn in_millis(timeout: Option<Duration>) -> Option<u64> {
    timeout?.as_millis().try_into().ok()
}

/// Builds the review from the input and the existing file. The error says what is wrong with the
/// path.
fn read_base(
    kind: ReviewKind,
    input: Repaired<ReviewInput>,
    workspace: &Workspace,
) -> Result<(PreparedReview, Vec<String>), String> {
    let mut repairs = input.repairs;
    let input = input.input;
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
    let base = existing.and_then(|file| file.text);

    let mut content = input.content;
    // In UTF-16 and in binary data, which both hold NUL, the bytes CR and LF are not line endings.
    if let Some(base) = &base
        && !base.contains('\0')
        && let Some(fitted) = diff::fit_content(base, &content)
    {
        content = fitted;
        repairs.push(KEPT_LINE_ENDINGS.into());
    }
    let mut review = PreparedReview {
        kind,
        file_path,
        is_named,
        content,
        content_type: input.content_type,
        base_hash,
        base: if base_is_not_utf8 { None } else { base },
        base_is_not_utf8,
        bundle: None,
        preview_hash: input.preview.map(secret::hash),
        session: input.session,
        message: input.message,
        options: input.options,
        timeout_ms: in_millis(input.timeout),
        files: Vec::new(),
    };
    review.files = workspace.read_shown_files(review.wanted_files());
    Ok((review, repairs))
}

impl From<BundleError> for ApiError {
    fn from(error: BundleError) -> Self {
        let refusal = |key: &str, faults: Vec<String>| {
            let issues = faults.into_iter().map(|fault| Issue::new(key, fault));
            invalid_input(issues.collect())
        };
        match error {
            BundleError::Code(faults) => refusal("code", faults),
            BundleError::Preview(faults) => refusal("preview", faults),
            BundleError::Tooling(message) => Self::new(ErrorCode::ToolUnavailable, message),
        }
    }
}

impl From<ChangesError> for ApiError {
    fn from(error: ChangesError) -> Self {
        match error {
            ChangesError::Base(fault) => invalid_input(vec![Issue::new("base", fault)]),
            ChangesError::Repository(message) => Self::new(ErrorCode::Validation, message),
            ChangesError::Tooling(message) => Self::new(ErrorCode::ToolUnavailable, message),
        }
    }
}
