//! Repairs a list of options. Whatever cannot be read stays in the list, so that it is refused
//! rather than lost.

use serde_json::{Value, json};

use super::coerce::{Shape, is_same_word};
use super::json_text::looks_like_json;
use super::limits::MAX_ITEMS;
use super::loose::Loose;
use super::names::Names;
use super::repairs::Repairs;
use crate::limits::Version;

pub(super) const OPTIONS: Names = &[
    "options",
    "choices",
    "enum",
    "oneOf",
    "anyOf",
    "items",
    "values",
    "alternatives",
    "suggestions",
    "followUp",
    "possibleAnswers",
];
pub(super) const MULTISELECT: Names = &[
    "multiSelect",
    "multiple",
    "multi",
    "allowMultiple",
    "selectMultiple",
    "isMultiSelect",
];

const LABEL: Names = &[
    "label", "text", "title", "name", "option", "choice", "answer",
];
const VALUE: Names = &["value", "id", "key", "const"];
const DESCRIPTION: Names = &[
    "description",
    "detail",
    "details",
    "hint",
    "help",
    "helpText",
];

/// Every option that `owner` has under any name. The error is a value that is no list, or far too
/// long a one.
pub(super) fn gather(owner: &mut Loose, own: &str) -> Result<Vec<Value>, Value> {
    let mut items = Vec::new();
    for name in std::iter::once(&own).chain(OPTIONS) {
        let Some((key, value)) = owner.remove(&[name]) else {
            continue;
        };
        owner.note_name(&key, own);
        let path = owner.path_of(own);
        match owner.repairs.unwrapped(&path, value) {
            // JSON Schema keeps a list's options a level down.
            Value::Object(schema)
                if key == "items"
                    && ["type", "enum", "oneOf", "anyOf"]
                        .iter()
                        .any(|key| schema.contains_key(*key)) =>
            {
                let listed = ["enum", "oneOf", "anyOf"]
                    .iter()
                    .find_map(|key| schema.get(*key));
                items.extend(
                    owner
                        .repairs
                        .list(&path, listed.cloned().unwrap_or(json!([])))?,
                );
            }
            Value::String(text) if !looks_like_json(&text) => {
                let listed = split(text, &path, owner.repairs)?;
                items.extend(owner.repairs.list(&path, listed)?);
            }
            Value::Object(labels) if !is_one_option(&labels) => {
                owner
                    .repairs
                    .note(&path, "Read each key as an option's value.");
                owner.repairs.note_keyed_list(&path, labels.keys());
                let options = labels.into_iter().map(|(value, label)| keyed(value, label));
                items.extend(owner.repairs.list(&path, options.collect())?);
            }
            value => items.extend(owner.repairs.list(&path, value)?),
        }
    }
    for number in 1..=MAX_ITEMS {
        let Some((key, item)) =
            owner.remove(&[&format!("option{number}"), &format!("choice{number}")])
        else {
            break;
        };
        owner.note(&key, format!("Added to {own}."));
        items.push(item);
    }
    if items.len() > MAX_ITEMS {
        return Err(items.into());
    }
    if let Some((key, Value::Array(labels))) = owner.remove(&["enumNames"]) {
        owner.note(&key, "Read as the labels of the options.");
        for (item, label) in items.iter_mut().zip(labels) {
            *item = json!({"value": item, "label": label});
        }
    }
    // Several answers to one question are what may be answered. None of them is selected.
    if items.is_empty()
        && owner
            .peek(&["answers"])
            .and_then(Value::as_array)
            .is_some_and(|answers| answers.len() > 1)
    {
        let answers = owner.take(&["options", "answers"]).unwrap_or_default();
        items = owner.repairs.list(&owner.path_of("answers"), answers)?;
    }
    Ok(items)
}

/// The options in one text, or the text itself if it is one option. The error is the text.
fn split(text: String, path: &str, repairs: &Repairs) -> Result<Value, Value> {
    const SEPARATORS: [&str; 7] = ["\n", ";", "|", ",", "\\n", " 2) ", " 2. "];
    let Some(separator) = SEPARATORS
        .into_iter()
        .find(|separator| text.trim().contains(separator))
    else {
        return Ok(text.into());
    };
    let parts = text
        .split(separator)
        .map(str::trim)
        .filter(|part| !part.is_empty());
    let parts: Vec<&str> = parts
        .map(|part| {
            part.strip_prefix("- ")
                .or(part.strip_prefix("* "))
                .unwrap_or(part)
        })
        .take(MAX_ITEMS + 1)
        .collect();
    // One option can be a sentence with commas, or a command with `|` or `;`.
    let are_words = parts.len() > 2
        && parts
            .iter()
            .all(|part| part.chars().all(char::is_alphanumeric));
    let is_list = separator == "\n" || (separator != "," && are_words);
    if !is_list {
        let cause =
            r#"Must be a list, such as ["a", "b"]. This text could be one option or several."#;
        repairs.refuse(path, cause);
    }
    if !is_list || parts.len() > MAX_ITEMS {
        return Err(text.into());
    }
    let part = if separator == "\n" { "line" } else { "word" };
    repairs.note(path, format!("Read each {part} as an option."));
    Ok(parts.into())
}

/// As opposed to labels by value, whose keys can be any words.
fn is_one_option(entries: &serde_json::Map<String, Value>) -> bool {
    let is_known = |key: &str| {
        [LABEL, VALUE, DESCRIPTION]
            .concat()
            .iter()
            .any(|name| is_same_word(key, name))
    };
    entries.contains_key("label")
        || entries.contains_key("value")
        || entries
            .iter()
            .all(|(key, value)| value.is_null() || is_known(key))
}

/// An option may well be a piece of JSON to choose. Only one with a label is an option that was
/// encoded.
pub(super) fn is_plain_text(item: &Value) -> bool {
    item.as_str()
        .is_some_and(|text| !text.contains("\"label\"") && !text.contains("'label':"))
}

fn keyed(value: String, mut option: Value) -> Value {
    let Some(entries) = option.as_object_mut() else {
        return json!({"value": value, "label": option});
    };
    entries.entry("value").or_insert(value.into());
    option
}

/// `path` is the list's. Its options mostly share their faults, so they share their repairs too.
pub(super) fn repair(item: Value, path: &str, version: Version, repairs: &Repairs) -> Value {
    let path = format!("{path}[*]");
    let mut option = match item {
        text if is_plain_text(&text) => Loose::wrap(text, "label", path, repairs),
        item => match Loose::open_or_wrap(item, "label", path, repairs) {
            Ok(option) => option,
            Err(other) => return other,
        },
    };
    // With a label beside it, a name is what it is in a field: the key.
    let value = if option.has(&["label"]) {
        &["value", "id", "key", "name"]
    } else {
        VALUE
    };
    option.keep(value, Shape::Text);
    option.keep(LABEL, Shape::Text);
    option.keep(DESCRIPTION, Shape::Text);
    option.keep_prose("description", &[LABEL, DESCRIPTION]);
    keep_if_version_two(&mut option, &["preview", "markdown"], Shape::Text, version);
    keep_if_version_two(
        &mut option,
        &["recommended", "isRecommended"],
        Shape::Flag,
        version,
    );
    for (missing, source) in [
        ("label", "value"),
        ("label", "description"),
        ("value", "label"),
    ] {
        if !option.output.contains_key(missing)
            && let Some(text) = option.output.get(source).cloned()
        {
            option.note(missing, format!("Was missing. Used the {source}."));
            option.output.insert(missing.into(), text);
        }
    }
    option.finish()
}

/// Keeps a key that came with version 2.
pub(super) fn keep_if_version_two(owner: &mut Loose, names: Names, shape: Shape, version: Version) {
    if version >= Version::Two {
        owner.keep(names, shape);
    } else if let Some((key, _)) = owner.remove(names) {
        owner.note(&key, "Ignored, since it needs wireVersion 2.");
    }
}

pub(super) fn yes_and_no() -> Vec<Value> {
    vec![
        json!({"value": "yes", "label": "Yes"}),
        json!({"value": "no", "label": "No"}),
    ]
}
