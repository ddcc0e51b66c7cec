//! What the fields of one form share, and the errors that they show.

use std::collections::BTreeMap;

use ask_user_shared::{FormSchema, Issue};
use leptos::html;
use leptos::prelude::*;

use super::files;
use crate::components::sender::{Progress, Sender};
use crate::draft::open::OpenDraft;
use crate::draft::{Draft, value_control};
use crate::effect::effect;
use crate::pane::Pane;
use crate::words::printable;

/// HTML by field name, then by option value.
pub(super) type Previews = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Clone, Copy)]
pub(super) struct FormState {
    pub pane: Pane,
    pub title: StoredValue<String>,
    pub previews: StoredValue<Previews>,
    /// The files that were last refused before upload, each as its control and a message.
    pub refused_files: RwSignal<Vec<(String, String)>>,
    pub schema: StoredValue<FormSchema>,
    /// The position of the schema's first field among the draft's fields.
    pub first: usize,
    pub element: NodeRef<html::Form>,
    pub draft: OpenDraft,
    /// Whether the person has been told that they are about to send a list of questions with none
    /// answered.
    pub has_warned_of_empty: RwSignal<bool>,
    /// The errors at the last submit. The summary keeps them until the next, so that nothing moves
    /// while they are fixed.
    pub issues: RwSignal<Vec<Issue>>,
    /// The errors that the draft has now, if the last submit had any.
    remaining: RwSignal<Vec<Issue>>,
    /// The errors that only the server can find, with the draft in which it found them.
    refusal: StoredValue<(Vec<Issue>, Draft)>,
}

impl FormState {
    pub fn new(sender: Sender, schema: FormSchema, first: usize) -> Self {
        Self {
            pane: sender.pane,
            title: StoredValue::new(sender.question.read_value().asked.form.title.clone()),
            previews: StoredValue::default(),
            refused_files: RwSignal::default(),
            schema: StoredValue::new(schema),
            first,
            element: NodeRef::new(),
            draft: sender.draft,
            has_warned_of_empty: RwSignal::default(),
            issues: RwSignal::default(),
            remaining: RwSignal::default(),
            refusal: StoredValue::default(),
        }
    }

    /// Keeps the errors current. `check` gives those that a draft has.
    pub fn follow_errors(
        self,
        sender: Sender,
        check: impl Fn(&Draft) -> Vec<Issue> + Copy + 'static,
    ) {
        let current = move || {
            let mut issues = files::check_finished(self).err().unwrap_or_default();
            issues.extend(check(&self.draft.values.read()));
            issues.extend(self.unchanged_since_refusal());
            issues
        };
        // The draft has changed other than by typing, as it does when an upload finishes.
        effect(move || {
            self.draft.revision.track();
            let shown = self.issues.get_untracked();
            // A shorter list would take the focus again, so it goes only as a whole.
            if !shown.is_empty() && !untrack(current).iter().any(|issue| shown.contains(issue)) {
                self.issues.set(Vec::new());
            }
        });
        effect(move || {
            if !self.issues.read().is_empty() {
                self.remaining.set(current());
            }
        });
        effect(move || {
            if let Progress::Invalid(mut issues) = sender.progress.get() {
                for issue in &mut issues {
                    if let Some(rest) = issue.path.strip_prefix("arguments") {
                        issue.path = format!("values{rest}");
                    }
                }
                self.refusal
                    .set_value((issues.clone(), self.draft.values.get_untracked()));
                self.show(issues);
            }
        });
    }

    /// Shows the errors of a submit, or none.
    pub fn show(self, issues: Vec<Issue>) {
        self.remaining.set(issues.clone());
        self.issues.set(issues);
    }

    /// The server's errors whose fields are as they were. The pane cannot tell if a change fixes one.
    fn unchanged_since_refusal(self) -> Vec<Issue> {
        let (issues, refused) = &*self.refusal.read_value();
        let draft = self.draft.values.read();
        let is_unchanged = |issue: &&Issue| match self.position_of(&issue.path) {
            Some(index) => draft.all(&value_control(index)) == refused.all(&value_control(index)),
            None => *draft == *refused,
        };
        issues.iter().filter(is_unchanged).cloned().collect()
    }

    /// The position of the field that an issue's path names.
    pub fn position_of(self, path: &str) -> Option<usize> {
        let (_, name) = path.split_once('.')?;
        let position = self
            .schema
            .read_value()
            .fields
            .iter()
            .position(|field| field.name == name)?;
        Some(self.first + position)
    }

    /// The error at `path`, from a failed submit until it is fixed.
    pub fn error(self, path: String) -> Memo<Option<String>> {
        Memo::new(move |_| {
            let is_here = |issue: &&Issue| issue.path == path;
            self.issues.read().iter().find(is_here)?;
            self.remaining
                .read()
                .iter()
                .find(is_here)
                .map(|issue| printable(&issue.message))
        })
    }

    pub fn read_controls(self) {
        if let Some(form) = self.element.get_untracked() {
            self.draft.read_controls(&form);
        }
    }
}
