//! Sets one server's keys in a product's configuration, and leaves every other byte as it was.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::{Map, Value, json};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, TomlError};

use super::setup::{JsonExtras, Setting, Setup, Syntax};

/// An entry with one of these keys connects to an address, and starts no command.
const REMOTE_KEYS: [&str; 2] = ["url", "httpUrl"];

/// The keys that say how to start the server. They always replace the user's values.
const COMMAND_KEYS: [&str; 3] = ["type", "command", "args"];

/// Codex's list of variables to pass on. The user's own names stay in it.
const VARIABLE_LIST: &str = "env_vars";
const NAMES_PER_LINE: usize = 3;

/// Why a file cannot take the entry. Each message completes a sentence that starts with its name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum MergeError {
    #[error("is not UTF-8")]
    NotUtf8,
    #[error("starts with a byte-order mark, which this agent cannot read")]
    ByteOrderMark,
    #[error("is not JSON that this agent can read: {0}")]
    Json(#[from] ParseError),
    #[error("is not valid TOML: {0}")]
    Toml(#[from] TomlError),
    #[error("already connects `{path}` to an address, which this would break")]
    RemoteEntry { path: String },
    #[error("has something else where `{path}` belongs")]
    WrongType { path: String },
}

/// The entry at `section.name`.
pub(crate) struct Entry {
    pub section: &'static str,
    pub name: &'static str,
    pub settings: Vec<Setting>,
}

impl Entry {
    /// This program's entry in a product's file, with no settings yet.
    pub fn of(setup: &Setup) -> Self {
        Self {
            section: setup.section,
            name: "ask-user",
            settings: Vec::new(),
        }
    }

    /// Returns the file's text with this entry in it.
    pub fn merge(&self, file: &[u8], syntax: Syntax) -> Result<String, MergeError> {
        edit_text(file, syntax, |text| match syntax {
            Syntax::Toml => self.merge_toml(text),
            Syntax::Json(extras) => self.merge_json(text, extras),
        })
    }

    fn merge_json(&self, text: &str, extras: JsonExtras) -> Result<String, MergeError> {
        let root = parse_json(text, extras)?;
        if let Some(merged) = self.add_to_one_line_object(text) {
            return Ok(merged);
        }
        let entry = root
            .object_value_or_create()
            .and_then(|file| file.object_value_or_create(self.section))
            .and_then(|section| section.object_value_or_create(self.name))
            .ok_or_else(|| MergeError::WrongType { path: self.path() })?;
        if REMOTE_KEYS.iter().any(|key| entry.get(key).is_some()) {
            return Err(MergeError::RemoteEntry { path: self.path() });
        }
        for (key, wanted) in &self.settings {
            if let Value::Object(wanted) = wanted {
                let object = entry
                    .object_value_or_create(key)
                    .ok_or_else(|| self.wrong_type_at(key))?;
                add_missing_keys(&object, wanted);
            } else {
                set_json_key(&entry, key, wanted);
            }
        }
        Ok(root.to_string())
    }

    /// Adds the entry to an object that is written on one line, which the JSON editor would spread
    /// over several. Returns `None` for any other layout, and if the entry is already there.
    fn add_to_one_line_object(&self, text: &str) -> Option<String> {
        let parsed =
            jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
        let root = parsed.ok()?.value?;
        let file = root.as_object()?;
        let entry = Value::from_iter(self.settings.iter().cloned());
        let (object, key, value) = match file.get(self.section) {
            Some(section) => (section.value.as_object()?, self.name, entry),
            None => (file, self.section, json!({self.name: entry})),
        };
        let spans_lines = text
            .get(object.range.start..object.range.end)?
            .contains('\n');
        if spans_lines || object.get(key).is_some() {
            return None;
        }
        let (start, rest) = text.split_at_checked(object.properties.last()?.range.end)?;
        Some(format!("{start}, {}: {value}{rest}", json!(key)))
    }

    fn merge_toml(&self, text: &str) -> Result<String, MergeError> {
        let mut file: DocumentMut = text.parse()?;
        // An implicit table gets no `[section]` line of its own.
        let mut new_section = Table::new();
        new_section.set_implicit(true);
        let section = file.entry(self.section).or_insert(new_section.into());
        let new_entry = if section.is_inline_table() {
            toml_edit::value(InlineTable::new())
        } else {
            toml_edit::table()
        };
        let entry = section
            .as_table_like_mut()
            .map(|section| section.entry(self.name).or_insert(new_entry))
            .and_then(Item::as_table_like_mut)
            .ok_or_else(|| MergeError::WrongType { path: self.path() })?;
        if REMOTE_KEYS.iter().any(|key| entry.contains_key(key)) {
            return Err(MergeError::RemoteEntry { path: self.path() });
        }
        for (key, wanted) in &self.settings {
            if *key == VARIABLE_LIST {
                let list = entry
                    .entry(key)
                    .or_insert(toml_edit::value(Array::new()))
                    .as_array_mut()
                    .ok_or_else(|| self.wrong_type_at(key))?;
                add_missing_names(list, wanted);
            } else {
                set_toml_key(entry, key, wanted);
            }
        }
        Ok(file.to_string())
    }

    fn path(&self) -> String {
        format!("{}.{}", self.section, self.name)
    }

    fn wrong_type_at(&self, key: &str) -> MergeError {
        let path = format!("{}.{key}", self.path());
        MergeError::WrongType { path }
    }
}

/// Runs `edit` on a file's text, and keeps the file's byte-order mark and its kind of line break.
pub(super) fn edit_text(
    file: &[u8],
    syntax: Syntax,
    edit: impl FnOnce(&str) -> Result<String, MergeError>,
) -> Result<String, MergeError> {
    let file = str::from_utf8(file).map_err(|_| MergeError::NotUtf8)?;
    let text = file.trim_start_matches('\u{feff}');
    let byte_order_mark = &file[..file.len() - text.len()];
    if let Syntax::Json(extras) = syntax
        && !byte_order_mark.is_empty()
        && !extras.byte_order_mark
    {
        return Err(MergeError::ByteOrderMark);
    }
    let mut edited = edit(text)?;
    if uses_only_crlf(text) {
        edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Ok(format!("{byte_order_mark}{edited}"))
}

fn uses_only_crlf(text: &str) -> bool {
    let line_breaks = text.matches('\n').count();
    line_breaks > 0 && line_breaks == text.matches("\r\n").count()
}

/// Parses as strictly as the product does, since an entry is of no use in a file that it refuses.
pub(super) fn parse_json(text: &str, extras: JsonExtras) -> Result<CstRootNode, ParseError> {
    let options = ParseOptions {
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
    // The parser that keeps the layout always accepts comments, so the plain parser checks first.
    jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?;
    CstRootNode::parse(text, &options)
}

fn set_json_key(entry: &CstObject, key: &str, wanted: &Value) {
    let Some(property) = entry.get(key) else {
        entry.append(key, as_json(wanted));
        return;
    };
    let is_kept = property
        .to_serde_value()
        .is_some_and(|old| old == *wanted || keeps_users_value(key, old.as_f64(), wanted));
    if !is_kept {
        property.set_value(as_json(wanted));
    }
}

fn set_toml_key(entry: &mut dyn TableLike, key: &str, wanted: &Value) {
    let mut value = as_toml(wanted);
    let Some(old) = entry.get_mut(key).and_then(Item::as_value_mut) else {
        entry.insert(key, value.into());
        return;
    };
    let old_number = old
        .as_float()
        .or(old.as_integer().map(|whole| whole as f64));
    if !keeps_users_value(key, old_number, wanted) {
        // This keeps a comment at the end of the line.
        *value.decor_mut() = old.decor().clone();
        *old = value;
    }
}

/// Only the command is replaced, and a number (always a timeout) that is too small.
fn keeps_users_value(key: &str, old_number: Option<f64>, wanted: &Value) -> bool {
    if COMMAND_KEYS.contains(&key) {
        return false;
    }
    match wanted.as_f64() {
        Some(minimum) => old_number.is_some_and(|old| old >= minimum),
        None => true,
    }
}

fn add_missing_keys(object: &CstObject, wanted: &Map<String, Value>) {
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

// In TOML, any other setting is text, a whole number, a flag, or a list of these.

pub(super) fn as_json(value: &Value) -> CstInputValue {
    match value {
        Value::Object(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| (key.clone(), as_json(value)));
            CstInputValue::Object(entries.collect())
        }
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
