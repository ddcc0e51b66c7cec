//! Reads one field of a form, and refuses settings that contradict each other.

use std::collections::HashSet;

use serde_json::Value;

use super::object::Object;
use crate::form::bounds::{check_listed, is_date};
use crate::limits::Version;
use crate::number::{float, is_below};
use crate::pattern::Pattern;
use crate::{
    CheckboxField, Choice, ChoiceField, DateField, Field, FieldKind, FileField, Limits,
    MultiselectField, NumberField, TextField,
};

fn types(version: Version) -> &'static str {
    match version {
        Version::One => "text, textarea, select, radio, multiselect, checkbox or number",
        Version::Two => {
            "text, textarea, select, radio, multiselect, checkbox, number, date or file"
        }
    }
}

/// A JavaScript client would confuse these keys with an object's own machinery.
pub(crate) const RESERVED_NAMES: [&str; 2] = ["prototype", "constructor"];

/// `names` holds the names of the fields before this one.
pub(super) fn read(mut object: Object, version: Version, names: &mut Vec<String>) -> Option<Field> {
    let limits = version.limits();
    let kind = object
        .require("type", types(version))
        .typed("type", "a string", Value::as_str);
    let name = read_name(&mut object, limits, names);
    let label = object
        .require("label", "the text that the person reads")
        .text("label", limits.label);
    let required = object.flag("required");
    let help_text = object.text("helpText", limits.help);
    let is_required = required == Some(true);
    let kind = match kind? {
        "text" => {
            let pattern = read_pattern(&mut object, limits);
            Some(FieldKind::Text(TextField {
                pattern,
                ..read_text(&mut object, limits, is_required)
            }))
        }
        "textarea" => Some(FieldKind::Textarea(read_text(
            &mut object,
            limits,
            is_required,
        ))),
        "select" => read_choice(&mut object, version).map(FieldKind::Select),
        "radio" => read_choice(&mut object, version).map(FieldKind::Radio),
        "multiselect" => {
            read_multiselect(&mut object, version, is_required).map(FieldKind::Multiselect)
        }
        "checkbox" => Some(FieldKind::Checkbox(CheckboxField {
            default_value: object.flag("defaultValue"),
        })),
        "number" => Some(FieldKind::Number(read_number(&mut object, limits))),
        "date" if version >= Version::Two => Some(FieldKind::Date(read_date(&mut object))),
        "file" if version >= Version::Two => Some(FieldKind::File(FileField {})),
        _ => {
            object.add_issue(
                "type",
                format!("Unknown field type. Use {}.", types(version)),
            );
            return None;
        }
    };
    object.close();
    Some(Field {
        name: name?,
        label: label?,
        required,
        help_text,
        kind: kind?,
    })
}

fn read_name(object: &mut Object, limits: &Limits, names: &mut Vec<String>) -> Option<String> {
    let name = object
        .require("name", "the key for this field's value in the answer")
        .text("name", limits.name)?;
    if !is_well_formed_name(&name) {
        object.add_issue(
            "name",
            "Must start with a letter and hold only ASCII letters, digits, _ and -.",
        );
    } else if RESERVED_NAMES.contains(&name.as_str()) {
        object.add_issue(
            "name",
            format!("\"{name}\" is reserved. Choose another name."),
        );
    } else if names.contains(&name) {
        object.add_issue(
            "name",
            format!("An earlier field is also named \"{name}\". Give each its own name."),
        );
    }
    names.push(name.clone());
    Some(name)
}

pub(crate) fn is_well_formed_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

fn read_pattern(object: &mut Object, limits: &Limits) -> Option<String> {
    let pattern = object.text("pattern", limits.pattern)?;
    if let Err(message) = Pattern::compile(&pattern) {
        object.add_issue("pattern", message);
    }
    Some(pattern)
}

fn read_text(object: &mut Object, limits: &Limits, is_required: bool) -> TextField {
    let field = TextField {
        placeholder: object.text("placeholder", limits.label),
        min_length: object.count("minLength"),
        max_length: object.count("maxLength"),
        pattern: None,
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

fn read_choice(object: &mut Object, version: Version) -> Option<ChoiceField> {
    let options = read_options(object, version, if version == Version::One { 2 } else { 1 });
    let allow_other = read_allow_other(object, version);
    let default_value = object.text("defaultValue", version.limits().label);
    let options = options?;
    check_default(
        object,
        default_value
            .as_deref()
            .map(|value| check_listed(&options, value)),
    );
    Some(ChoiceField {
        options,
        allow_other,
        default_value,
    })
}

fn read_allow_other(object: &mut Object, version: Version) -> Option<bool> {
    if version < Version::Two {
        return None;
    }
    object.flag("allowOther")
}

fn read_multiselect(
    object: &mut Object,
    version: Version,
    is_required: bool,
) -> Option<MultiselectField> {
    let options = read_options(object, version, 1);
    let allow_other = read_allow_other(object, version);
    let min_selections = object.count("minSelections");
    let max_selections = object.count("maxSelections");
    let default_value = object.typed("defaultValue", "a list of option values", |value| {
        value
            .as_array()?
            .iter()
            .map(|item| item.as_str().map(String::from))
            .collect::<Option<Vec<_>>>()
    });
    check_counts(
        object,
        ("minSelections", min_selections),
        ("maxSelections", max_selections),
        is_required,
    );
    let field = MultiselectField {
        options: options?,
        allow_other,
        min_selections,
        max_selections,
        default_value,
    };
    let option_count = field.options.len() as u64 + u64::from(allow_other == Some(true));
    if min_selections > Some(option_count) {
        object.add_issue(
            "minSelections",
            format!("Must be at most {option_count}, the number of options."),
        );
    }
    let default = field
        .default_value
        .as_deref()
        .filter(|values| !values.is_empty());
    check_default(
        object,
        default.map(|values| field.check_selection(values, None)),
    );
    Some(field)
}

fn read_options(object: &mut Object, version: Version, min_options: usize) -> Option<Vec<Choice>> {
    let mut values = HashSet::new();
    object
        .require("options", "a list of {value, label}")
        .objects(
            "options",
            (min_options, version.limits().options),
            |option| read_option(option, version, &mut values),
        )
}

/// `values` holds the values of the options before this one.
pub(super) fn read_option(
    mut option: Object,
    version: Version,
    values: &mut HashSet<String>,
) -> Option<Choice> {
    let limits = version.limits();
    let value = option
        .require("value", "the text that the agent receives")
        .text("value", limits.label);
    if let Some(Err(message)) = value.as_deref().map(|value| claim_value(value, values)) {
        option.add_issue("value", message);
    }
    let label = option
        .require("label", "the text that the person reads")
        .text("label", limits.label);
    let description = option.text("description", limits.help);
    let (preview, recommended) = match version {
        Version::One => (None, None),
        Version::Two => (
            option.text("preview", limits.text),
            option.flag("recommended"),
        ),
    };
    option.close();
    Some(Choice {
        value: value?,
        label: label?,
        description,
        preview,
        recommended,
    })
}

pub(super) fn claim_value(value: &str, taken: &mut HashSet<String>) -> Result<(), String> {
    if value.is_empty() {
        return Err("Is empty, which would mean unanswered.".into());
    }
    if !taken.insert(value.into()) {
        return Err(format!(
            "An earlier option also has \"{value}\". Give each its own value."
        ));
    }
    Ok(())
}

fn read_date(object: &mut Object) -> DateField {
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

fn read_number(object: &mut Object, limits: &Limits) -> NumberField {
    let field = NumberField {
        placeholder: object.text("placeholder", limits.label),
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
    if field.step.as_ref().is_some_and(|step| float(step) <= 0.0) {
        object.add_issue("step", "Must be above 0.");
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

fn check_counts(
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

fn check_default(object: &Object, result: Option<Result<(), String>>) {
    if let Some(Err(message)) = result {
        object.add_issue(
            "defaultValue",
            format!("Is not a valid answer to this field. {message}"),
        );
    }
}
