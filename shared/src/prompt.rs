//! A prompt: a question that an agent's own program shows in its terminal, and that is relayed.

use serde::{Deserialize, Serialize};

use crate::{Field, FieldKind, FormSchema, Reply};

/// The name of the field in which a person picks an extra.
const EXTRA: &str = "also";

/// Marks a question as a relayed prompt. The terminal can answer it too, and the first answer wins.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Prompt {
    /// Names what it is about, so that a later report from the agent's program can find it.
    pub subject: String,
    /// Whether the terminal may hide the prompt for as long as it waits here.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
    /// Whether it stays open when the agent's turn ends or the next one starts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outlives_turn: bool,
}

impl FormSchema {
    /// Lets the person add one extra to their approval, such as a rule that always allows it.
    /// Each label must say all that its extra grants.
    #[doc(hidden)]
    pub fn offer_extras(&mut self, labels: &[String], is_first_picked: bool) {
        if labels.is_empty() {
            return;
        }
        let positions: Vec<String> = (0..labels.len()).map(|index| index.to_string()).collect();
        let options = positions.iter().zip(labels);
        let mut kind = crate::form::verdict::radio(
            options.map(|(value, label)| (value.as_str(), label.as_str())),
        );
        if is_first_picked && let FieldKind::Radio(settings) = &mut kind {
            settings.default_value = positions.first().cloned();
        }
        self.fields.push(Field {
            name: EXTRA.into(),
            label: "Also".into(),
            required: None,
            group: None,
            help_text: None,
            kind,
        });
    }
}

impl Reply {
    /// The position of the extra that the person picked in a prompt.
    #[doc(hidden)]
    pub fn extra(&self) -> Option<usize> {
        self.values.get(EXTRA)?.as_str()?.parse().ok()
    }
}
