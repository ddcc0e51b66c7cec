//! Reads the settings of the fields that are typed into, and refuses those that contradict each
//! other.

use serde_json::Value;

use super::object::Object;
use crate::form::formats::is_date;
use crate::form::value::check_json;
use crate::limits::Version;
use crate::number::{float, is_below};
use crate::pattern::Pattern;
use crate::{
    DateField, JsonField, Limits, ListField, NumberField, TextField, TextFormat, TimeField,
};

pub(super) fn read_pattern(object: &mut Object, limits: &Limits) -> Option<String> {
    let pattern = object.text("pattern", limits.pattern)?;
    if let Err(message) = Pattern::compile(&pattern) {
        object.add_issue("pattern", message);
    }
    Some(pattern)
}

pub(super) fn read_text(object: &mut Object, limits: &Limits, is_required: bool) -> TextField {
    let field = TextField {
        placeholder: object.text("placeholder", limits.label),
        min_length: object.count("minLength"),
        max_length: object.count("maxLength"),
        pattern: None,
        format: None,
        default_value: object.text("defaultValue", limits.text),
    };
    for (key, bound) in [
        ("minLength", field.min_length),
        ("maxLength", field.max_length),
    ] {
        if bound > Some(limits.text as u64) {
            object.add_issue(
                key,
                format!(
                    "Must be at most {}, the longest answer allowed.",
                    limits.text
                ),
            );
        }
    }
    check_counts(
        object,
        ("minLength", field.min_length),
        ("maxLength", field.max_length),
        is_required,
    );
    let default = field
        .default_value
        .as_deref()
        .filter(|text| !text.is_empty());
    check_default(object, default.map(|text| field.check_length(text, limits)));
    field
}

pub(super) fn read_date(object: &mut Object) -> DateField {
    let mut date = |key| {
        let read = |value: &Value| {
            value
                .as_str()
                .filter(|text| is_date(text))
                .map(String::from)
        };
        object.typed(key, "a real date written YYYY-MM-DD", read)
    };
    let field = DateField {
        min: date("min"),
        max: date("max"),
        default_value: date("defaultValue"),
    };
    if let Some(max) = field
        .max
        .as_ref()
        .filter(|max| field.min.as_ref() > Some(max))
    {
        object.add_issue("min", format!("Must not be after max, which is {max}."));
    }
    check_default(
        object,
        field
            .default_value
            .as_deref()
            .map(|date| field.check_range(date)),
    );
    field
}

pub(super) fn read_format(object: &mut Object, version: Version) -> Option<TextFormat> {
    if version < Version::Three {
        return None;
    }
    object.typed("format", "email, uri or uuid", |value| {
        TextFormat::named(value.as_str()?)
    })
}

pub(super) fn read_time(
    object: &mut Object,
    expected: &str,
    is_valid: fn(&str) -> bool,
) -> TimeField {
    let read = |value: &Value| {
        value
            .as_str()
            .filter(|text| is_valid(text))
            .map(String::from)
    };
    TimeField {
        default_value: object.typed("defaultValue", expected, read),
    }
}

pub(super) fn read_texts(value: &Value) -> Option<Vec<String>> {
    let items = value.as_array()?.iter();
    items.map(|item| item.as_str().map(String::from)).collect()
}

pub(super) fn read_list(object: &mut Object, limits: &Limits, is_required: bool) -> ListField {
    let field = ListField {
        min_items: object.count("minItems"),
        max_items: object.count("maxItems"),
        default_value: object.typed("defaultValue", "a list of strings", read_texts),
    };
    check_counts(
        object,
        ("minItems", field.min_items),
        ("maxItems", field.max_items),
        is_required,
    );
    let default = field
        .default_value
        .as_deref()
        .filter(|items| !items.is_empty());
    check_default(
        object,
        default.map(|items| field.check_items(items, limits)),
    );
    field
}

pub(super) fn read_json(object: &mut Object, limits: &Limits) -> JsonField {
    let default = object
        .value("defaultValue")
        .filter(|value| !value.is_null());
    check_default(object, default.map(check_json));
    JsonField {
        outline: object.text("outline", limits.help),
        accepts_text: object.flag("acceptsText").unwrap_or(false),
        default_value: default.cloned(),
    }
}

pub(super) fn read_number(object: &mut Object, version: Version) -> NumberField {
    let mut field = NumberField {
        placeholder: object.text("placeholder", version.limits().label),
        exclusive_min: None,
        exclusive_max: None,
        multiple_of: None,
        min: object.number("min"),
        max: object.number("max"),
        step: object.number("step"),
        integer: object.flag("integer"),
        default_value: object.number("defaultValue"),
    };
    if let (Some(min), Some(max)) = (&field.min, &field.max) {
        if is_below(max, min) {
            object.add_issue("min", format!("Must not be above max, which is {max}."));
        } else if field.is_integer() && float(min).ceil() > float(max) {
            object.add_issue(
                "min",
                format!("No whole number lies between {min} and {max}. Widen the range."),
            );
        }
    }
    let had_answer = field.has_answer();
    if version >= Version::Three {
        field.exclusive_min = object.number("exclusiveMin");
        field.exclusive_max = object.number("exclusiveMax");
        field.multiple_of = object.number("multipleOf");
    }
    for (key, step) in [("step", &field.step), ("multipleOf", &field.multiple_of)] {
        if step.as_ref().is_some_and(|step| float(step) <= 0.0) {
            object.add_issue(key, "Must be above 0.");
        }
    }
    if had_answer && !field.has_answer() {
        object.add_issue("type", "No number is within these bounds. Widen them.");
    }
    check_default(
        object,
        field
            .default_value
            .as_ref()
            .map(|number| field.check_range(number)),
    );
    field
}

pub(super) fn check_counts(
    object: &Object,
    (min_key, min): (&str, Option<u64>),
    (max_key, max): (&str, Option<u64>),
    is_required: bool,
) {
    let Some(max) = max else { return };
    if min > Some(max) {
        object.add_issue(
            min_key,
            format!("Must not be above {max_key}, which is {max}."),
        );
    }
    if is_required && max == 0 {
        object.add_issue(
            max_key,
            "Is 0, so this required field could never be answered.",
        );
    }
}

pub(super) fn check_default(object: &Object, result: Option<Result<(), String>>) {
    if let Some(Err(message)) = result {
        object.add_issue(
            "defaultValue",
            format!("Is not a valid answer to this field. {message}"),
        );
    }
}
