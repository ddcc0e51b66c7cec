//! The options of a schema that lists its values.

use std::collections::HashSet;

use serde_json::Value;

use super::LIMITS;
use super::shape::Shape;
use crate::{Choice, text_length};

pub(super) struct Choices {
    pub options: Vec<Choice>,
    /// What each option stands for.
    pub values: Vec<Value>,
    /// Whether any other text is allowed too.
    pub allows_other: bool,
}

/// One listed value, with its label and description if the schema has them.
type Listed<'a> = (&'a Value, Option<&'a str>, Option<&'a str>);

impl Choices {
    /// `None` if the schema lists no values, or more or longer ones than a field can offer.
    pub fn of(shape: &Shape) -> Option<Self> {
        if let Some(listed) = listed(shape) {
            return Self::new(listed, false);
        }
        let mut all = Vec::new();
        let mut allows_other = false;
        for branch in &shape.branches {
            match (listed(branch), branch.text("title")) {
                (Some(values), title) if values.len() == 1 => {
                    all.push((values[0].0, title, branch.text("description")));
                }
                (Some(values), _) => all.extend(values),
                (None, _) if branch.is("string") => allows_other = true,
                (None, _) => return None,
            }
        }
        // A person's own "1" could not be told from the option 1.
        if allows_other && !all.iter().all(|(value, ..)| value.is_string()) {
            return None;
        }
        Self::new(all, allows_other)
    }

    pub fn yes_or_no() -> Option<Self> {
        Self::new(
            vec![
                (&Value::Bool(true), None, None),
                (&Value::Bool(false), None, None),
            ],
            false,
        )
    }

    fn new(mut listed: Vec<Listed>, allows_other: bool) -> Option<Self> {
        let mut seen = HashSet::new();
        listed.retain(|(value, ..)| seen.insert(*value));
        if !(1..=LIMITS.options).contains(&listed.len()) {
            return None;
        }
        // Strings go without quotation marks, unless one would then be empty or repeat an option.
        let others: HashSet<String> = seen
            .iter()
            .filter(|value| !value.is_string())
            .map(ToString::to_string)
            .collect();
        let mut taken = HashSet::new();
        let mut options = Vec::new();
        for (value, label, description) in &listed {
            let text = match value.as_str() {
                Some(text) if !text.is_empty() && !others.contains(text) => text.to_owned(),
                _ => value.to_string(),
            };
            let label = label.unwrap_or(match value {
                Value::Bool(true) => "Yes",
                Value::Bool(false) => "No",
                Value::Null => "None",
                _ => &text,
            });
            let fits = text_length(&text).max(text_length(label)) <= LIMITS.label
                && description.map_or(0, text_length) <= LIMITS.help;
            if !fits || !taken.insert(text.clone()) {
                return None;
            }
            options.push(Choice {
                label: label.into(),
                value: text,
                description: description.map(String::from),
                preview: None,
                recommended: None,
            });
        }
        Some(Self {
            options,
            values: listed
                .into_iter()
                .map(|(value, ..)| value.clone())
                .collect(),
            allows_other,
        })
    }

    /// The value of the option that stands for `value`.
    pub fn option_for(&self, value: &Value) -> Option<String> {
        let position = self.values.iter().position(|listed| listed == value)?;
        Some(self.options.get(position)?.value.clone())
    }
}

fn listed(shape: &Shape) -> Option<Vec<Listed<'_>>> {
    let values = shape.listed_values()?.iter().enumerate();
    let labels = shape.get("enumNames");
    Some(
        values
            .map(|(index, value)| (value, labels[index].as_str(), None))
            .collect(),
    )
}
