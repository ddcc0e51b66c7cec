//! Repairs a list of options. Whatever cannot be read stays in the list, so that it is refused rather than lost.

use serde_json::{Value, json};

use super::coerce::{Shape, is_same_word};
use super::loose::{Loose, Names, Repairs};
use crate::limits::Version;

pub(super) const OPTIONS: Names =
    &["options", "choices", "enum", "items", "values", "alternatives", "suggestions"];
pub(super) const TAKES_MANY: Names =
    &["multiSelect", "multiple", "multi", "allowMultiple", "selectMultiple", "isMultiSelect"];

const LABEL: Names = &["label", "text", "title", "name", "option", "choice", "answer"];
const VALUE: Names = &["value", "id", "key", "const"];
const DESCRIPTION: Names = &["description", "detail", "details", "hint", "help", "helpText"];

/// Every option that `owner` has under any name. The error is a value that is no list.
pub(super) fn gather(owner: &mut Loose, own: &str) -> Result<Vec<Value>, Value> {
    let mut items = Vec::new();
    for name in std::iter::once(&own).chain(OPTIONS) {
        let Some((key, value)) = owner.remove(&[name]) else { continue };
        if key != own {
            owner.note(&key, format!("Read as {own}."));
        }
        let path = owner.path_of(&key);
        match owner.repairs.decoded(&path, value) {
            // JSON Schema keeps a list's options in `items.enum`.
            Value::Object(mut schema) if key == "items" && schema.contains_key("type") => {
                items.extend(owner.repairs.list(&path, schema.remove("enum").unwrap_or(json!([])))?);
            }
            Value::Object(labels) if !labels.keys().any(|key| is_option_key(key)) => {
                owner.repairs.note(&path, "Read each key as an option's value.");
                let options = labels.into_iter().map(|(value, label)| keyed(value, label));
                items.extend(owner.repairs.list(&path, options.collect())?);
            }
            value => items.extend(owner.repairs.list(&path, value)?),
        }
    }
    Ok(items)
}

fn is_option_key(key: &str) -> bool {
    LABEL.iter().chain(VALUE).any(|name| is_same_word(key, name))
}

fn keyed(value: String, mut option: Value) -> Value {
    let Some(entries) = option.as_object_mut() else { return json!({"value": value, "label": option}) };
    entries.entry("value").or_insert(value.into());
    option
}

/// `path` is the list's. Its options mostly share their faults, so they share their repairs too.
pub(super) fn repair(item: Value, path: &str, version: Version, repairs: &Repairs) -> Value {
    let mut option = match Loose::open_or_wrap(item, "label", format!("{path}[*]"), repairs) {
        Ok(option) => option,
        Err(other) => return other,
    };
    // With a label beside it, a name is what it is in a field: the key.
    let value = if option.has(&["label"]) { &["value", "id", "key", "name"] } else { VALUE };
    option.keep(value, Shape::Text);
    option.keep(LABEL, Shape::Text);
    option.keep(DESCRIPTION, Shape::Text);
    keep_newer(&mut option, &["preview", "markdown"], Shape::Text, version);
    keep_newer(&mut option, &["recommended", "isRecommended"], Shape::Flag, version);
    for (missing, source) in [("label", "value"), ("label", "description"), ("value", "label")] {
        if let Some(text) = option.tidy.get(source).filter(|_| !option.tidy.contains_key(missing)).cloned() {
            option.note(missing, format!("Was missing. Used the {source}."));
            option.tidy.insert(missing.into(), text);
        }
    }
    option.finish()
}

/// Keeps a key that came with version 2.
pub(super) fn keep_newer(owner: &mut Loose, names: Names, shape: Shape, version: Version) {
    if version >= Version::Two {
        owner.keep(names, shape);
    } else if let Some((key, _)) = owner.remove(names) {
        owner.note(&key, "Ignored, since it needs wireVersion 2.");
    }
}

pub(super) fn yes_and_no() -> Vec<Value> {
    vec![json!({"value": "yes", "label": "Yes"}), json!({"value": "no", "label": "No"})]
}
