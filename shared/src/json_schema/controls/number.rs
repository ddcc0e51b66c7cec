//! The control for a number.

use serde_json::{Number, Value};

use super::{Control, placeholder};
use crate::json_schema::shape::Shape;
use crate::number::{self, float};
use crate::{FieldKind, NumberField};

/// Zod gives every integer this bound, which tells a person nothing.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A float keeps this many digits.
const MAX_EXACT_DIGITS: usize = 15;

/// The schema of a number. Pydantic writes a decimal as a number or a string.
pub(super) fn number_shape(shape: &Shape) -> Option<&Shape> {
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

/// Whether a decimal that is given as a string would change if it were a number.
pub(super) fn is_inexact_decimal(suggestion: Option<&Value>) -> bool {
    suggestion.and_then(Value::as_str).is_some_and(|text| {
        text.parse::<Number>().is_err()
            || text.bytes().filter(u8::is_ascii_digit).count() > MAX_EXACT_DIGITS
    })
}

pub(super) fn number(shape: &Shape, suggestion: Option<&Value>) -> Result<Control, String> {
    let bound = |keyword| {
        shape
            .number(keyword)
            .filter(|bound| float(bound).abs() < MAX_SAFE_INTEGER)
    };
    let mut field = NumberField {
        placeholder: placeholder(shape),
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
