//! Drafts, kept so that a form can be finished on another device. To the server a draft is only named lists of text.

use std::collections::BTreeMap;

use ask_user_shared::{ApiError, ErrorCode};

use super::{Service, ServiceResult, errors};
use crate::store::QuestionId;
use crate::store::kinds::DRAFT;

/// The values of each control that a person has touched.
pub(crate) type Controls = BTreeMap<String, Vec<String>>;

/// Room for an edit of the largest review, with the most line comments at their longest.
const MAX_DRAFT_BYTES: usize = 12 * 1024 * 1024;
/// Far more than the largest form or review has, since a control that was cleared still counts.
const MAX_DRAFT_CONTROLS: usize = 2_000;
/// Room for every option of the largest form.
const MAX_DRAFT_VALUES: usize = 20_000;

impl Service {
    pub async fn draft(&self, id: &QuestionId) -> ServiceResult<Controls> {
        self.question(id).await?;
        Ok(self.read_scratch(DRAFT, id).await?.unwrap_or_default())
    }

    /// Replaces only the controls that are given, so that two devices keep each other's typing.
    pub async fn edit_draft(&self, id: &QuestionId, edits: Controls) -> ServiceResult<Controls> {
        if let Some(outcome) = self.question(id).await?.outcome() {
            return Err(errors::already_ended(id, outcome));
        }
        let _turn = self.draft_turns.lock().await;
        let mut controls: Controls = self.read_scratch(DRAFT, id).await?.unwrap_or_default();
        let before = Size::of(&controls);
        controls.extend(edits);
        Size::of(&controls).check(&before)?;
        self.put_scratch(DRAFT, id, &controls).await?;
        Ok(controls)
    }
}

struct Size {
    bytes: usize,
    controls: usize,
    values: usize,
}

impl Size {
    fn of(controls: &Controls) -> Self {
        let texts = controls.keys().chain(controls.values().flatten());
        Self {
            bytes: texts.map(String::len).sum(),
            controls: controls.len(),
            values: controls.values().map(Vec::len).sum(),
        }
    }

    /// A draft that was stored with no limit may stay as large as it was `before`.
    fn check(&self, before: &Self) -> ServiceResult<()> {
        let limit = if self.bytes > MAX_DRAFT_BYTES.max(before.bytes) {
            format!("{} MB of text", MAX_DRAFT_BYTES >> 20)
        } else if self.controls > MAX_DRAFT_CONTROLS.max(before.controls) {
            format!("{MAX_DRAFT_CONTROLS} controls")
        } else if self.values > MAX_DRAFT_VALUES.max(before.values) {
            format!("{MAX_DRAFT_VALUES} values")
        } else {
            return Ok(());
        };
        let message = format!("A draft can hold {limit}, so this change was not saved. Send less.");
        Err(ApiError::new(ErrorCode::TooLarge, message))
    }
}
