//! The fields in which an approval's arguments are edited, if the agent gave their JSON Schema.

use ask_user_shared::{Approval, FormSchema, Issue, Values};

use super::error_summary::ErrorSummary;
use super::{FormState, field};
use crate::approval::edited_in_form;
use crate::components::sender::Sender;
use crate::draft::{Draft, FIRST_ARGUMENT_FIELD};
use crate::markup::prelude::*;

#[derive(Clone, Copy)]
pub(in crate::components) struct ArgumentFields {
    state: FormState,
    approval: StoredValue<Approval>,
}

impl ArgumentFields {
    pub fn new(sender: Sender, approval: Approval, form: FormSchema) -> Self {
        let fields = Self {
            state: FormState::new(sender, form, FIRST_ARGUMENT_FIELD),
            approval: StoredValue::new(approval),
        };
        fields.state.follow_errors(sender, move |draft| {
            fields.edited(draft).err().unwrap_or_default()
        });
        fields
    }

    /// All the arguments with the draft's edits, or `None` if it has none.
    pub fn edited(self, draft: &Draft) -> Result<Option<Values>, Vec<Issue>> {
        edited_in_form(
            draft,
            &self.approval.read_value(),
            &self.state.schema.read_value(),
        )
    }

    /// Shows the draft's errors beside their fields, and returns whether it has none.
    pub fn check(self) -> bool {
        let issues = self
            .edited(&self.state.draft.values.read_untracked())
            .err()
            .unwrap_or_default();
        let is_valid = issues.is_empty();
        self.state.show(issues);
        is_valid
    }

    pub fn view(self) -> AnyView {
        let state = self.state;
        let has_been_edited = Memo::new(move |before: Option<&bool>| {
            before == Some(&true) || self.edited(&state.draft.values.read()) != Ok(None)
        });
        view! {
            <ErrorSummary state />
            <details class="remark" open=has_been_edited>
                <summary>"Edit the arguments"</summary>
                <div class="form form--arguments">{field::all(state)}</div>
            </details>
        }
    }
}
