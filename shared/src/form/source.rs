//! The JSON Schema that a form was made from, and how the form's values become an instance of it.
//!
//! This is stored with the question, so a later release builds the same instance from an answer
//! even if it would make another form.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Field, FormSchema};
use crate::Values;

/// A JSON Schema, with the place of each field's value in an instance of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// As the caller gave it, but with its keys sorted.
    pub schema: Value,
    pub(crate) root: Slot,
}

/// One value in an instance: the whole, or a property at any depth.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Slot {
    /// Its name in the object that holds it.
    pub key: String,
    pub required: bool,
    /// The position of the field that gives it. Without one, it is an object of `members`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Slot>,
    /// The value that each of the field's options stands for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Value>,
    /// Which of null, `[]` and `""` the schema allows here, with the best one for "left empty"
    /// first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub empty: Vec<Value>,
}

impl FormSchema {
    /// Checked values as an instance of the form's JSON Schema, if it has one.
    #[doc(hidden)]
    pub fn data(&self, values: &Values) -> Option<Value> {
        self.edit_data(None, values, &|_| true)
    }

    /// `original`, with the values of the fields whose positions `is_changed` accepts. All else
    /// stays exactly as it was, even where a control could not hold it.
    #[doc(hidden)]
    pub fn edit_data(
        &self,
        original: Option<&Value>,
        values: &Values,
        is_changed: &dyn Fn(usize) -> bool,
    ) -> Option<Value> {
        let answer = Answer {
            fields: &self.fields,
            values,
            is_changed,
        };
        answer.value_of(&self.source.as_ref()?.root, original)
    }

    /// The field that gives the value at `path` in an instance, and the part of `path` that is
    /// within that value. A group is stood for by its first field, and the whole by none.
    #[doc(hidden)]
    pub fn field_at<'a>(&self, mut path: &'a [String]) -> Option<(&Field, &'a [String])> {
        let mut slot = &self.source.as_ref()?.root;
        if slot.field.is_none() && path.is_empty() {
            return None;
        }
        while slot.field.is_none() {
            slot = match path.split_first() {
                Some((key, rest)) => {
                    path = rest;
                    slot.members.iter().find(|member| member.key == *key)?
                }
                None => slot.members.first()?,
            };
        }
        Some((self.fields.get(slot.field?)?, path))
    }
}

impl Slot {
    /// Whether any field in it passes `test`, which gets the field's position.
    fn has_field(&self, test: &dyn Fn(usize) -> bool) -> bool {
        self.field.is_some_and(test) || self.members.iter().any(|member| member.has_field(test))
    }
}

struct Answer<'a> {
    fields: &'a [Field],
    values: &'a Values,
    is_changed: &'a dyn Fn(usize) -> bool,
}

impl Answer<'_> {
    /// `None` if it is to be left out.
    fn value_of(&self, slot: &Slot, original: Option<&Value>) -> Option<Value> {
        if !slot.has_field(self.is_changed) && (original.is_some() || !slot.required) {
            return original.cloned();
        }
        let is_filled = slot.has_field(&|position| {
            self.given(position)
                .is_some_and(|(field, value)| !field.is_left_empty(value))
        });
        let must_be_object = slot.field.is_none() && slot.required && slot.empty.is_empty();
        let keeps_a_member = slot.members.iter().any(|member| {
            !member.has_field(self.is_changed)
                && original.is_some_and(|object| object.get(&member.key).is_some())
        });
        if !is_filled && !must_be_object && !keeps_a_member {
            return self.empty_value(slot);
        }
        if let Some(position) = slot.field {
            let (field, value) = self.given(position)?;
            return Some(chosen(slot, field, value));
        }
        let mut object: Map<String, Value> = original
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default();
        for member in &slot.members {
            match self.value_of(member, object.get(&member.key)) {
                Some(value) => object.insert(member.key.clone(), value),
                None => object.shift_remove(&member.key),
            };
        }
        Some(object.into())
    }

    /// A field that is sent empty, as when a person clears a default, gives an empty value if the
    /// schema has one. A field that is not sent is left out where it may be.
    fn empty_value(&self, slot: &Slot) -> Option<Value> {
        let is_sent = slot.has_field(&|position| self.given(position).is_some());
        if !is_sent && !slot.required {
            return None;
        }
        let given = slot.field.and_then(|position| self.given(position));
        let allowed = given
            .map(|(_, value)| value)
            .filter(|value| slot.empty.contains(value));
        // A required text that nobody has typed is missing, and not empty.
        let first = slot
            .empty
            .first()
            .filter(|value| is_sent || !value.is_string());
        allowed.or(first).cloned()
    }

    fn given(&self, position: usize) -> Option<(&Field, &Value)> {
        let field = self.fields.get(position)?;
        Some((field, self.values.get(&field.name)?))
    }
}

/// A field's value, with each option replaced by what it stands for.
fn chosen(slot: &Slot, field: &Field, value: &Value) -> Value {
    if let Value::Array(items) = value {
        return items.iter().map(|item| chosen(slot, field, item)).collect();
    }
    let position = field
        .options()
        .iter()
        .position(|option| *value == option.value);
    position
        .and_then(|position| slot.choices.get(position))
        .unwrap_or(value)
        .clone()
}
