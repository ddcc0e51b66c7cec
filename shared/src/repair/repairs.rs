//! What has been changed in one input, and the repairs that apply wherever a list or an object
//! belongs.

use std::cell::{Cell, RefCell};

use serde_json::{Value, json};

use super::coerce::is_same_word;
use super::json_text::{self, looks_like_json};
use super::limits::MAX_ITEMS;
use super::markup::{self, Leak};
use super::names::Names;
use super::paths::{self, Move};
use crate::{Issue, MAX_JSON_VALUES};

/// More would only crowd the answer out of the model's view.
const MAX_LISTED: usize = 50;

/// Far more than a form within the limits needs. Each is looked at for each issue.
const MAX_MOVES: usize = 1_000;

/// Nobody would read more issues than this.
const MAX_ISSUES: usize = 500;

/// A host that turns XML into JSON puts a list's items under one of these.
const ITEM_KEYS: Names = &["item", "items", "element", "li"];

#[derive(Default)]
pub(super) struct Repairs {
    /// The keys whose text must reach the person exactly as it was sent.
    verbatim: &'static [Names],
    /// Whether to read as the first release did: with sorted keys, and as version 2 at most.
    pub is_first_release: bool,
    /// Whether that would give another form.
    pub differs_from_first_release: Cell<bool>,
    listed: RefCell<Vec<String>>,
    /// The number of changes that there was no room to list.
    unlisted: Cell<usize>,
    faults: RefCell<Vec<Issue>>,
    moves: RefCell<Vec<Move>>,
    /// The number of values that have been read out of strings. The limit on a request does not see
    /// those.
    decoded_values: Cell<usize>,
}

impl Repairs {
    pub fn new(verbatim: &'static [Names]) -> Self {
        Self {
            verbatim,
            ..Self::default()
        }
    }

    pub fn is_verbatim(&self, key: &str) -> bool {
        let mut names = self.verbatim.iter().copied().flatten();
        names.any(|name| is_same_word(key, name))
    }

    pub fn note(&self, path: &str, change: impl Into<String>) {
        let mut listed = self.listed.borrow_mut();
        let repair = Issue::new(path, change).to_string();
        if listed.contains(&repair) {
            return;
        }
        if listed.len() < MAX_LISTED {
            listed.push(repair);
        } else {
            self.unlisted.set(self.unlisted.get() + 1);
        }
    }

    /// Notes that the value at `from` is now at `to`, so that an issue can name where it was sent.
    pub fn note_move(&self, from: String, to: String) {
        let mut moves = self.moves.borrow_mut();
        // All the options of a list share one path, which no issue has.
        if moves.len() < MAX_MOVES && !to.contains("[*]") {
            moves.push(Move { from, to });
        }
    }

    /// Notes that the values of the object at `path` are now a list, in the order of their keys.
    pub fn note_keyed_list<'a>(&self, path: &str, keys: impl Iterator<Item = &'a String>) {
        self.differs_from_first_release.set(true);
        for (index, key) in keys.take(MAX_ITEMS).enumerate() {
            self.note_move(format!("{path}.{key}"), format!("{path}[{index}]"));
        }
    }

    /// Has the input refused, for a cause that the strict reader could not name.
    pub fn refuse(&self, path: &str, cause: impl Into<String>) {
        let mut faults = self.faults.borrow_mut();
        let fault = Issue::new(path, cause);
        if faults.len() < MAX_LISTED && !faults.contains(&fault) {
            faults.push(fault);
        }
    }

    /// The changes in words, or else every issue, each at a path that `sent` has.
    pub fn conclude<T>(
        self,
        read: Result<T, Vec<Issue>>,
        sent: &Value,
    ) -> Result<(T, Vec<String>), Vec<Issue>> {
        if self.decoded_values.get() > MAX_JSON_VALUES {
            let message = format!(
                "The JSON in its strings holds more than {MAX_JSON_VALUES} values. Send less."
            );
            return Err(vec![Issue::new("", message)]);
        }
        let moves = self.moves.into_inner();
        let as_sent = |issue| paths::as_sent(issue, &moves, sent);
        let faults: Vec<Issue> = self.faults.into_inner().into_iter().map(as_sent).collect();
        let issues = match read {
            Ok(input) if faults.is_empty() => {
                let mut listed = self.listed.into_inner();
                let unlisted = self.unlisted.get();
                if unlisted > 0 {
                    listed.push(format!("And {unlisted} more."));
                }
                return Ok((input, listed));
            }
            read => read.err().unwrap_or_default(),
        };
        let mut issues: Vec<Issue> = issues.into_iter().take(MAX_ISSUES).map(as_sent).collect();
        // What the strict reader says of the same place is only an effect of the fault.
        issues.retain(|issue| faults.iter().all(|fault| fault.path != issue.path));
        Err([faults, issues].concat())
    }

    /// The object or list that a string holds, for as long as the input is within its limit.
    pub fn decode(&self, value: &Value) -> Option<Value> {
        self.try_decode(value).ok()?
    }

    fn try_decode(&self, value: &Value) -> Result<Option<Value>, String> {
        let text = value
            .as_str()
            .filter(|_| self.decoded_values.get() <= MAX_JSON_VALUES);
        let Some(mut decoded) = text.map(json_text::decode).transpose()?.flatten() else {
            return Ok(None);
        };
        if self.is_first_release {
            decoded.sort_all_objects();
        }
        self.decoded_values
            .set(self.decoded_values.get() + count_values(&decoded));
        Ok(Some(decoded))
    }

    /// For a place where an object or a list belongs.
    pub fn decoded(&self, path: &str, value: Value) -> Value {
        match self.try_decode(&value) {
            Ok(Some(decoded)) => {
                self.note(path, "Read the string as JSON.");
                return decoded;
            }
            Ok(None) => {}
            Err(cause) => self.refuse(path, cause),
        }
        value
    }

    /// For a place where a list belongs, but an object may have a meaning too. Takes away what XML
    /// has left around the items.
    pub fn unwrapped(&self, path: &str, value: Value) -> Value {
        let value = self.decoded(path, value);
        match value.as_str().map(markup::listed_items) {
            Some(Ok(Some(items))) => {
                self.note(path, "Read each tag as an item.");
                return items.into();
            }
            Some(Err(cause)) => self.refuse(path, cause),
            _ => {}
        }
        match wrapped_item(&value) {
            // This may as well be a field that is named `item`.
            Some((_, item)) if item.get("type").is_some() && item.get("name").is_none() => value,
            Some((key, item)) => {
                self.note(path, format!("Read what {key} holds as the list."));
                self.note_move(format!("{path}.{key}"), path.into());
                match self.decoded(path, item.clone()) {
                    Value::Array(items) => items.into(),
                    lone => {
                        self.note_move(path.into(), format!("{path}[0]"));
                        vec![lone].into()
                    }
                }
            }
            None => value,
        }
    }

    /// For a place where a list belongs. The error is the value, if it is no list in any reading.
    pub fn list(&self, path: &str, value: Value) -> Result<Vec<Value>, Value> {
        let mut items = match self.unwrapped(path, value) {
            Value::Array(items) => items,
            Value::String(text) if looks_like_json(&text) => return Err(text.into()),
            Value::String(text) if matches!(text.trim(), "" | "null") => {
                self.note(
                    path,
                    format!("Read {} as an empty list.", json!(text.trim())),
                );
                Vec::new()
            }
            lone => {
                self.note(path, "Put the lone item in a list.");
                self.note_move(path.into(), format!("{path}[0]"));
                vec![lone]
            }
        };
        if items.len() > MAX_ITEMS {
            return Err(items.into());
        }
        for (index, item) in items.iter_mut().enumerate() {
            if let Some(leak) = item
                .as_str()
                .and_then(|text| Leak::find("", text))
                .filter(|leak| leak.is_certain)
            {
                self.refuse(&format!("{path}[{index}]"), leak.cause());
            }
            if let Some(("item", inner)) = wrapped_item(item) {
                self.note(path, "Read what each item holds as the item.");
                *item = inner.clone();
            }
        }
        if items.iter().any(Value::is_null) {
            self.note(path, "Left out the items that are null.");
            let positions = (0..items.len()).filter(|position| !items[*position].is_null());
            for (new, old) in positions.enumerate().filter(|(new, old)| new != old) {
                self.note_move(format!("{path}[{old}]"), format!("{path}[{new}]"));
            }
            items.retain(|item| !item.is_null());
        }
        Ok(items)
    }
}

fn wrapped_item(value: &Value) -> Option<(&str, &Value)> {
    let entries = value.as_object().filter(|entries| entries.len() == 1)?;
    let (key, item) = entries.iter().next()?;
    ITEM_KEYS.contains(&key.as_str()).then_some((key, item))
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(count_values).sum::<usize>(),
        Value::Object(entries) => 1 + entries.values().map(count_values).sum::<usize>(),
        _ => 1,
    }
}
