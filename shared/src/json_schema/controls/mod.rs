//! Picks the control for one value.

mod number;
mod text;

use serde_json::{Value, json};

use self::number::{is_inexact_decimal, number, number_shape};
use self::text::text;
use super::LIMITS;
use super::choices::Choices;
use super::outline::outline;
use super::shape::Shape;
use crate::form::value::{check_json, strings};
use crate::{CheckboxField, ChoiceField, FieldKind, JsonField, ListField, MultiselectField};

/// A longer suggestion is hard to edit on one line.
const MAX_LINE_BYTES: usize = 120;

pub(super) struct Control {
    pub kind: FieldKind,
    /// What each option stands for.
    pub choices: Vec<Value>,
    /// `[]` or `""`, if the schema allows that.
    pub empty: Option<Value>,
    /// Whether the control holds the suggestion that it was given.
    pub has_suggestion: bool,
}

impl Control {
    /// `key` is the property's name. `suggestion` fills the control, if it fits. `may_be_checkbox` says that leaving a boolean
    /// alone may count as false. The error says why no value can be valid.
    pub fn of(
        shape: &Shape,
        key: &str,
        suggestion: Option<&Value>,
        may_be_checkbox: bool,
    ) -> Result<Self, String> {
        if let Some(choices) = Choices::of(shape) {
            return Ok(one_of(choices, suggestion));
        }
        let control = if shape.is("boolean") && may_be_checkbox {
            let default_value = suggestion.and_then(Value::as_bool);
            Some(Self::new(
                default_value.is_some(),
                FieldKind::Checkbox(CheckboxField { default_value }),
            ))
        } else if shape.is("boolean") {
            Choices::yes_or_no().map(|choices| one_of(choices, suggestion))
        } else if let Some(shape) = number_shape(shape).filter(|_| !is_inexact_decimal(suggestion))
        {
            Some(number(shape, suggestion)?)
        } else if shape.is("string") {
            text(shape, key, suggestion.and_then(Value::as_str))?
        } else if shape.is("array") {
            list(shape, suggestion)?
        } else {
            None
        };
        Ok(control.unwrap_or_else(|| Self::json(shape, suggestion)))
    }

    pub fn json(shape: &Shape, suggestion: Option<&Value>) -> Self {
        let field = JsonField {
            outline: outline(shape),
            accepts_text: shape.allows_text(),
            default_value: suggestion
                .filter(|value| check_json(value).is_ok())
                .cloned(),
        };
        Self::new(field.default_value.is_some(), FieldKind::Json(field))
    }

    fn new(has_suggestion: bool, kind: FieldKind) -> Self {
        Self {
            kind,
            choices: Vec::new(),
            empty: None,
            has_suggestion,
        }
    }
}

fn one_of(choices: Choices, suggestion: Option<&Value>) -> Control {
    let field = ChoiceField {
        default_value: suggestion.and_then(|value| choices.option_for(value)),
        options: choices.options,
        allow_other: choices.allows_other.then_some(true),
    };
    Control {
        choices: choices.values,
        ..Control::new(field.default_value.is_some(), FieldKind::Radio(field))
    }
}

/// `None` unless its items are options or texts.
fn list(shape: &Shape, suggestion: Option<&Value>) -> Result<Option<Control>, String> {
    let (min, max) = counts(shape, "minItems", "maxItems")?;
    if shape.has("prefixItems") || max == Some(0) {
        return Ok(None);
    }
    let item = Shape::of(shape.get("items"));
    let control = match Choices::of(&item) {
        // Ticking cannot repeat an option, or add several texts of one's own.
        Some(choices) if !choices.allows_other && min <= Some(choices.options.len() as u64) => {
            many_of(choices, min, max, suggestion)
        }
        _ if item.allows_text() && item.is("string") => lines(min, max, suggestion),
        _ => return Ok(None),
    };
    Ok(Some(Control {
        empty: (min.is_none() && !shape.has("contains")).then(|| json!([])),
        ..control
    }))
}

fn many_of(
    choices: Choices,
    min: Option<u64>,
    max: Option<u64>,
    suggestion: Option<&Value>,
) -> Control {
    let suggested = suggestion.and_then(Value::as_array).and_then(|values| {
        values
            .iter()
            .map(|value| choices.option_for(value))
            .collect::<Option<Vec<_>>>()
    });
    let mut field = MultiselectField {
        options: choices.options,
        allow_other: None,
        min_selections: min,
        max_selections: max,
        default_value: None,
    };
    field.default_value = suggested
        .filter(|values| !values.is_empty() && field.check_selection(values, None).is_ok());
    Control {
        choices: choices.values,
        ..Control::new(field.default_value.is_some(), FieldKind::Multiselect(field))
    }
}

fn lines(min_items: Option<u64>, max_items: Option<u64>, suggestion: Option<&Value>) -> Control {
    let mut field = ListField {
        min_items,
        max_items,
        default_value: None,
    };
    let is_line =
        |item: &&str| !item.is_empty() && item.trim() == *item && !item.contains(['\n', '\r']);
    let fits = |items: &Vec<&str>| {
        !items.is_empty() && items.iter().all(is_line) && field.check_items(items, LIMITS).is_ok()
    };
    let suggested = suggestion.and_then(strings).filter(fits);
    field.default_value = suggested.map(|items| items.into_iter().map(String::from).collect());
    Control::new(field.default_value.is_some(), FieldKind::List(field))
}

/// A minimum of 0 is none.
fn counts(
    shape: &Shape,
    min_keyword: &str,
    max_keyword: &str,
) -> Result<(Option<u64>, Option<u64>), String> {
    let min = shape.count(min_keyword).filter(|min| *min > 0);
    match shape.count(max_keyword) {
        Some(max) if min > Some(max) => Err(format!(
            "Its {min_keyword} is above its {max_keyword}, so nothing is valid."
        )),
        max => Ok((min, max)),
    }
}

fn placeholder(shape: &Shape) -> Option<String> {
    let text = match (shape.text("placeholder"), &shape.get("examples")[0]) {
        (Some(text), _) => text.into(),
        (_, Value::String(example)) => format!("For example: {example}"),
        (_, Value::Number(example)) => format!("For example: {example}"),
        _ if shape.text("format") == Some("duration") => "For example: PT1H30M".into(),
        _ => return None,
    };
    (text.len() <= MAX_LINE_BYTES).then_some(text)
}
