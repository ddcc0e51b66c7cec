//! A form as typed so far, and how that becomes a reply.

mod controls;
pub(crate) mod local;
mod merge;
pub(crate) mod number;
pub(crate) mod open;
pub(crate) mod sync;

use std::collections::BTreeMap;

use ask_user_shared::{
    Attachment, Field, FieldKind, FormSchema, Issue, LineComment, Outcome, Reply, check_answer,
    is_unanswered,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::words::shown;

/// The name of the control for a comment on the whole answer.
pub(crate) const COMMENT: &str = "comment";
/// The name of the control for the reason to cancel.
pub(crate) const REASON: &str = "reason";
/// Ticked in a draft whose reason to cancel was put away again with "Keep it open".
pub(crate) const REASON_PUT_AWAY: &str = "reason-put-away";
/// The value of a ticked checkbox. A choice control's values are the positions of its options.
pub(crate) const TICKED: &str = "on";
/// The value of the option that stands for the person's own text.
pub(crate) const OTHER: &str = "other";

/// The name under which a review's draft holds the person's version.
pub(crate) const CONTENT: &str = "content";

const DISPLACED: &str = "displaced-";

// Controls are named by position. An agent's names could shadow the properties of the form element.

pub(crate) fn value_control(index: usize) -> String {
    format!("field-{index}")
}

pub(crate) fn note_control(index: usize) -> String {
    format!("note-{index}")
}

pub(crate) fn other_control(value_control: &str) -> String {
    format!("{value_control}-other")
}

/// Holds the names of the files that were chosen for a file field, and have not arrived.
pub(crate) fn awaited_control(value_control: &str) -> String {
    format!("{value_control}-awaited")
}

/// Holds the value that lost when `control` was changed in two places. As part of the draft it reaches every device,
/// and stays until the person takes or discards it.
pub(crate) fn displaced_control(control: &str) -> String {
    format!("{DISPLACED}{control}")
}

/// The control whose displaced value `name` holds, if it holds one.
pub(crate) fn control_of_displaced(name: &str) -> Option<&str> {
    name.strip_prefix(DISPLACED)
}

pub(crate) fn line_control((from, to): (u64, u64)) -> String {
    format!("line-{from}-{to}")
}

pub(crate) fn lines_of_control(name: &str) -> Option<(u64, u64)> {
    let (from, to) = name.strip_prefix("line-")?.split_once('-')?;
    from.parse().ok().zip(to.parse().ok())
}

/// New values for some controls, by name. An empty list clears one.
pub(crate) type Edits = BTreeMap<String, Vec<String>>;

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
    pub fn suggested(schema: &FormSchema) -> Self {
        let entries = |(index, field)| {
            suggestion(field)
                .into_iter()
                .map(move |value| (value_control(index), value))
        };
        schema.fields.iter().enumerate().flat_map(entries).collect()
    }

    pub fn all(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, name: &str) -> &str {
        self.all(name).first().map_or("", String::as_str)
    }

    pub fn has_begun_to_cancel(&self) -> bool {
        !self.text(REASON).is_empty() && self.text(REASON_PUT_AWAY) != TICKED
    }

    /// The controls that were changed in two places, and whose other version the person has yet to take or discard.
    pub fn conflicts(&self) -> Vec<String> {
        let controls = self.0.keys().filter_map(|name| control_of_displaced(name));
        let differs = |control: &&str| self.all(control) != self.all(&displaced_control(control));
        controls.filter(differs).map(String::from).collect()
    }

    /// In the order of the file.
    pub fn line_comments(&self) -> Vec<LineComment> {
        let comment = |name: &String| {
            lines_of_control(name)
                .map(|(from, to)| LineComment::new(from, to, self.text(name).into()))
        };
        let mut comments: Vec<_> = self
            .0
            .keys()
            .filter_map(comment)
            .filter(|comment| !comment.text.trim().is_empty())
            .collect();
        comments.sort_by_key(|comment| (comment.to, comment.from));
        comments
    }

    /// A file field holds its files as JSON.
    pub fn files(&self, name: &str) -> Vec<Attachment> {
        serde_json::from_str(self.text(name)).unwrap_or_default()
    }

    pub fn with_files(self, name: &str, edit: impl FnOnce(&mut Vec<Attachment>)) -> Self {
        let mut files = self.files(name);
        edit(&mut files);
        let json = serde_json::to_string(&files)
            .ok()
            .filter(|_| !files.is_empty());
        self.with(name, json.as_slice())
    }

    pub fn with(mut self, name: &str, values: &[String]) -> Self {
        self.0.remove(name);
        self.0
            .extend((!values.is_empty()).then(|| (name.into(), values.to_vec())));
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

    /// The reply to send, or every fault in the order of the form.
    pub fn check(&self, schema: &FormSchema) -> Result<Reply, Vec<Issue>> {
        let (reply, unreadable) = self.as_typed(schema);
        // An unreadable number goes in as text, so the rules find fault at its path, but cannot say why.
        let explained = |issue: Issue| {
            unreadable
                .iter()
                .find(|own| own.path == issue.path)
                .cloned()
                .unwrap_or(issue)
        };
        check_answer(schema, reply).map_err(|issues| issues.into_iter().map(explained).collect())
    }

    /// What of this draft the question's outcome does not hold: the answers, and a reason to cancel.
    pub fn unsent(
        &self,
        schema: &FormSchema,
        outcome: Option<&Outcome>,
    ) -> (Option<Reply>, Option<String>) {
        let (answer, comment) = match outcome {
            Some(Outcome::Answered(reply)) => (Some(reply), reply.comment.as_deref()),
            Some(Outcome::Cancelled { comment, .. }) => (None, comment.as_deref()),
            _ => (None, None),
        };
        let is_unsent = |text: &&str| !text.trim().is_empty() && Some(*text) != comment;
        let mut form = self.clone().with(REASON, &[]).with(REASON_PUT_AWAY, &[]);
        let is_the_answer = answer.is_some() && form.check(schema).ok() == answer.map(typed_part);
        if !is_unsent(&form.text(COMMENT)) {
            form = form.with(COMMENT, &[]);
        }
        let has_answers = !is_the_answer && form != Self::suggested(schema);
        let reason = Some(self.text(REASON))
            .filter(is_unsent)
            .filter(|reason| *reason != self.text(COMMENT));
        (
            has_answers.then(|| form.as_typed(schema).0),
            reason.map(String::from),
        )
    }

    /// All that was typed, valid or not, and why any number in it cannot be read.
    fn as_typed(&self, schema: &FormSchema) -> (Reply, Vec<Issue>) {
        let mut reply = Reply::default();
        let mut unreadable = Vec::new();
        let words =
            |name: &str| Some(self.text(name).to_owned()).filter(|text| !text.trim().is_empty());
        for (index, field) in schema.fields.iter().enumerate() {
            let control = value_control(index);
            let option = |position: &String| {
                Some(
                    field
                        .options()
                        .get(position.parse::<usize>().ok()?)?
                        .value
                        .clone(),
                )
            };
            let mut chosen: Vec<String> = self.all(&control).iter().filter_map(option).collect();
            if field.allows_other() && self.all(&control).iter().any(|position| position == OTHER) {
                // It goes last. Blank rather than empty, so that the rules ask for the text and do not take it as skipped.
                chosen.push(words(&other_control(&control)).unwrap_or(" ".into()));
                reply.other.push(field.name.clone());
            }
            let value = match &field.kind {
                FieldKind::Select(_) | FieldKind::Radio(_) => chosen.pop().map(Value::from),
                FieldKind::Multiselect(_) => {
                    Some(chosen).filter(|all| !all.is_empty()).map(Value::from)
                }
                FieldKind::Checkbox(_) => Some(Value::from(self.text(&control) == TICKED)),
                FieldKind::Number(settings) => words(&control).map(|text| {
                    number::parse(&text, settings.is_integer())
                        .map(Value::from)
                        .unwrap_or_else(|fault| {
                            unreadable.push(Issue::new(format!("values.{}", field.name), fault));
                            text.into()
                        })
                }),
                FieldKind::File(_) => {
                    let files = self.files(&control);
                    let ids: Value = files.iter().map(|file| file.file_id.as_str()).collect();
                    reply.files.extend(files);
                    Some(ids).filter(|ids| !is_unanswered(ids))
                }
                _ => words(&control).map(Value::from),
            };
            reply
                .values
                .extend(value.map(|value| (field.name.clone(), value)));
            reply
                .notes
                .extend(words(&note_control(index)).map(|note| (field.name.clone(), note)));
        }
        reply.comment = words(COMMENT);
        reply.line_comments = self.line_comments();
        (reply, unreadable)
    }
}

/// A reply without what was added to the person's own doing.
pub(crate) fn typed_part(reply: &Reply) -> Reply {
    let mut reply = reply.clone();
    (reply.edited_hash, reply.runtime_errors) = (None, Vec::new());
    reply
}

fn suggestion(field: &Field) -> Vec<String> {
    let positions = |values: &[String]| {
        let suggested = field
            .options()
            .iter()
            .enumerate()
            .filter(|(_, option)| values.contains(&option.value));
        suggested
            .map(|(position, _)| position.to_string())
            .collect()
    };
    let lines = |text: &String| shown(text).replace("\r\n", "\n").replace('\r', "\n");
    match &field.kind {
        FieldKind::Text(settings) => settings
            .default_value
            .iter()
            .map(|text| lines(text).replace('\n', " "))
            .collect(),
        FieldKind::Textarea(settings) => settings.default_value.iter().map(lines).collect(),
        FieldKind::Select(settings) | FieldKind::Radio(settings) => {
            positions(settings.default_value.as_slice())
        }
        FieldKind::Multiselect(settings) => {
            positions(settings.default_value.as_deref().unwrap_or_default())
        }
        FieldKind::Checkbox(settings) if settings.default_value == Some(true) => {
            vec![TICKED.into()]
        }
        FieldKind::Number(settings) => settings
            .default_value
            .iter()
            .map(ToString::to_string)
            .collect(),
        FieldKind::Date(settings) => settings.default_value.iter().cloned().collect(),
        _ => Vec::new(),
    }
}
