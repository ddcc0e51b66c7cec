//! The form that an agent sends. `Deserialize` trusts its input and is for stored forms; an agent's
//! input goes through [`FormInput::read`](crate::FormInput::read).

pub(crate) mod bounds;
pub(crate) mod formats;
mod settings;
pub(crate) mod source;
pub(crate) mod value;
pub(crate) mod verdict;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::settings::*;
use self::source::Source;
use crate::input::field::is_plain_name;
use crate::limits::Version;
use crate::{Limits, is_unanswered};

/// What a person is asked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Form {
    /// The question in one line.
    pub title: String,
    /// What the person needs to know to decide, as Markdown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// The fields to fill in.
    pub schema: FormSchema,
}

/// The fields of a form, and the version of the format that they use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FormSchema {
    /// Decides which field types and limits apply.
    pub wire_version: u8,
    /// The fields, in the order shown.
    pub fields: Vec<Field>,
    /// The text of the submit button.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submit_label: Option<String>,
    /// The JSON Schema that the fields were made from, if they were, as `schema`. Its other keys
    /// are the server's own.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>, read_only))]
    pub source: Option<Box<Source>>,
}

impl FormSchema {
    /// A form of version 2, or of version 3 if a field needs that.
    pub(crate) fn of(fields: Vec<Field>) -> Self {
        let version = if fields.iter().any(Field::needs_version_three) {
            Version::Three
        } else {
            Version::Two
        };
        Self {
            wire_version: version as u8,
            fields,
            submit_label: None,
            source: None,
        }
    }

    /// The limits of this schema's wire version.
    pub fn limits(&self) -> &'static Limits {
        Version::of(self.wire_version.into())
            .unwrap_or(Version::LATEST)
            .limits()
    }
}

/// One thing to fill in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Field {
    /// The key of this field's value in the answer.
    pub name: String,
    /// What the person reads.
    pub label: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) required: Option<bool>,
    /// Guidance under the label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help_text: Option<String>,
    /// The heading that it stands under, with the neighbours that have the same one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// The type, with its own settings.
    #[serde(flatten)]
    pub kind: FieldKind,
}

/// A heading over several fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Group {
    /// What the person reads.
    pub label: String,
    /// Guidance under the label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help_text: Option<String>,
}

impl Field {
    fn needs_version_three(&self) -> bool {
        let has_new_kind = match &self.kind {
            FieldKind::Datetime(_)
            | FieldKind::Time(_)
            | FieldKind::List(_)
            | FieldKind::Json(_) => true,
            FieldKind::Text(text) => text.format.is_some(),
            FieldKind::Number(number) => {
                number.exclusive_min.is_some()
                    || number.exclusive_max.is_some()
                    || number.multiple_of.is_some()
            }
            _ => false,
        };
        has_new_kind || self.group.is_some() || !is_plain_name(&self.name)
    }

    /// Whether `value` stands for "left empty". In a `json` field, `""` and `[]` are answers.
    pub fn is_left_empty(&self, value: &Value) -> bool {
        match self.kind {
            FieldKind::Json(_) => value.is_null(),
            _ => is_unanswered(value),
        }
    }

    /// Whether it needs a value; for a checkbox, whether it must be ticked.
    pub fn is_required(&self) -> bool {
        self.required == Some(true)
    }

    /// The label, or the name where the label is blank.
    pub fn caption(&self) -> &str {
        if self.label.trim().is_empty() {
            &self.name
        } else {
            &self.label
        }
    }

    /// The caption with its group's in front, for where the group is not shown.
    #[doc(hidden)]
    pub fn full_caption(&self) -> String {
        match &self.group {
            Some(group) => format!("{} › {}", group.label, self.caption()),
            None => self.caption().into(),
        }
    }

    /// The options of a choice field; empty for any other.
    pub fn options(&self) -> &[Choice] {
        match &self.kind {
            FieldKind::Select(field) | FieldKind::Radio(field) => &field.options,
            FieldKind::Multiselect(field) => &field.options,
            _ => &[],
        }
    }

    /// Whether the person may give their own text in place of an option.
    pub fn allows_other(&self) -> bool {
        match &self.kind {
            FieldKind::Select(field) | FieldKind::Radio(field) => field.allow_other == Some(true),
            FieldKind::Multiselect(field) => field.allow_other == Some(true),
            _ => false,
        }
    }

    /// The option with this value.
    pub fn option(&self, value: &str) -> Option<&Choice> {
        self.options().iter().find(|option| option.value == value)
    }
}

/// The type of a field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum FieldKind {
    /// One line of text.
    Text(TextField),
    /// Several lines of text.
    Textarea(TextField),
    /// One option, from a compact list.
    Select(ChoiceField),
    /// One option, with all of them in view.
    Radio(ChoiceField),
    /// Any number of options.
    Multiselect(MultiselectField),
    /// Yes or no.
    Checkbox(CheckboxField),
    /// A number.
    Number(NumberField),
    /// A day, as `YYYY-MM-DD`.
    Date(DateField),
    /// Files, as a list of the ids that they were uploaded under.
    File(FileField),
    /// A moment, as RFC 3339 writes it: `2026-03-01T10:00:00Z`.
    Datetime(TimeField),
    /// A time of day, as `HH:MM:SS`.
    Time(TimeField),
    /// A list of texts, each on a line of its own.
    List(ListField),
    /// Any JSON value.
    Json(JsonField),
}
