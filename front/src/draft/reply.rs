//! Turns a draft into the reply that is sent.

use ask_user_shared::{
    Field, FieldKind, FormSchema, Issue, Outcome, Reply, check_answer, is_unanswered,
};
use serde_json::Value;

use super::{
    ASKS_BACK, COMMENT, Draft, OTHER, REASON, REASON_DISMISSED, TICKED, note_control, number,
    other_control, value_control,
};

impl Draft {
    /// The reply to send, or every fault in the order of the form.
    pub fn check(&self, schema: &FormSchema) -> Result<Reply, Vec<Issue>> {
        let (reply, unreadable) = self.as_typed(schema);
        // An unreadable number goes in as text, so the rules find fault at its path, but cannot say
        // why.
        let explained = |issue: Issue| {
            unreadable
                .iter()
                .find(|own| own.path == issue.path)
                .cloned()
                .unwrap_or(issue)
        };
        check_answer(schema, reply).map_err(|issues| issues.into_iter().map(explained).collect())
    }

    /// What of this draft the question's outcome does not hold: the answers, and a reason to
    /// cancel.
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
        let mut form = self
            .clone()
            .without_viewed_marks()
            .with(REASON, &[])
            .with(REASON_DISMISSED, &[])
            .with(ASKS_BACK, &[]);
        let is_the_answer = answer.is_some() && form.check(schema).ok() == answer.map(typed_part);
        if !is_unsent(&form.text(COMMENT)) {
            form = form.with(COMMENT, &[]);
        }
        for (name, sent) in self.named_comments() {
            if answer.is_some_and(|answer| answer.line_comments.contains(&sent)) {
                form = form.with(&name, &[]);
            }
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

    /// All that was typed, valid or not, and why any number or date in it cannot be read.
    fn as_typed(&self, schema: &FormSchema) -> (Reply, Vec<Issue>) {
        let mut reply = Reply::default();
        let mut unreadable = Vec::new();
        for (index, field) in schema.fields.iter().enumerate() {
            let control = value_control(index);
            let mut chosen = self.chosen_options(field, &control);
            if field.allows_other() && self.all(&control).iter().any(|value| value == OTHER) {
                // The person's own text goes last. If there is none it is blank rather than empty,
                // so that the check asks for it and does not take the field as skipped.
                let own_text = self.non_blank_text(&other_control(&control));
                chosen.push(own_text.unwrap_or(" ".into()));
                reply.other.push(field.name.clone());
            }
            let text = self.non_blank_text(&control);
            let value = match &field.kind {
                FieldKind::Select(_) | FieldKind::Radio(_) => chosen.pop().map(Value::from),
                FieldKind::Multiselect(_) if chosen.is_empty() => None,
                FieldKind::Multiselect(_) => Some(chosen.into()),
                FieldKind::Checkbox(_) => Some(Value::from(self.text(&control) == TICKED)),
                FieldKind::Number(settings) if let Some(text) = &text => {
                    match number::parse(text, settings.is_integer()) {
                        Ok(number) => Some(number.into()),
                        Err(message) => {
                            unreadable.push(Issue::new(format!("values.{}", field.name), message));
                            Some(text.as_str().into())
                        }
                    }
                }
                // A browser reads the year 27 as 0027.
                FieldKind::Date(settings)
                    if let Some(date) = &text
                        && date.starts_with('0')
                        && !settings
                            .min
                            .as_ref()
                            .is_some_and(|min| min.starts_with('0')) =>
                {
                    let message = "Enter the year with four digits, such as 2027.";
                    unreadable.push(Issue::new(format!("values.{}", field.name), message));
                    Some(date.trim_start_matches('0').into())
                }
                FieldKind::File(_) => {
                    let files = self.files(&control);
                    let ids: Value = files.iter().map(|file| file.file_id.as_str()).collect();
                    reply.files.extend(files);
                    Some(ids).filter(|ids| !is_unanswered(ids))
                }
                _ => text.map(Value::from),
            };
            if let Some(value) = value {
                reply.values.insert(field.name.clone(), value);
            }
            if let Some(note) = self.non_blank_text(&note_control(index)) {
                reply.notes.insert(field.name.clone(), note);
            }
        }
        reply.comment = self.non_blank_text(COMMENT);
        reply.line_comments = self.line_comments();
        (reply, unreadable)
    }

    /// The values of the options that are chosen in `control`.
    fn chosen_options(&self, field: &Field, control: &str) -> Vec<String> {
        self.all(control)
            .iter()
            .filter_map(|position| super::option_at(field.options(), position))
            .map(|option| option.value.clone())
            .collect()
    }

    fn non_blank_text(&self, name: &str) -> Option<String> {
        Some(self.text(name).to_owned()).filter(|text| !text.trim().is_empty())
    }
}

/// The part of a reply that the person entered, without what the pane or the server added.
pub(crate) fn typed_part(reply: &Reply) -> Reply {
    let mut reply = reply.clone();
    reply.edited_hash = None;
    reply.arguments = None;
    reply.runtime_errors.clear();
    reply.preview_limits.clear();
    reply
}
