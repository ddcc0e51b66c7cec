//! The form that an agent sends. `Deserialize` trusts its input and is for stored forms; an agent's
//! input goes through [`FormInput::read`](crate::FormInput::read).

pub(crate) mod bounds;
pub(crate) mod verdict;

use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::Limits;
use crate::limits::Version;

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
}

impl FormSchema {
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
    /// The type, with its own settings.
    #[serde(flatten)]
    pub kind: FieldKind,
}

impl Field {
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
}

/// The settings of a `text` or `textarea` field.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TextField {
    /// An example, shown while the field is empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    /// The shortest answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_length: Option<u64>,
    /// The longest answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_length: Option<u64>,
    /// A JavaScript regular expression that the answer must match. Only `text` has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// The agent's suggestion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_value: Option<String>,
}

/// The settings of a `select` or `radio` field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChoiceField {
    /// What may be chosen.
    pub options: Vec<Choice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) allow_other: Option<bool>,
    /// The agent's suggestion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_value: Option<String>,
}

/// The settings of a `multiselect` field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MultiselectField {
    /// What may be chosen.
    pub options: Vec<Choice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) allow_other: Option<bool>,
    /// The minimum number of options to choose. It does not apply if none is chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_selections: Option<u64>,
    /// The most options in an answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_selections: Option<u64>,
    /// The agent's suggestion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_value: Option<Vec<String>>,
}

/// The settings of a `checkbox` field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CheckboxField {
    /// The agent's suggestion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_value: Option<bool>,
}

/// The settings of a `number` field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NumberField {
    /// An example, shown while the field is empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    /// The smallest answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>))]
    pub min: Option<Number>,
    /// The largest answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>))]
    pub max: Option<Number>,
    /// A hint at the precision wanted. It is not enforced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>))]
    pub step: Option<Number>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) integer: Option<bool>,
    /// The agent's suggestion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>))]
    pub default_value: Option<Number>,
}

impl NumberField {
    /// Whether the answer must be a whole number.
    pub fn is_integer(&self) -> bool {
        self.integer == Some(true)
    }
}

/// The settings of a `date` field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DateField {
    /// The first day that may be chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<String>,
    /// The last day that may be chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<String>,
    /// The agent's suggestion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_value: Option<String>,
}

/// The settings of a `file` field. There are none yet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct FileField {}

/// One option of a choice field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Choice {
    /// What the agent receives.
    pub value: String,
    /// What the person reads.
    pub label: String,
    /// Detail under the label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// What choosing it would look like, as Markdown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) recommended: Option<bool>,
}

impl Choice {
    /// Whether the agent recommends it. That marks it, and selects nothing.
    pub fn is_recommended(&self) -> bool {
        self.recommended == Some(true)
    }

    /// The label, or the value where the label is blank.
    pub fn caption(&self) -> &str {
        if self.label.trim().is_empty() {
            &self.value
        } else {
            &self.label
        }
    }
}
