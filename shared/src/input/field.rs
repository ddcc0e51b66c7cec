//! Reads one field of a form, and refuses settings that contradict each other.

use std::collections::HashSet;

use serde_json::Value;

use super::field_settings::{
    check_counts, check_default, read_date, read_format, read_json, read_list, read_number,
    read_pattern, read_text, read_texts, read_time,
};
use super::object::Object;
use crate::form::bounds::check_listed;
use crate::form::formats::{is_datetime, is_time};
use crate::limits::Version;
use crate::{
    CheckboxField, Choice, ChoiceField, Field, FieldKind, FileField, Group, Limits,
    MultiselectField, TextField,
};

fn types(version: Version) -> &'static str {
    match version {
        Version::One => "text, textarea, select, radio, multiselect, checkbox or number",
        Version::Two => {
            "text, textarea, select, radio, multiselect, checkbox, number, date or file"
        }
        Version::Three => {
            "text, textarea, select, radio, multiselect, checkbox, number, date, file, datetime, time, list or json"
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
    let group = read_group(&mut object, version);
    let is_required = required == Some(true);
    let kind = match kind? {
        "text" => {
            let pattern = read_pattern(&mut object, limits);
            Some(FieldKind::Text(TextField {
                pattern,
                format: read_format(&mut object, version),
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
        "number" => Some(FieldKind::Number(read_number(&mut object, version))),
        "date" if version >= Version::Two => Some(FieldKind::Date(read_date(&mut object))),
        "file" if version >= Version::Two => Some(FieldKind::File(FileField {})),
        "datetime" if version >= Version::Three => {
            let expected = "a date and time such as 2026-01-31T09:30:00Z";
            Some(FieldKind::Datetime(read_time(
                &mut object,
                expected,
                is_datetime,
            )))
        }
        "time" if version >= Version::Three => {
            let expected = "a time of day such as 09:30:00";
            Some(FieldKind::Time(read_time(&mut object, expected, is_time)))
        }
        "list" if version >= Version::Three => {
            Some(FieldKind::List(read_list(&mut object, limits, is_required)))
        }
        "json" if version >= Version::Three => {
            Some(FieldKind::Json(read_json(&mut object, limits)))
        }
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
        group,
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

fn read_group(object: &mut Object, version: Version) -> Option<Group> {
    if version < Version::Three {
        return None;
    }
    let limits = version.limits();
    let mut group = Object::open(
        object.value("group")?,
        object.path_of("group"),
        object.issues,
    )?;
    let label = group
        .require("label", "the heading")
        .text("label", limits.label);
    let help_text = group.text("helpText", limits.help);
    group.close();
    Some(Group {
        label: label?,
        help_text,
    })
}

/// Whether a form that is written by hand may give a field this name.
pub(crate) fn is_plain_name(name: &str) -> bool {
    is_well_formed_name(name)
        && name.len() <= Version::LATEST.limits().name
        && !RESERVED_NAMES.contains(&name)
}

pub(crate) fn is_well_formed_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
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
    let default_value = object.typed("defaultValue", "a list of option values", read_texts);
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
        Version::Two | Version::Three => (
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
