//! Reads one JSON object key by key and notes each issue, where serde would stop at the first.

use std::cell::RefCell;
use std::fmt::Display;
use std::str::FromStr;

use serde_json::{Map, Number, Value};

use crate::limits::MAX_UNKNOWN_KEYS;
use crate::{Issue, number, text_length};

/// The issues found so far in one input.
#[derive(Default)]
pub(super) struct Issues(RefCell<Vec<Issue>>);

impl Issues {
    pub fn add(&self, path: impl Into<String>, message: impl Into<String>) {
        self.0.borrow_mut().push(Issue::new(path, message));
    }

    /// What was read, if nothing was wrong. A reader that returns `None` has noted why.
    pub fn into_result<T>(self, read: Option<T>) -> Result<T, Vec<Issue>> {
        let issues = self.0.into_inner();
        match read {
            Some(value) if issues.is_empty() => Ok(value),
            _ => Err(issues),
        }
    }
}

/// Each getter returns `None` for a key that is absent or faulty.
pub(super) struct Object<'a> {
    entries: &'a Map<String, Value>,
    path: String,
    known: Vec<&'static str>,
    pub issues: &'a Issues,
}

impl<'a> Object<'a> {
    pub fn open(value: &'a Value, path: String, issues: &'a Issues) -> Option<Self> {
        let Some(entries) = value.as_object() else {
            issues.add(path, format!("Must be an object, not {}.", describe(value)));
            return None;
        };
        Some(Self {
            entries,
            path,
            known: Vec::new(),
            issues,
        })
    }

    pub fn path_of(&self, key: &str) -> String {
        if self.path.is_empty() {
            key.into()
        } else {
            format!("{}.{key}", self.path)
        }
    }

    pub fn add_issue(&self, key: &str, message: impl Into<String>) {
        self.issues.add(self.path_of(key), message);
    }

    /// Notes an issue if the key is absent. `hint` says what belongs there.
    pub fn require(&mut self, key: &str, hint: &str) -> &mut Self {
        if !self.entries.contains_key(key) {
            self.add_issue(key, format!("Missing. Give {hint}."));
        }
        self
    }

    pub fn value(&mut self, key: &'static str) -> Option<&'a Value> {
        self.known.push(key);
        self.entries.get(key)
    }

    pub fn typed<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Option<T> {
        let value = self.value(key)?;
        let converted = convert(value);
        if converted.is_none() {
            self.add_issue(key, format!("Must be {expected}, not {}.", describe(value)));
        }
        converted
    }

    pub fn text(&mut self, key: &'static str, limit: usize) -> Option<String> {
        let text = self.typed(key, "a string", Value::as_str)?;
        check_text_length(text, limit)
            .map_err(|message| self.add_issue(key, message))
            .ok()
    }

    pub fn id<T: FromStr<Err: Display>>(&mut self, key: &'static str) -> Option<T> {
        let parsed = self.typed(key, "a string", Value::as_str)?.parse();
        parsed
            .map_err(|error| self.add_issue(key, format!("Not usable: {error}.")))
            .ok()
    }

    pub fn flag(&mut self, key: &'static str) -> Option<bool> {
        self.typed(key, "true or false", Value::as_bool)
    }

    pub fn number(&mut self, key: &'static str) -> Option<Number> {
        self.typed(key, "a number", |value| {
            value.as_number().map(number::plain)
        })
    }

    pub fn count(&mut self, key: &'static str) -> Option<u64> {
        self.typed(key, "a whole number, 0 or more", |value| {
            number::plain(value.as_number()?).as_u64()
        })
    }

    /// Reads each item of a list of `min` to `max` objects; `None` if any is unreadable.
    pub fn objects<T>(
        &mut self,
        key: &'static str,
        counts: (usize, usize),
        mut read: impl FnMut(Object<'a>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let issues = self.issues;
        self.items(key, counts, |item, path| {
            read(Object::open(item, path, issues)?)
        })
    }

    /// The same for items of any type. `read` also gets the item's path.
    pub fn items<T>(
        &mut self,
        key: &'static str,
        (min, max): (usize, usize),
        mut read: impl FnMut(&'a Value, String) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items = self.typed(key, "a list", Value::as_array)?;
        if !(min..=max).contains(&items.len()) {
            self.add_issue(
                key,
                format!("Must have {min} to {max} items, but has {}.", items.len()),
            );
        }
        // Far past the limit, more issues would only make the refusal as huge as the input.
        if items.len() > max * 2 {
            return None;
        }
        let path = self.path_of(key);
        // Collected in two steps, so that every item is read and reports its own issues.
        let read_items: Vec<Option<T>> = items
            .iter()
            .enumerate()
            .map(|(index, item)| read(item, format!("{path}[{index}]")))
            .collect();
        read_items.into_iter().collect()
    }

    /// Notes every key that no getter asked for.
    pub fn close(self) {
        let unknown = self
            .entries
            .keys()
            .filter(|key| !self.known.contains(&key.as_str()));
        for key in unknown.take(MAX_UNKNOWN_KEYS) {
            self.add_issue(
                key,
                format!("Unknown key. The keys here are {}.", self.known.join(", ")),
            );
        }
    }
}

pub(crate) fn check_text_length(text: &str, limit: usize) -> Result<String, String> {
    match text_length(text) {
        length if length > limit => Err(format!(
            "Is {length} characters long; the limit is {limit}. Shorten it."
        )),
        _ => Ok(text.into()),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::String(text) if text.len() <= 40 => format!("the string {value}"),
        Value::String(_) => "a string".into(),
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
