//! The controls for a string: text, a date or a time.

use serde_json::json;

use super::{Control, MAX_LINE_BYTES, counts, placeholder};
use crate::form::formats::{is_date, is_datetime, is_time};
use crate::json_schema::LIMITS;
use crate::json_schema::shape::Shape;
use crate::pattern::Pattern;
use crate::{DateField, FieldKind, TextField, TextFormat, TimeField};

/// A schema cannot say that a string has several lines, but a property with such a name often has.
const LONG_TEXT_NAMES: [&str; 11] = [
    "body",
    "code",
    "content",
    "contents",
    "description",
    "html",
    "instructions",
    "markdown",
    "prompt",
    "script",
    "sql",
];

/// `None` if only the empty text is allowed.
pub(super) fn text(
    shape: &Shape,
    key: &str,
    suggestion: Option<&str>,
) -> Result<Option<Control>, String> {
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
        placeholder: placeholder(shape),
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
        || matches!(format, Some("textarea" | "multiline" | "markdown"))
        || (format.is_none() && LONG_TEXT_NAMES.contains(&key));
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
