//! Picks the control for one value.

use serde_json::{Number, Value, json};

use super::LIMITS;
use super::choices::Choices;
use super::outline::outline;
use super::shape::Shape;
use crate::form::formats::{is_date, is_datetime, is_time};
use crate::form::value::{check_json, strings};
use crate::number::{self, float};
use crate::pattern::Pattern;
use crate::{
    CheckboxField, ChoiceField, DateField, FieldKind, JsonField, ListField, MultiselectField,
    NumberField, TextField, TextFormat, TimeField,
};

/// Zod gives every integer this bound, which tells a person nothing.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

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
    /// `suggestion` fills the control, if it fits. `may_be_checkbox` says that leaving a boolean
    /// alone may count as false. The error says why no value can be valid.
    pub fn of(
        shape: &Shape,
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
        } else if let Some(shape) = number_shape(shape) {
            Some(number(shape, suggestion)?)
        } else if shape.is("string") {
            text(shape, suggestion.and_then(Value::as_str))?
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

/// The schema of a number. Pydantic writes a decimal as a number or a string.
fn number_shape(shape: &Shape) -> Option<&Shape> {
    match shape.branches.as_slice() {
        [] if shape.is("number") || shape.is("integer") => Some(shape),
        [number, text]
            if number.is("number") && text.is("string") && text.listed_values().is_none() =>
        {
            Some(number)
        }
        _ => None,
    }
}

fn number(shape: &Shape, suggestion: Option<&Value>) -> Result<Control, String> {
    let bound = |keyword| {
        shape
            .number(keyword)
            .filter(|bound| float(bound).abs() < MAX_SAFE_INTEGER)
    };
    let mut field = NumberField {
        placeholder: example(shape),
        min: bound("minimum"),
        max: bound("maximum"),
        exclusive_min: bound("exclusiveMinimum"),
        exclusive_max: bound("exclusiveMaximum"),
        multiple_of: shape.number("multipleOf").filter(|step| float(step) > 0.0),
        step: None,
        integer: shape.is("integer").then_some(true),
        default_value: None,
    };
    // Draft 4 has a flag beside the bound.
    if *shape.get("exclusiveMinimum") == true {
        field.exclusive_min = field.min.take();
    }
    if *shape.get("exclusiveMaximum") == true {
        field.exclusive_max = field.max.take();
    }
    if field.is_integer() {
        make_inclusive(&mut field);
    }
    if !field.has_answer() {
        return Err("No number is within its bounds. Widen them.".into());
    }
    // Pydantic writes a decimal's default as a string.
    let suggested = suggestion.and_then(|value| match value {
        Value::String(text) => text.parse::<Number>().ok(),
        other => other.as_number().cloned(),
    });
    field.default_value = suggested
        .map(|given| number::plain(&given))
        .filter(|given| field.check_range(given).is_ok());
    Ok(Control::new(
        field.default_value.is_some(),
        FieldKind::Number(field),
    ))
}

/// For a whole number, "at least 1" is plainer than "more than 0".
fn make_inclusive(field: &mut NumberField) {
    let above = field
        .exclusive_min
        .take()
        .map(|bound| float(&bound).floor() as i64 + 1);
    let below = field
        .exclusive_max
        .take()
        .map(|bound| float(&bound).ceil() as i64 - 1);
    let min = field.min.as_ref().map(|bound| float(bound).ceil() as i64);
    let max = field.max.as_ref().map(|bound| float(bound).floor() as i64);
    field.min = min.into_iter().chain(above).max().map(Number::from);
    field.max = max.into_iter().chain(below).min().map(Number::from);
}

/// `None` if only the empty text is allowed.
fn text(shape: &Shape, suggestion: Option<&str>) -> Result<Option<Control>, String> {
    if let Some(control) = date_or_time(shape, suggestion) {
        return Ok(Some(control));
    }
    let (min, max) = counts(shape, "minLength", "maxLength")?;
    if min > Some(LIMITS.text as u64) {
        return Err(format!(
            "Its minLength is above {}, the longest answer allowed.",
            LIMITS.text
        ));
    }
    if max == Some(0) {
        return Ok(None);
    }
    let format = shape.text("format");
    let mut field = TextField {
        placeholder: example(shape),
        min_length: min.filter(|min| *min > 1),
        max_length: max.filter(|max| *max <= LIMITS.text as u64),
        pattern: None,
        format: format.and_then(TextFormat::named),
        default_value: None,
    };
    let fits = |text: &&str| !text.is_empty() && field.check_length(text, LIMITS).is_ok();
    field.default_value = suggestion.filter(fits).map(String::from);
    let has_suggestion = field.default_value.is_some();
    let is_long = suggestion
        .is_some_and(|text| text.contains(['\n', '\r']) || text.len() > MAX_LINE_BYTES)
        || matches!(format, Some("textarea" | "multiline" | "markdown"));
    let kind = if is_long && field.format.is_none() {
        FieldKind::Textarea(field)
    } else {
        FieldKind::Text(field)
    };
    let is_any_text = min.is_none()
        && format.is_none()
        && !shape.has("pattern")
        && shape.listed_values().is_none();
    Ok(Some(Control {
        empty: is_any_text.then(|| json!("")),
        ..Control::new(has_suggestion, kind)
    }))
}

fn date_or_time(shape: &Shape, suggestion: Option<&str>) -> Option<Control> {
    let pattern = shape
        .text("pattern")
        .and_then(|source| Pattern::compile(source).ok());
    // A pattern may want another spelling than the control gives, such as milliseconds.
    let allows = |sample| {
        pattern
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(sample))
    };
    // Zod gives a time of day only a pattern.
    let is_time_pattern = allows("23:59:59") && !allows("24:59:59") && !allows("23:60:59");
    let suggested =
        |is_valid: fn(&str) -> bool| suggestion.filter(|text| is_valid(text)).map(String::from);
    let (default_value, kind): (_, fn(_) -> _) = match shape.text("format") {
        Some("date") => (suggested(is_date), |default_value| {
            FieldKind::Date(DateField {
                min: None,
                max: None,
                default_value,
            })
        }),
        Some("date-time") if allows("2026-03-01T10:00:00Z") => {
            (suggested(is_datetime), |default_value| {
                FieldKind::Datetime(TimeField { default_value })
            })
        }
        format if (format == Some("time") && allows("10:00:00")) || is_time_pattern => {
            // The control has no place for an offset or a fraction.
            (
                suggested(|text| is_time(text) && text.len() <= "10:00:00".len()),
                |default_value| FieldKind::Time(TimeField { default_value }),
            )
        }
        _ => return None,
    };
    Some(Control::new(default_value.is_some(), kind(default_value)))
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

fn example(shape: &Shape) -> Option<String> {
    let text = match &shape.get("examples")[0] {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    (text.len() <= MAX_LINE_BYTES).then_some(text)
}
