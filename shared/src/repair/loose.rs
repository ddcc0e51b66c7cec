//! Reads one loosely written JSON object key by key, and builds the repaired one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::coerce::{Shape, coerce, is_same_word, unescape_line_breaks};
use super::json_text::looks_like_json;
use super::markup::{self, Leak};
use super::names::Names;
use super::repairs::Repairs;
use crate::input::questions::as_title;
use crate::secret::{SECRET_ADVICE, marks_secret};

/// The keys whose text is sentences for the person.
const PROSE: Names = &[
    "context",
    "message",
    "text",
    "question",
    "helpText",
    "description",
];

/// One object that is being repaired. Its keys move from `unread` to `output`.
pub(super) struct Loose<'a> {
    unread: BTreeMap<String, Value>,
    /// The keys that were read from markup in another key's text.
    leaked: BTreeSet<String>,
    pub output: Map<String, Value>,
    path: String,
    pub repairs: &'a Repairs,
}

impl<'a> Loose<'a> {
    /// The error is the value, if it is no object.
    pub fn open(value: Value, path: String, repairs: &'a Repairs) -> Result<Self, Value> {
        let mut loose = Self {
            unread: BTreeMap::new(),
            leaked: BTreeSet::new(),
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
            if other.is_array() || other.as_str().is_some_and(looks_like_json) {
                return Err(other);
            }
            Ok(Self::wrap(other, key, path, repairs))
        })
    }

    pub fn wrap(text: Value, key: &str, path: String, repairs: &'a Repairs) -> Self {
        repairs.note(&path, format!("Read the plain text as its {key}."));
        Self {
            unread: BTreeMap::from_iter([(key.into(), text)]),
            leaked: BTreeSet::new(),
            output: Map::new(),
            path,
            repairs,
        }
    }

    fn absorb(&mut self, entries: Map<String, Value>) {
        for (key, value) in entries {
            let key = self.without_markup(key);
            let value = self.without_leak(&key, value);
            if value.is_null() {
                self.note(&key, "Read null as left out.");
                continue;
            }
            if self.leaked.contains(&key) {
                self.refuse_twice_given(&key);
            }
            if self.unread.contains_key(&key) {
                self.note(&key, "Was given twice. Kept the outer one.");
                continue;
            }
            self.unread.insert(key, value);
        }
    }

    /// Reads a key such as `parameter name="title"` as the name in it.
    fn without_markup(&self, key: String) -> String {
        let Some(name) = markup::parameter_name(&key) else {
            return key;
        };
        self.note(&key, format!("Read as {name}."));
        self.repairs
            .note_move(self.path_of(&key), self.path_of(name));
        name.into()
    }

    /// Cuts off the rest of a tool call that has ended up in a text, and reads the parameters in it.
    fn without_leak(&mut self, key: &str, value: Value) -> Value {
        let Some(leak) = value.as_str().and_then(|text| Leak::find(key, text)) else {
            return value;
        };
        let is_verbatim = self.repairs.is_verbatim(key);
        if is_verbatim && !leak.is_certain {
            return value;
        }
        if is_verbatim || leak.has_second_call {
            self.repairs.refuse(&self.path_of(key), leak.cause());
            return value;
        }
        self.note(key, "Ended in the markup of a tool call. Cut that off.");
        for (name, text) in leak.parameters {
            self.note(name, format!("Read it from the markup in {key}."));
            self.repairs
                .note_move(self.path_of(key), self.path_of(name));
            if self.unread.insert(name.into(), text.into()).is_some() {
                self.refuse_twice_given(name);
            }
            self.leaked.insert(name.into());
        }
        leak.text.into()
    }

    fn refuse_twice_given(&self, key: &str) {
        let message = "Is given twice: as a key, and in <parameter> markup inside another value. Send it once, as a key.";
        self.repairs.refuse(&self.path_of(key), message);
    }

    /// Has a field refused if it is marked as a secret. Ignoring the mark would show it in the open.
    pub fn refuse_secret(&self) {
        if self
            .unread
            .iter()
            .any(|(key, value)| marks_secret(key, value))
        {
            self.repairs.refuse(&self.path, SECRET_ADVICE);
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
        self.note_name(&key, own);
        Some(value)
    }

    /// Notes that what was given as `key` is read as `own`, if those differ.
    pub fn note_name(&self, key: &str, own: &str) {
        if key != own {
            self.note(key, format!("Read as {own}."));
            self.repairs.note_move(self.path_of(key), self.path_of(own));
        }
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
        let mut value = self.coerced(own, value, shape);
        if PROSE.contains(own)
            && let Some(lines) = value.as_str().and_then(unescape_line_breaks)
        {
            self.note(own, "Read each \\n as a line break.");
            value = lines.into();
        }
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
        // With nothing beside it, it must hold the input, so a fault in its JSON is the real cause.
        let value = if self.unread.is_empty() {
            self.repairs.decoded(&self.path_of(&key), value)
        } else {
            self.repairs.decode(&value).unwrap_or(value)
        };
        match value {
            Value::Object(entries) => {
                self.note(&key, "Moved what it holds up a level.");
                if self.unread.is_empty() {
                    self.repairs
                        .note_move(self.path_of(&key), self.path.clone());
                } else {
                    for inner in entries
                        .keys()
                        .filter(|inner| !self.unread.contains_key(*inner))
                    {
                        self.repairs.note_move(
                            self.path_of(&format!("{key}.{inner}")),
                            self.path_of(inner),
                        );
                    }
                }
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
            self.repairs.note_move(self.path_of(&key), to.path_of(&key));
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
