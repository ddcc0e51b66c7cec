//! Replaces each `$ref` and `allOf` by what it stands for, and refuses a schema that is recursive,
//! huge, not self-contained, or that asks for a secret.
//!
//! The limits on the expanded schema also bound the work of the server's validator.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::merge::merge;
use super::{LIMITS, Schema};
use crate::Issue;
use crate::form::value::depth;
use crate::limits::MAX_JSON_DEPTH;
use crate::secret::{SECRET_ADVICE, marks_secret};

/// The limits once every `$ref` is expanded.
const MAX_SUBSCHEMAS: usize = 2_000;
const MAX_BYTES: usize = 2 * LIMITS.schema_bytes;
const MAX_NESTING: usize = 32;

/// Each pattern is compiled when the question is asked, and again when it is answered.
const MAX_PATTERNS: usize = 100;

/// How many schemas with `unevaluatedProperties` or `unevaluatedItems` may be inside each other. Each
/// has the validator go through all below it again.
const MAX_UNEVALUATED_NESTING: usize = 6;

/// The keywords whose value is a schema, or a list of schemas.
const SUBSCHEMAS: [&str; 15] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// The keywords whose value is an object of schemas.
const NAMED_SUBSCHEMAS: [&str; 4] = [
    "dependencies",
    "dependentSchemas",
    "patternProperties",
    "properties",
];

/// `path` is where the caller gave `root`.
pub(super) fn expand(root: &Value, path: &str) -> Result<Schema, Issue> {
    let bytes = root.to_string().len();
    if bytes > LIMITS.schema_bytes {
        let limit = LIMITS.schema_bytes;
        return Err(Issue::new(
            path,
            format!("Is {bytes} bytes as compact JSON; the limit is {limit}. Shorten it."),
        ));
    }
    if depth(root) > MAX_JSON_DEPTH {
        return Err(Issue::new(
            path,
            format!("Is nested more than {MAX_JSON_DEPTH} deep. Flatten it."),
        ));
    }
    let mut expander = Expander {
        root,
        root_path: path,
        open: Vec::new(),
        subschemas: 0,
        bytes: 0,
        patterns: 0,
    };
    expander.expand(root, path)
}

struct Expander<'a> {
    root: &'a Value,
    root_path: &'a str,
    /// The schemas that are being expanded, from the root inwards.
    open: Vec<&'a Value>,
    subschemas: usize,
    bytes: usize,
    patterns: usize,
}

impl<'a> Expander<'a> {
    fn expand(&mut self, schema: &'a Value, path: &str) -> Result<Schema, Issue> {
        self.subschemas += 1;
        self.check_limits()?;
        let keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Bool(true) => return Ok(Schema::new()),
            Value::Bool(false) => return Ok(Schema::from_iter([("not".into(), json!({}))])),
            _ => {
                return Err(Issue::new(
                    path,
                    r#"Must be a schema, such as {"type": "string"}."#,
                ));
            }
        };
        if keywords
            .iter()
            .any(|(keyword, value)| marks_secret(keyword, value))
        {
            return Err(Issue::new(path, SECRET_ADVICE));
        }
        self.open.push(schema);
        let mut expanded = Schema::new();
        let mut own = Schema::new();
        for (keyword, value) in keywords {
            self.bytes += keyword.len();
            match keyword.as_str() {
                "$defs" | "definitions" => {}
                "$ref" | "$dynamicRef" | "$recursiveRef" => {
                    merge(
                        &mut expanded,
                        self.follow(value, &format!("{path}.{keyword}"))?,
                    );
                }
                _ => {
                    own.insert(keyword.clone(), self.expand_keyword(keyword, value, path)?);
                }
            }
        }
        self.check_limits()?;
        self.open.pop();
        if let Some(Value::Array(parts)) = own.shift_remove("allOf") {
            for part in parts {
                if let Value::Object(part) = part {
                    merge(&mut expanded, part);
                }
            }
        }
        merge(&mut expanded, own);
        Ok(expanded)
    }

    /// `path` is that of the schema which has the keyword.
    fn expand_keyword(
        &mut self,
        keyword: &str,
        value: &'a Value,
        path: &str,
    ) -> Result<Value, Issue> {
        match value {
            Value::Array(schemas) if SUBSCHEMAS.contains(&keyword) => {
                let mut expanded = Vec::new();
                for (index, schema) in schemas.iter().enumerate() {
                    expanded.push(self.expand(schema, &format!("{path}.{keyword}[{index}]"))?);
                }
                Ok(expanded.into())
            }
            _ if SUBSCHEMAS.contains(&keyword) => {
                Ok(self.expand(value, &format!("{path}.{keyword}"))?.into())
            }
            Value::Object(schemas) if NAMED_SUBSCHEMAS.contains(&keyword) => {
                let mut expanded = Schema::new();
                for (name, schema) in schemas {
                    self.bytes += name.len();
                    self.patterns += usize::from(keyword == "patternProperties");
                    // Under `dependencies`, a list names properties.
                    let schema = match schema {
                        Value::Array(_) if keyword == "dependencies" => self.copy(schema),
                        _ => self
                            .expand(schema, &format!("{path}.{keyword}.{name}"))?
                            .into(),
                    };
                    expanded.insert(name.clone(), schema);
                }
                Ok(expanded.into())
            }
            _ => {
                self.patterns += usize::from(keyword == "pattern");
                Ok(self.copy(value))
            }
        }
    }

    fn copy(&mut self, value: &Value) -> Value {
        self.bytes += value.to_string().len();
        value.clone()
    }

    fn follow(&mut self, reference: &Value, path: &str) -> Result<Schema, Issue> {
        let refuse = |message: &str| Issue::new(path, message);
        let pointer = reference.as_str().and_then(|text| text.strip_prefix('#'));
        let pointer = pointer.map(|pointer| percent_decode_str(pointer).decode_utf8_lossy());
        let pointer = pointer.ok_or_else(|| refuse("Points outside this schema, and nothing is fetched. Put what it names under $defs."))?;
        // Below another `$id`, a validator would look the pointer up in another place.
        if self
            .open
            .iter()
            .skip(1)
            .any(|schema| self.has_own_id(schema))
        {
            return Err(refuse(
                "Is inside a schema that has an $id of its own. Remove that $id.",
            ));
        }
        let target = self.root.pointer(&pointer).ok_or_else(|| {
            refuse("Points to nothing in this schema. Write it as #/$defs/Name, and define Name there.")
        })?;
        if self.open.iter().any(|open| std::ptr::eq(*open, target)) {
            return Err(refuse(
                "Makes the schema recursive, so it has no form. Ask for one level, without this reference.",
            ));
        }
        let target_path = format!("{}{}", self.root_path, pointer.replace('/', "."));
        let mut expanded = self.expand(target, &target_path)?;
        // That is the name of a type. Two properties of one type must not get the same label.
        expanded.shift_remove("title");
        Ok(expanded)
    }

    fn has_own_id(&self, schema: &Value) -> bool {
        let is_draft_four = self.root["$schema"]
            .as_str()
            .is_some_and(|draft| draft.contains("draft-04"));
        let id = schema[if is_draft_four { "id" } else { "$id" }].as_str();
        id.is_some_and(|id| !id.starts_with('#'))
    }

    fn check_limits(&self) -> Result<(), Issue> {
        let has_unevaluated = |schema: &&&Value| {
            schema
                .get("unevaluatedProperties")
                .or(schema.get("unevaluatedItems"))
                .is_some()
        };
        let excess = if self.subschemas > MAX_SUBSCHEMAS {
            format!("{MAX_SUBSCHEMAS} parts")
        } else if self.bytes > MAX_BYTES {
            format!("{MAX_BYTES} bytes")
        } else if self.open.len() > MAX_NESTING {
            format!("{MAX_NESTING} levels")
        } else if self.open.iter().filter(has_unevaluated).count() > MAX_UNEVALUATED_NESTING {
            format!("{MAX_UNEVALUATED_NESTING} levels of unevaluatedProperties or unevaluatedItems")
        } else if self.patterns > MAX_PATTERNS {
            format!("{MAX_PATTERNS} patterns")
        } else {
            return Ok(());
        };
        let message = format!(
            "Is too large: with each $ref expanded, it has more than {excess}. Ask for less."
        );
        Err(Issue::new(self.root_path, message))
    }
}
