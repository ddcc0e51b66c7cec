//! Drafts, kept so that a form can be finished on another device. To the server a draft is only named lists of text.

use std::collections::BTreeMap;

use super::{Service, ServiceResult, errors};
use crate::store::QuestionId;
use crate::store::kinds::DRAFT;

/// The values of each control that a person has touched.
pub(crate) type Controls = BTreeMap<String, Vec<String>>;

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
        controls.extend(edits);
        self.put_scratch(DRAFT, id, &controls).await?;
        Ok(controls)
    }
}
