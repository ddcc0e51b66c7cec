//! Reads one loosely written JSON object key by key, and builds the repaired one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::coerce::{Shape, coerce, decode, is_broken_json, is_same_word};
use crate::input::questions::as_title;
use crate::{ASK_USER_SCHEMA_LIMITS_V2, Issue, MAX_JSON_VALUES};

/// More would only crowd the answer out of the model's view.
const MAX_LISTED_REPAIRS: usize = 50;

/// A longer list is refused whatever is repaired in it, so no time goes into that.
pub(super) const MAX_ITEMS: usize = 2 * ASK_USER_SCHEMA_LIMITS_V2.options;

/// The same for a list of fields or questions.
pub(super) const MAX_FIELDS: usize = 2 * ASK_USER_SCHEMA_LIMITS_V2.fields;

/// A key's own name, then the other names that it goes by, the likeliest first.
pub(super) type Names = &'static [&'static str];

/// The changes made so far to one input.
#[derive(Default)]
pub(super) struct Repairs {
    listed: RefCell<Vec<String>>,
    /// The number of changes that there was no room to list.
    unlisted: Cell<usize>,
    /// The number of values that have been read out of strings. The limit on a request does not see
    /// those.
    decoded_values: Cell<usize>,
}

impl Repairs {
    pub fn note(&self, path: &str, change: impl Into<String>) {
        let mut listed = self.listed.borrow_mut();
        let repair = Issue::new(path, change).to_string();
        if listed.contains(&repair) {
            return;
        }
        if listed.len() < MAX_LISTED_REPAIRS {
            listed.push(repair);
        } else {
            self.unlisted.set(self.unlisted.get() + 1);
        }
    }

    pub fn into_list(self) -> Vec<String> {
        let mut listed = self.listed.into_inner();
        let unlisted = self.unlisted.get();
        if unlisted > 0 {
            listed.push(format!("And {unlisted} more."));
        }
        listed
    }

    /// If so, some strings were left unread, and the input must be refused.
    pub fn has_too_many_values(&self) -> bool {
        self.decoded_values.get() > MAX_JSON_VALUES
    }

    /// The object or list that a string holds, for as long as the input is within its limit.
    fn decode(&self, value: &Value) -> Option<Value> {
        if self.has_too_many_values() {
            return None;
        }
        let decoded = decode(value.as_str()?)?;
        self.decoded_values
            .set(self.decoded_values.get() + count_values(&decoded));
        Some(decoded)
    }

    /// For a place where an object or a list belongs.
    pub fn decoded(&self, path: &str, value: Value) -> Value {
        let Some(decoded) = self.decode(&value) else {
            return value;
        };
        self.note(path, "Read the string as JSON.");
        decoded
    }

    /// For a place where a list belongs. The error is the value, if it is no list in any reading.
    pub fn list(&self, path: &str, value: Value) -> Result<Vec<Value>, Value> {
        let mut items = match self.decoded(path, value) {
            Value::Array(items) => items,
            Value::String(text) if is_broken_json(&text) => return Err(text.into()),
            Value::String(text) if text.trim().is_empty() => {
                self.note(path, "Read the empty string as an empty list.");
                Vec::new()
            }
            lone => {
                self.note(path, "Put the lone item in a list.");
                vec![lone]
            }
        };
        if items.len() > MAX_ITEMS {
            return Err(items.into());
        }
        if items.iter().any(Value::is_null) {
            self.note(path, "Left out the items that are null.");
            items.retain(|item| !item.is_null());
        }
        Ok(items)
    }
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(count_values).sum::<usize>(),
        Value::Object(entries) => 1 + entries.values().map(count_values).sum::<usize>(),
        _ => 1,
    }
}

/// One object that is being repaired. Its keys move from `unread` to `output`.
pub(super) struct Loose<'a> {
    unread: BTreeMap<String, Value>,
    pub output: Map<String, Value>,
    path: String,
    pub repairs: &'a Repairs,
}

impl<'a> Loose<'a> {
    /// The error is the value, if it is no object.
    pub fn open(value: Value, path: String, repairs: &'a Repairs) -> Result<Self, Value> {
        let mut loose = Self {
            unread: BTreeMap::new(),
            output: Map::new(),
            path,
            repairs,
        };
        match repairs.decoded(&loose.path, value) {
            Value::Object(entries) => loose.absorb(entries),
            other => return Err(other),
        }
        Ok(loose)
    }

    /// Like `open`, but takes plain text as an object with only `key`.
    pub fn open_or_wrap(
        value: Value,
        key: &str,
        path: String,
        repairs: &'a Repairs,
    ) -> Result<Self, Value> {
        Self::open(value, path.clone(), repairs).or_else(|other| {
            if other.is_array() || other.as_str().is_some_and(is_broken_json) {
                return Err(other);
            }
            Ok(Self::wrap(other, key, path, repairs))
        })
    }

    pub fn wrap(text: Value, key: &str, path: String, repairs: &'a Repairs) -> Self {
        repairs.note(&path, format!("Read the plain text as its {key}."));
        Self {
            unread: BTreeMap::from_iter([(key.into(), text)]),
            output: Map::new(),
            path,
            repairs,
        }
    }

    fn absorb(&mut self, entries: Map<String, Value>) {
        for (key, value) in entries {
            if value.is_null() {
                self.note(&key, "Read null as left out.");
                continue;
            }
            if self.unread.contains_key(&key) {
                self.note(&key, "Was given twice. Kept the outer one.");
                continue;
            }
            self.unread.insert(key, value);
        }
    }

    pub fn path_of(&self, key: &str) -> String {
        [self.path.as_str(), &as_title(key)]
            .join(".")
            .trim_matches('.')
            .into()
    }

    pub fn note(&self, key: &str, change: impl Into<String>) {
        self.repairs.note(&self.path_of(key), change);
    }

    fn find(&self, names: &[&str]) -> Option<&String> {
        names.iter().find_map(|name| {
            let exact = self.unread.get_key_value(*name).map(|(key, _)| key);
            exact.or_else(|| self.unread.keys().find(|key| is_same_word(key, name)))
        })
    }

    pub fn peek(&self, names: &[&str]) -> Option<&Value> {
        self.unread.get(self.find(names)?)
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.find(names).is_some()
    }

    /// Removes a value without noting a repair. The caller notes what becomes of it.
    pub fn remove(&mut self, names: &[&str]) -> Option<(String, Value)> {
        self.unread.remove_entry(&self.find(names)?.clone())
    }

    /// Removes the value that goes by the first of `names` to be present.
    pub fn take(&mut self, names: Names) -> Option<Value> {
        let own = names.first()?;
        let (key, value) = self.remove(names)?;
        if key != *own {
            self.note(&key, format!("Read as {own}."));
        }
        Some(value)
    }

    /// Puts a value among those still to be read.
    pub fn put_back(&mut self, key: &str, value: Value) {
        self.unread.insert(key.into(), value);
    }

    /// Moves a value to the output, under its own name and in its own shape.
    pub fn keep(&mut self, names: Names, shape: Shape) {
        let (Some(own), Some(value)) = (names.first(), self.take(names)) else {
            return;
        };
        if shape != Shape::Text && value.as_str().is_some_and(|text| text.trim().is_empty()) {
            return self.note(own, "Read the empty string as left out.");
        }
        let value = self.coerced(own, value, shape);
        self.output.insert((*own).into(), value);
    }

    /// Adds any text that is left under `names` to the text under `own`. It was written for the
    /// person to read.
    pub fn keep_prose(&mut self, own: &str, names: &[Names]) {
        for name in names.iter().copied().flatten() {
            if !self.peek(&[name]).is_some_and(Value::is_string) {
                continue;
            }
            let Some((key, Value::String(more))) = self.remove(&[name]) else {
                continue;
            };
            self.note(&key, format!("Added to {own}."));
            if !self.output.values().any(|kept| *kept == more) {
                let both = self
                    .text(own)
                    .map_or(more.clone(), |first| format!("{first}\n\n{more}"));
                self.output.insert(own.into(), both.into());
            }
        }
    }

    pub fn coerced(&self, key: &str, value: Value, shape: Shape) -> Value {
        let Some(coerced) = coerce(&value, shape) else {
            return value;
        };
        self.note(
            key,
            format!(
                "Read {} as {}.",
                as_title(&value.to_string()),
                as_title(&coerced.to_string())
            ),
        );
        coerced
    }

    /// Gives a missing key the value that follows from the rest.
    pub fn fill(&mut self, key: &str, value: Option<impl Into<Value>>) {
        if !self.output.contains_key(key)
            && let Some(value) = value.map(Into::into)
        {
            self.note(
                key,
                format!("Was missing. Set it to {}.", as_title(&value.to_string())),
            );
            self.output.insert(key.into(), value);
        }
    }

    /// The text that the output has under `key`, unless it is blank.
    pub fn text(&self, key: &str) -> Option<String> {
        self.output
            .get(key)?
            .as_str()
            .filter(|text| !text.trim().is_empty())
            .map(String::from)
    }

    /// Brings the keys of an object that only wraps them up to this level.
    pub fn lift(&mut self, names: Names) {
        let Some((key, value)) = self.remove(names) else {
            return;
        };
        match self.repairs.decode(&value).unwrap_or(value) {
            Value::Object(entries) => {
                self.note(&key, "Moved what it holds up a level.");
                self.absorb(entries);
            }
            other => self.put_back(&key, other),
        }
    }

    /// Hands over a key that was put at the wrong level, unless `to` has its own.
    pub fn move_to(&mut self, to: &mut Loose, names: Names, change: &str) {
        if !to.has(names)
            && let Some((key, value)) = self.remove(names)
        {
            self.note(&key, change);
            to.put_back(&key, value);
        }
    }

    /// Takes all that is still to be read, for a caller that reads it as something else.
    pub fn take_rest(&mut self) -> Value {
        Value::from_iter(std::mem::take(&mut self.unread))
    }

    /// The output. What was not read is left out, so an `answer` in the input never becomes one.
    pub fn finish(self) -> Value {
        for key in self.unread.keys() {
            self.note(key, "Ignored, since it has no meaning here.");
        }
        self.output.into()
    }
}
