//! Repairs `{title, context, schema}`, and finds the fields wherever they were put.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::coerce::{Shape, decode, is_same_word};
use super::field::{self, NAME, TYPE};
use super::keep_asking_options;
use super::loose::{Loose, MAX_FIELDS, Names};
use super::options::OPTIONS;
use super::questions::LIST;
use crate::input::questions::as_title;
use crate::limits::Version;
use crate::number;

const SCHEMA: Names = &["schema", "form", "formSchema", "requestedSchema"];
const FIELDS: Names = &["fields", "field", "questions", "inputs", "properties"];
const TITLE: Names = &["title", "question", "header", "heading"];
const CONTEXT: Names = &[
    "context",
    "description",
    "message",
    "prompt",
    "details",
    "body",
];
const VERSION: Names = &["wireVersion", "version"];
const SUBMIT_LABEL: Names = &["submitLabel", "submitText", "buttonLabel"];

/// Whether it has fields, rather than plain questions.
pub(super) fn is_form(input: &Loose) -> bool {
    let is_field =
        |item: &Value| item.get("name").is_some() || item.get("type").is_some_and(needs_a_form);
    let listed = input.peek(LIST).map(|list| {
        list.as_str()
            .and_then(decode)
            .unwrap_or_else(|| list.clone())
    });
    match listed {
        _ if input.has(SCHEMA) => true,
        Some(list) => list
            .as_array()
            .is_some_and(|items| items.iter().any(is_field)),
        None => input.has(FIELDS),
    }
}

fn needs_a_form(kind: &Value) -> bool {
    matches!(
        field::known_type(kind),
        Some("number" | "integer" | "date" | "file")
    )
}

pub(super) fn repair(mut input: Loose) -> Value {
    match take_schema(&mut input).map(|schema| Loose::open(schema, "schema".into(), input.repairs))
    {
        Some(Ok(mut schema)) => {
            for names in [TITLE, CONTEXT] {
                schema.move_to(&mut input, names, "Moved up, beside the schema.");
            }
            for names in [FIELDS, VERSION, SUBMIT_LABEL] {
                input.move_to(&mut schema, names, "Moved into the schema.");
            }
            let schema = repair_schema(schema, &mut input);
            input.output.insert("schema".into(), schema);
        }
        Some(Err(other)) => {
            input.output.insert("schema".into(), other);
        }
        None => {}
    }
    input.keep(TITLE, Shape::Id);
    input.keep(CONTEXT, Shape::Text);
    input.keep_prose("context", &[TITLE, CONTEXT]);
    let first_label = input
        .output
        .get("schema")
        .and_then(|schema| schema["fields"][0]["label"].as_str());
    let source = input.text("context").or(first_label.map(String::from));
    input.fill("title", source.map(|text| as_title(&text)));
    keep_asking_options(&mut input);
    input.finish()
}

fn take_schema(input: &mut Loose) -> Option<Value> {
    let Some(given) = input.take(SCHEMA) else {
        return input.has(FIELDS).then(|| json!({}));
    };
    let schema = input.repairs.decoded("schema", given);
    let has = |names: Names| {
        schema
            .as_object()
            .is_some_and(|entries| has_key(entries.keys(), names))
    };
    if schema.is_array() || (has(TYPE) && !has(FIELDS)) {
        input.note("schema", "Read as the schema's fields.");
        return Some(json!({"fields": schema}));
    }
    Some(schema)
}

fn has_key<'a>(mut keys: impl Iterator<Item = &'a String>, names: Names) -> bool {
    keys.any(|key| names.iter().any(|name| is_same_word(key, name)))
}

fn repair_schema(mut schema: Loose, input: &mut Loose) -> Value {
    schema.keep(VERSION, Shape::Number);
    schema.fill("wireVersion", Some(Version::LATEST as u8));
    let named = schema
        .output
        .get("wireVersion")
        .and_then(|named| number::plain(named.as_number()?).as_u64());
    let version = named.and_then(Version::of).unwrap_or(Version::LATEST);
    schema.keep(SUBMIT_LABEL, Shape::Text);
    if let Some(listed) = take_fields(&mut schema) {
        let fields =
            listed.map_or_else(|other| other, |items| repair_fields(input, items, version));
        schema.output.insert("fields".into(), fields);
    }
    schema.finish()
}

/// The fields may also be keyed by name, as JSON Schema has them.
fn take_fields(schema: &mut Loose) -> Option<Result<Vec<Value>, Value>> {
    let by_name = match schema
        .repairs
        .decoded("schema.fields", schema.take(FIELDS)?)
    {
        Value::Object(entries) if entries.values().all(Value::is_object) => entries,
        other => return Some(schema.repairs.list("schema.fields", other)),
    };
    if by_name.len() > MAX_FIELDS {
        return Some(Err(by_name.into_values().collect()));
    }
    schema.note("fields", "Read each key as a field's name.");
    let required = schema
        .remove(&["required"])
        .map(|(_, names)| names)
        .unwrap_or_default();
    let required: HashSet<&str> = required
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect();
    let named = by_name.into_iter().map(|(name, mut field)| {
        if required.contains(name.as_str()) {
            field["required"] = true.into();
        }
        field["name"] = name.into();
        field
    });
    Some(schema.repairs.list("schema.fields", named.collect()))
}

fn repair_fields(input: &mut Loose, items: Vec<Value>, version: Version) -> Value {
    if items.len() > MAX_FIELDS {
        return items.into();
    }
    let open = |(index, item)| {
        Loose::open_or_wrap(
            item,
            "label",
            format!("schema.fields[{index}]"),
            input.repairs,
        )
    };
    let mut fields: Vec<_> = items.into_iter().enumerate().map(open).collect();
    if let [Ok(only)] = fields.as_mut_slice() {
        input.move_to(only, OPTIONS, "Moved into the one field.");
    }
    let mut taken: Vec<String> = fields
        .iter()
        .flatten()
        .filter_map(|field| field.peek(NAME)?.as_str().map(String::from))
        .collect();
    let repair = |field: Result<_, _>| {
        field.map_or_else(
            |other| other,
            |field| field::repair(field, version, &mut taken),
        )
    };
    fields.into_iter().map(repair).collect()
}
