//! What kind of value an expanded schema describes, apart from null.

use serde_json::{Number, Value};

use super::Schema;
use super::merge::{CONDITIONS, has_type, merge, type_names};
use crate::number;

#[derive(Clone)]
pub(super) struct Shape {
    keywords: Schema,
    /// The alternatives of a union. Empty if there is only one kind of value.
    pub branches: Vec<Shape>,
    pub is_nullable: bool,
}

impl Shape {
    pub fn of(schema: &Value) -> Self {
        Self::new(schema.as_object().cloned().unwrap_or_default())
    }

    pub fn new(mut keywords: Schema) -> Self {
        let mut branches = Vec::new();
        let mut is_nullable = false;
        if let Some(Value::Array(listed)) = keywords
            .shift_remove("anyOf")
            .or_else(|| keywords.shift_remove("oneOf"))
        {
            for branch in listed
                .iter()
                .map(Self::of)
                .filter(|branch| !branch.allows_nothing())
            {
                is_nullable |= branch.is_nullable;
                if !branch.branches.is_empty() {
                    branches.extend(branch.branches);
                } else if branch.all_types() != ["null"] {
                    branches.push(branch);
                }
            }
        }
        is_nullable &= keywords
            .get("type")
            .is_none_or(|types| has_type(&Value::Null, types));
        if branches.len() == 1
            && let Some(mut only) = branches.pop()
        {
            merge(&mut only.keywords, keywords);
            keywords = only.keywords;
        }
        if let Some(types) = keywords.get("type").cloned()
            && let Some(Value::Array(values)) = keywords.get_mut("enum")
        {
            values.retain(|value| has_type(value, &types));
        }
        let mut shape = Self {
            keywords,
            branches,
            is_nullable,
        };
        // An `enum` says for itself whether null is one of its values.
        shape.is_nullable |= shape.all_types().contains(&"null") && shape.listed_values().is_none();
        shape
    }

    pub fn get(&self, keyword: &str) -> &Value {
        self.keywords.get(keyword).unwrap_or(&Value::Null)
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.keywords.contains_key(keyword)
    }

    /// `None` if it is missing or blank.
    pub fn text(&self, keyword: &str) -> Option<&str> {
        self.get(keyword)
            .as_str()
            .filter(|text| !text.trim().is_empty())
    }

    pub fn number(&self, keyword: &str) -> Option<Number> {
        self.get(keyword).as_number().map(number::plain)
    }

    pub fn count(&self, keyword: &str) -> Option<u64> {
        self.number(keyword)?.as_u64()
    }

    pub fn properties(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.get("properties").as_object().into_iter().flatten()
    }

    pub fn required(&self) -> impl Iterator<Item = &str> {
        let names = self.get("required").as_array().into_iter().flatten();
        names.filter_map(Value::as_str)
    }

    /// The values of its `const` or `enum`.
    pub fn listed_values(&self) -> Option<&[Value]> {
        let constant = self.keywords.get("const").map(std::slice::from_ref);
        constant.or(self.get("enum").as_array().map(Vec::as_slice))
    }

    fn all_types(&self) -> Vec<&'static str> {
        type_names(self.get("type"))
    }

    /// The types that it names, or else the one that its keywords are for. Empty for any type.
    pub fn types(&self) -> Vec<&'static str> {
        let mut types = self.all_types();
        types.retain(|name| *name != "null");
        if self.has("type") {
            return types;
        }
        let implied = [
            ("properties", "object"),
            ("items", "array"),
            ("format", "string"),
            ("pattern", "string"),
            ("minLength", "string"),
            ("maxLength", "string"),
            ("minimum", "number"),
            ("maximum", "number"),
        ];
        let found = implied.into_iter().find(|(keyword, _)| self.has(keyword));
        found.map(|(_, name)| name).into_iter().collect()
    }

    /// Whether it allows only this type.
    pub fn is(&self, name: &str) -> bool {
        (self.branches.is_empty() || self.has("type")) && self.types() == [name]
    }

    /// Whether a property that is present can make the object invalid, though its value is fine.
    pub fn has_conditions(&self) -> bool {
        let mut keywords = CONDITIONS.iter().chain(&["not", "maxProperties"]);
        !self.branches.is_empty() || keywords.any(|keyword| self.has(keyword))
    }

    pub fn allows_text(&self) -> bool {
        if !self.branches.is_empty() {
            return self.branches.iter().any(Self::allows_text);
        }
        match self.listed_values() {
            Some(values) => values.iter().any(Value::is_string),
            None => {
                self.types().contains(&"string") || (self.types().is_empty() && !self.has("type"))
            }
        }
    }

    pub fn allows_nothing(&self) -> bool {
        let is_empty = |keyword| self.get(keyword).as_array().is_some_and(Vec::is_empty);
        self.get("not").as_object().is_some_and(Schema::is_empty)
            || is_empty("type")
            || is_empty("enum")
    }
}
