//! Repairs `{title, context, schema}`, and finds the fields wherever they were put.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::coerce::{Shape, is_same_word};
use super::field::{self, NAME, TYPE};
use super::json_text::decode;
use super::keep_asking_options;
use super::limits::MAX_FIELDS;
use super::loose::Loose;
use super::names::Names;
use super::options::OPTIONS;
use super::questions::LIST;
use super::settings::needs_version_three;
use crate::input::questions::as_title;
use crate::limits::Version;
use crate::{json_schema, number};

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
            .and_then(|text| decode(text).ok()?)
            .unwrap_or_else(|| list.clone())
    });
    match listed {
        _ if input.has(SCHEMA) => true,
        Some(list) => list
            .get("item")
            .unwrap_or(&list)
            .as_array()
            .is_some_and(|items| items.iter().any(is_field)),
        None => input.has(FIELDS),
    }
}

fn needs_a_form(kind: &Value) -> bool {
    matches!(
        field::known_type(kind),
        Some("number" | "integer" | "date" | "file" | "datetime" | "time" | "json")
    )
}

pub(super) fn repair(mut input: Loose) -> Value {
    let mut schema = take_schema(&mut input);
    // A JSON Schema is not repaired. The strict reader translates it as it is.
    if let Some(json_schema) = schema.take_if(|schema| is_json_schema(schema, &input)) {
        input.repairs.differs_from_first_release.set(true);
        describe_by_schema(&mut input, &json_schema);
        input.output.insert("schema".into(), json_schema);
    }
    match schema.map(|schema| Loose::open(schema, "schema".into(), input.repairs)) {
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
    let name_in_schema = input.output.get("schema").and_then(name_in_json_schema);
    let source = input.text("context").or(first_label.map(String::from));
    input.fill(
        "title",
        source.or(name_in_schema).map(|text| as_title(&text)),
    );
    keep_asking_options(&mut input);
    input.finish()
}

/// The name of the first property, or of the definition that the whole schema refers to.
fn name_in_json_schema(schema: &Value) -> Option<String> {
    let name = match schema["properties"].as_object() {
        Some(properties) => {
            let (name, property) = properties.iter().next()?;
            property["title"].as_str().unwrap_or(name)
        }
        None => schema["$ref"].as_str()?.rsplit('/').next()?,
    };
    Some(name.into())
}

/// The first release repaired a JSON Schema as if it were a form.
fn is_json_schema(schema: &Value, input: &Loose) -> bool {
    !input.repairs.is_first_release && json_schema::is_json_schema(schema)
}

/// A JSON Schema's own title and description serve where the input has none.
fn describe_by_schema(input: &mut Loose, schema: &Value) {
    for (names, keyword) in [(TITLE, "title"), (CONTEXT, "description")] {
        if !input.has(names) && schema[keyword].is_string() {
            input.put_back(names[0], schema[keyword].clone());
        }
    }
}

fn take_schema(input: &mut Loose) -> Option<Value> {
    let Some(given) = input.take(SCHEMA) else {
        return take_schema_at_top(input);
    };
    let schema = input.repairs.unwrapped("schema", given);
    if is_json_schema(&schema, input) {
        return Some(schema);
    }
    let has = |names: Names| {
        schema
            .as_object()
            .is_some_and(|entries| has_key(entries.keys(), names))
    };
    if schema.is_array() || (has(TYPE) && !has(FIELDS)) {
        input.note("schema", "Read as the schema's fields.");
        input
            .repairs
            .note_move("schema".into(), "schema.fields".into());
        return Some(json!({"fields": schema}));
    }
    Some(schema)
}

/// For input that has fields, or the keywords of a JSON Schema, beside its title.
fn take_schema_at_top(input: &mut Loose) -> Option<Value> {
    const KEYWORDS: Names = &[
        "$schema",
        "$defs",
        "definitions",
        "type",
        "properties",
        "required",
        "additionalProperties",
        "allOf",
        "anyOf",
        "oneOf",
        "if",
        "then",
        "else",
        "dependentRequired",
    ];
    let given = KEYWORDS
        .iter()
        .filter_map(|keyword| Some((*keyword, input.peek(&[keyword])?.clone())));
    let schema = Value::from_iter(given);
    if schema.get("properties").is_none() || !is_json_schema(&schema, input) {
        return input.has(FIELDS).then(|| json!({}));
    }
    for keyword in KEYWORDS {
        input.remove(&[keyword]);
    }
    input.note("", "Read the keywords of a JSON Schema as the schema.");
    input.repairs.note_move(String::new(), "schema".into());
    Some(schema)
}

fn has_key<'a>(mut keys: impl Iterator<Item = &'a String>, names: Names) -> bool {
    keys.any(|key| names.iter().any(|name| is_same_word(key, name)))
}

fn repair_schema(mut schema: Loose, input: &mut Loose) -> Value {
    schema.keep(VERSION, Shape::Number);
    let named = schema.output.get("wireVersion");
    let named = named.and_then(|named| number::plain(named.as_number()?).as_u64());
    let newest = if input.repairs.is_first_release {
        Version::Two
    } else {
        Version::LATEST
    };
    let version = named.and_then(Version::of).unwrap_or(newest);
    schema.keep(SUBMIT_LABEL, Shape::Text);
    if let Some(listed) = take_fields(&mut schema) {
        let fields =
            listed.map_or_else(|other| other, |items| repair_fields(input, items, version));
        schema.output.insert("fields".into(), fields);
    }
    let fields = schema.output.get("fields").and_then(Value::as_array);
    let mut needed = Version::Two;
    if fields.into_iter().flatten().any(needs_version_three) {
        needed = newest;
        input.repairs.differs_from_first_release.set(true);
    }
    schema.fill("wireVersion", Some(needed as u8));
    schema.finish()
}

/// The fields may also be keyed by name.
fn take_fields(schema: &mut Loose) -> Option<Result<Vec<Value>, Value>> {
    let by_name = match schema
        .repairs
        .unwrapped("schema.fields", schema.take(FIELDS)?)
    {
        Value::Object(entries) if entries.values().all(Value::is_object) => entries,
        other => return Some(schema.repairs.list("schema.fields", other)),
    };
    if by_name.len() > MAX_FIELDS {
        return Some(Err(by_name.into_values().collect()));
    }
    schema.note("fields", "Read each key as a field's name.");
    schema
        .repairs
        .note_keyed_list("schema.fields", by_name.keys());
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
