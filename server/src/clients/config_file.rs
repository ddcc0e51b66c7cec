//! Sets one server's keys in an agent's configuration, and leaves every other byte as it was.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table};

use super::agents::{JsonExtras, Setting, Syntax};

const REMOTE_KEYS: [&str; 2] = ["url", "httpUrl"];

/// The list of variables that Codex passes on.
const VARIABLE_LIST: &str = "env_vars";
const NAMES_PER_LINE: usize = 3;

/// The entry at `section.name`.
pub(crate) struct Entry {
    pub section: &'static str,
    pub name: &'static str,
    pub settings: Vec<Setting>,
}

impl Entry {
    /// Returns the new text. An error completes "The file ...".
    pub fn merge(&self, before: &str, syntax: Syntax) -> Result<String, String> {
        let text = before.trim_start_matches('\u{feff}');
        let mark = &before[..before.len() - text.len()];
        let merged = match syntax {
            Syntax::Toml => self.merge_toml(text)?,
            Syntax::Json(extras) if !mark.is_empty() && !extras.byte_order_mark => {
                return Err("starts with a byte-order mark, which this agent cannot read".into());
            }
            Syntax::Json(extras) => self.merge_json(text, extras)?,
        };
        let has_only_crlf =
            text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
        Ok(mark.to_owned()
            + &if has_only_crlf {
                merged.replace("\r\n", "\n").replace('\n', "\r\n")
            } else {
                merged
            })
    }

    fn is_remote(&self) -> String {
        format!(
            "already connects `{}.{}` to an address, which this would break",
            self.section, self.name
        )
    }

    fn in_the_way(&self) -> String {
        format!(
            "has something else where `{}.{}` belongs",
            self.section, self.name
        )
    }

    fn key_in_the_way(&self, key: &str) -> String {
        format!(
            "has something else where `{}.{}.{key}` belongs",
            self.section, self.name
        )
    }

    fn merge_json(&self, text: &str, extras: JsonExtras) -> Result<String, String> {
        // An entry is of no use in a file that its agent cannot read.
        let strictness = ParseOptions {
            allow_comments: extras.comments,
            allow_trailing_commas: extras.trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let unreadable =
            |error: ParseError| format!("is not JSON that this agent can read: {error}");
        // The parser that keeps the layout takes comments whatever it is told, so the plain one judges first.
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &strictness)
            .map_err(unreadable)?;
        let root = CstRootNode::parse(text, &strictness).map_err(unreadable)?;
        let entry = (root.object_value_or_create())
            .and_then(|file| {
                file.object_value_or_create(self.section)?
                    .object_value_or_create(self.name)
            })
            .ok_or_else(|| self.in_the_way())?;
        if REMOTE_KEYS.iter().any(|key| entry.get(key).is_some()) {
            return Err(self.is_remote());
        }
        for (key, value) in &self.settings {
            if let Value::Object(wanted) = value {
                let object = entry
                    .object_value_or_create(key)
                    .ok_or_else(|| self.key_in_the_way(key))?;
                add_missing_keys(&object, wanted);
                continue;
            }
            match entry.get(key) {
                Some(old)
                    if old
                        .to_serde_value()
                        .is_some_and(|old| old == *value || stands(key, old.as_f64(), value)) => {}
                Some(old) => old.set_value(as_json(value)),
                None => drop(entry.append(key, as_json(value))),
            }
        }
        Ok(root.to_string())
    }

    fn merge_toml(&self, text: &str) -> Result<String, String> {
        let mut file: DocumentMut = text
            .parse()
            .map_err(|error| format!("is not valid TOML: {error}"))?;
        let mut unwritten = Table::new();
        unwritten.set_implicit(true);
        let section = file.entry(self.section).or_insert(unwritten.into());
        let empty = if section.is_inline_table() {
            toml_edit::value(toml_edit::InlineTable::new())
        } else {
            toml_edit::table()
        };
        let entry = (section.as_table_like_mut())
            .and_then(|section| {
                section
                    .entry(self.name)
                    .or_insert(empty)
                    .as_table_like_mut()
            })
            .ok_or_else(|| self.in_the_way())?;
        if REMOTE_KEYS.iter().any(|key| entry.contains_key(key)) {
            return Err(self.is_remote());
        }
        for (key, wanted) in &self.settings {
            if *key == VARIABLE_LIST {
                let list = entry
                    .entry(key)
                    .or_insert(toml_edit::value(Array::new()))
                    .as_array_mut();
                add_missing_names(list.ok_or_else(|| self.key_in_the_way(key))?, wanted);
                continue;
            }
            let mut value = as_toml(wanted);
            match entry.get_mut(key).and_then(Item::as_value_mut) {
                Some(old)
                    if stands(
                        key,
                        old.as_float()
                            .or(old.as_integer().map(|whole| whole as f64)),
                        wanted,
                    ) => {}
                Some(old) => {
                    // A comment at the end of the line belongs to the value.
                    *value.decor_mut() = old.decor().clone();
                    *old = value;
                }
                None => drop(entry.insert(key, value.into())),
            }
        }
        Ok(file.to_string())
    }
}

/// Whether the user's own value stays. Only how to start the server is replaced, and a timeout that is too short.
fn stands(key: &str, old_number: Option<f64>, wanted: &Value) -> bool {
    !["type", "command", "args"].contains(&key) && old_number >= wanted.as_f64()
}

fn add_missing_keys(object: &CstObject, wanted: &serde_json::Map<String, Value>) {
    for (key, value) in wanted {
        if object.get(key).is_none() {
            object.append(key, as_json(value));
        }
    }
}

fn add_missing_names(list: &mut Array, wanted: &Value) {
    let mut missing: Vec<&str> = wanted
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect();
    for item in list.iter() {
        // An item is a name, or a table that holds one.
        let name = item
            .as_inline_table()
            .and_then(|table| table.get("name"))
            .unwrap_or(item)
            .as_str();
        missing.retain(|wanted| Some(*wanted) != name);
    }
    for (index, name) in missing.into_iter().enumerate() {
        let space = if index % NAMES_PER_LINE == 0 {
            "\n    "
        } else {
            " "
        };
        list.push_formatted(toml_edit::Value::from(name).decorated(space, ""));
    }
}

// Any other setting is text, a whole number, a flag, or a list of these.

fn as_json(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(as_json).collect()),
        Value::String(text) => text.as_str().into(),
        Value::Bool(flag) => (*flag).into(),
        number => CstInputValue::Number(number.to_string()),
    }
}

fn as_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(as_toml).collect(),
        Value::String(text) => text.into(),
        Value::Bool(flag) => (*flag).into(),
        number => number.as_i64().unwrap_or(i64::MAX).into(),
    }
}
