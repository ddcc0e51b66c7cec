//! A form as typed so far.

mod controls;
pub(crate) mod local;
mod merge;
pub(crate) mod moment;
mod names;
pub(crate) mod number;
pub(crate) mod open;
mod reply;
mod revision;
mod suggestion;
pub(crate) mod sync;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use ask_user_shared::{Asked, Attachment, Choice, Field, LineComment};
use serde::{Deserialize, Serialize};

pub(crate) use self::names::*;
pub(crate) use self::reply::{check_typed, typed_part};
pub(crate) use self::revision::refers_to_revision;
use self::suggestion::suggested_controls;
use crate::json;

/// New values for some controls, by name. An empty list clears one.
pub(crate) type Edits = ask_user_shared::wire::Controls;

/// The names of some controls.
pub(crate) type Names = BTreeSet<String>;

/// The values of a form's controls by name, leaving out the empty ones.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Draft(BTreeMap<String, Vec<String>>);

impl FromIterator<(String, String)> for Draft {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(entries: I) -> Self {
        let mut draft = Self::default();
        for (name, value) in entries.into_iter().filter(|(_, value)| !value.is_empty()) {
            draft.0.entry(name).or_default().push(value);
        }
        draft
    }
}

impl Draft {
    /// The agent's defaults, exactly as their controls will report them.
    pub fn suggested(asked: &Asked) -> Self {
        let mut draft = Self::default();
        for (index, field) in fields(asked) {
            draft = draft.with_edits(&suggested_controls(index, field));
        }
        draft
    }

    /// Whether the field at this position holds anything but the agent's default.
    pub fn has_changed(&self, index: usize, field: &Field) -> bool {
        let mut suggested = suggested_controls(index, field).into_iter();
        suggested.any(|(name, values)| self.all(&name) != values)
    }

    pub fn all(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, name: &str) -> &str {
        self.all(name).first().map_or("", String::as_str)
    }

    pub fn has_begun_to_cancel(&self) -> bool {
        !self.text(REASON).is_empty() && self.text(REASON_DISMISSED) != TICKED
    }

    /// Whether it holds anything that would be sent beside a verdict.
    pub fn has_reason_or_edit(&self, asked: &Asked) -> bool {
        let mut argument_fields = fields(asked).filter(|(index, _)| *index >= FIRST_ARGUMENT_FIELD);
        let has_edit = self
            .0
            .keys()
            .any(|name| argument_of_control(name).is_some())
            || argument_fields.any(|(index, field)| self.has_changed(index, field));
        // An approval's reason is its second field. A confirmation's is the comment.
        let reasons = [self.text(&value_control(1)), self.text(COMMENT)];
        let has_extra = !self.text(&value_control(EXTRA_FIELD)).is_empty();
        has_edit || has_extra || reasons.iter().any(|reason| !reason.trim().is_empty())
    }

    /// The controls that were changed in two places, and whose other version the person has yet to
    /// take or discard.
    pub fn conflicts(&self) -> Vec<String> {
        let controls = self.0.keys().filter_map(|name| control_of_displaced(name));
        let differs = |control: &&str| self.all(control) != self.all(&displaced_control(control));
        controls.filter(differs).map(String::from).collect()
    }

    /// Each comment with the name of its control, in the order of the files and their lines.
    pub fn named_comments(&self) -> Vec<(String, LineComment)> {
        let mut comments = Vec::new();
        for (name, values) in &self.0 {
            if let Some(comment) = comment_of_control(name, values)
                && !comment.text.trim().is_empty()
            {
                comments.push((name.clone(), comment));
            }
        }
        comments.sort_by(|(_, one), (_, other)| {
            (&one.path, one.to, one.from).cmp(&(&other.path, other.to, other.from))
        });
        comments
    }

    pub fn line_comments(&self) -> Vec<LineComment> {
        let comments = self.named_comments().into_iter();
        comments.map(|(_, comment)| comment).collect()
    }

    pub fn without_viewed_marks(mut self) -> Self {
        self.0.retain(|name, _| !is_viewed_control(name));
        self
    }

    /// A file field holds its files as JSON.
    pub fn files(&self, name: &str) -> Vec<Attachment> {
        json::parse(self.text(name)).unwrap_or_default()
    }

    pub fn with_files(self, name: &str, edit: impl FnOnce(&mut Vec<Attachment>)) -> Self {
        let mut files = self.files(name);
        edit(&mut files);
        if files.is_empty() {
            return self.with(name, &[]);
        }
        let json = serde_json::to_string(&files).ok();
        self.with(name, json.as_slice())
    }

    pub fn with(mut self, name: &str, values: &[String]) -> Self {
        if values.is_empty() {
            self.0.remove(name);
        } else {
            self.0.insert(name.into(), values.to_vec());
        }
        self
    }

    /// Every control that differs in `after`, as it is there.
    pub fn edits_to(&self, after: &Self) -> Edits {
        let changed = self
            .0
            .keys()
            .chain(after.0.keys())
            .filter(|name| self.all(name) != after.all(name));
        changed
            .map(|name| (name.clone(), after.all(name).to_vec()))
            .collect()
    }

    pub fn with_edits(self, edits: &Edits) -> Self {
        edits
            .iter()
            .fold(self, |draft, (name, values)| draft.with(name, values))
    }
}

/// The option that a choice control's value stands for.
pub(crate) fn option_at<'a>(options: &'a [Choice], position: &str) -> Option<&'a Choice> {
    options.get(position.parse::<usize>().ok()?)
}
