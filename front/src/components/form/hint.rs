//! Says what a field accepts before anybody gets it wrong.

use std::fmt::Display;

use ask_user_shared::{Field, FieldKind, MAX_FILE_BYTES, MAX_FILES, TextFormat};

pub(super) fn hint(field: &Field) -> Option<String> {
    let above_zero = |count: Option<u64>| count.filter(|count| *count > 0);
    match &field.kind {
        FieldKind::Text(text) if let Some(format) = text.format => Some(
            match format {
                TextFormat::Email => "An email address.",
                TextFormat::Uri => "A full address, such as https://example.com/page.",
                _ => "A UUID.",
            }
            .into(),
        ),
        FieldKind::Text(text) | FieldKind::Textarea(text) => {
            range(above_zero(text.min_length), text.max_length)
                .map(|range| format!("Length: {range} characters."))
        }
        FieldKind::Multiselect(many) => {
            let range = range(above_zero(many.min_selections), many.max_selections);
            Some(format!(
                "Choose {}.",
                range.as_deref().unwrap_or("all that apply")
            ))
        }
        FieldKind::Number(number) => {
            let kind = if number.is_integer() {
                "A whole number"
            } else {
                "A number"
            };
            let mut parts = vec![kind.to_owned()];
            parts.extend(
                number
                    .exclusive_min
                    .as_ref()
                    .map(|min| format!("more than {min}")),
            );
            parts.extend(range(number.min.as_ref(), number.max.as_ref()));
            parts.extend(
                number
                    .exclusive_max
                    .as_ref()
                    .map(|max| format!("less than {max}")),
            );
            parts.extend(
                number
                    .multiple_of
                    .as_ref()
                    .map(|step| format!("in steps of {step}")),
            );
            if let Some(step) = &number.step {
                parts.push(format!("ideally in steps of {step}"));
            }
            Some(parts.join(", ") + ".")
        }
        FieldKind::Date(date) => match (&date.min, &date.max) {
            (Some(min), Some(max)) => Some(format!("From {min} to {max}.")),
            (Some(min), None) => Some(format!("On or after {min}.")),
            (None, max) => max.as_ref().map(|max| format!("On or before {max}.")),
        },
        FieldKind::List(list) => Some(match range(above_zero(list.min_items), list.max_items) {
            Some(range) => format!("One on each line, {range} in all."),
            None => "One on each line.".into(),
        }),
        FieldKind::Json(json) => {
            let kind = if json.accepts_text {
                "Plain text or JSON"
            } else {
                "JSON"
            };
            let end = if json.outline.is_some() {
                ", like this:"
            } else {
                "."
            };
            Some(format!("{kind}{end}"))
        }
        FieldKind::File(_) => Some(format!(
            "Up to {MAX_FILES} files of {} MB each.",
            MAX_FILE_BYTES >> 20
        )),
        _ => None,
    }
}

fn range<T: Display + PartialEq>(min: Option<T>, max: Option<T>) -> Option<String> {
    match (min, max) {
        (Some(min), Some(max)) if min == max => Some(format!("exactly {min}")),
        (Some(min), Some(max)) => Some(format!("{min} to {max}")),
        (Some(min), None) => Some(format!("at least {min}")),
        (None, Some(max)) => Some(format!("at most {max}")),
        (None, None) => None,
    }
}
